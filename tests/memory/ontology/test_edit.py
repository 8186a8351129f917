"""Editing the ontology through the API."""

import pytest


async def category_of(user, text):
    thought = await user.capture(text)
    await user.settled()
    return (await user.call("GET", f"/api/thoughts/{thought['id']}"))["category"]


async def test_a_users_category_is_classified_into_and_is_theirs_alone(user, other_user):
    definition = {"description": "Cooking: ingredients, oven, dough", "half_life_days": 10}
    kind = await user.call("PUT", "/api/ontology/category/Recipe", definition)
    assert kind == {**definition, "name": "recipe", "shape": 1, "made_by": "user"}
    assert await category_of(user, "The dough goes in the oven at 220 degrees.") == "recipe"
    refused = await other_user.client.post("/api/thoughts", json={"text": "Soup", "category": "recipe"})
    assert refused.status_code == 422


async def test_a_removed_category_is_not_chosen_until_it_is_defined_again(user):
    await user.call("DELETE", "/api/ontology/category/question")
    assert await category_of(user, "Why is the sky blue?") == "observation"
    assert (await user.call("PUT", "/api/ontology/category/question", {}))["half_life_days"] == 60
    assert await category_of(user, "Why is grass green?") == "question"


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("DELETE", "category/task", None, 422),
        ("DELETE", "entity_type/unheard", None, 404),
        ("PUT", "colour/red", {}, 422),
        ("PUT", "entity_type/dish", {"half_life_days": 3}, 422),
        ("PUT", f"category/{'x' * 61}", {}, 422),
    ],
)
async def test_a_bad_edit_is_refused_and_changes_nothing(user, method, path, body, status):
    before = await user.call("GET", "/api/ontology")
    assert (await user.client.request(method, f"/api/ontology/{path}", json=body)).status_code == status
    assert await user.call("GET", "/api/ontology") == before
