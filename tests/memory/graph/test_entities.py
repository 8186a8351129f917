"""Entities, from capture to the API."""

import asyncio
from uuid import UUID

import pytest

from tests.memory.sleep.nights import sleep
from tests.users import until
from thoughtkeep.memory.graph.curate import create_entity, merge_entities
from thoughtkeep.memory.graph.mentions import entities_named
from thoughtkeep.memory.graph.vectors import embed_derived
from thoughtkeep.memory.spaces.spaces import ensure_space


async def entities(user, **params):
    await user.settled()
    return {each["label"]: each for each in (await user.call("GET", "/api/entities", **params))["items"]}


async def write(user, *texts, **fields):
    reply = await user.call(
        "POST", "/api/thoughts/batch", {"thoughts": [{"text": t, **fields} for t in texts]}
    )
    await user.settled()
    return [result["id"] for result in reply["results"]]


async def test_a_first_name_joins_the_full_name_in_either_order_and_any_case(user):
    await write(user, "Priya said the budget is fine.", "Tom Okafor works at Siemens in Munich.")
    await write(user, "Lunch with Priya Raman went well.", "sent tom the siemens contract")
    found = await entities(user)
    assert {label: (each["type"], each["mentions"]) for label, each in found.items()} == {
        "Priya Raman": ("person", 2),
        "Tom Okafor": ("person", 2),
        "Siemens": ("organization", 2),
        "Munich": ("place", 1),
    }
    assert found["Priya Raman"]["aliases"] == ["Priya"]


async def test_two_annas_stay_apart_and_a_bare_anna_is_neither(user):
    await write(
        user, "Anna Schmidt is my landlady.", "Anna Weber teaches the violin.", "Anna called about it."
    )
    found = await entities(user)
    assert {label: each["mentions"] for label, each in found.items()} == dict.fromkeys(
        ["Anna Schmidt", "Anna Weber", "Anna"], 1
    )
    async with user.tenant.transaction() as db:
        assert len(await entities_named(db, user.tenant, "what did anna say?")) == 3


@pytest.mark.parametrize(
    ("language", "texts", "wanted"),
    [
        (
            "en",
            ["My partner Sam is ill.", "Sam Okoro sent the figures.", "I cooked for Sam."],
            [("Sam", 2), ("Sam Okoro", 1)],
        ),
        (
            "en",
            ["I cooked for Sam.", "Met Sam Okoro from finance.", "Sam from finance called."],
            [("Sam", 1), ("Sam Okoro", 2)],
        ),
        (
            "en",
            ["Met Sam Okoro from finance.", "I cooked for Sam.", "Sam is my partner."],
            [("Sam", 2), ("Sam Okoro", 1)],
        ),
        (
            "en",
            ["My wife Anna is ill.", "My colleague Anna resigned.", "I cooked for Anna."],
            [("Anna", 1), ("Anna", 2)],
        ),
        (
            "de",
            ["Meine Frau Anna ist krank.", "Anna Weber aus der Buchhaltung hat angerufen.", "Kino mit Anna."],
            [("Anna", 2), ("Anna Weber", 1)],
        ),
    ],
)
async def test_two_people_with_one_first_name_stay_two(new_user, language, texts, wanted):
    user = await new_user(language=language)
    for text in texts:
        await write(user, text)
    await sleep(user)
    found = (await user.call("GET", "/api/entities"))["items"]
    assert sorted((each["label"], each["mentions"]) for each in found if each["type"] == "person") == wanted


async def test_a_known_name_that_is_an_ordinary_word_needs_a_cue(user):
    await write(user, "We met Mark in the hall.", "the mark on the wall is gone", "long walk with mark")
    assert (await entities(user))["Mark"]["mentions"] == 2


async def test_each_space_has_its_own_entities(user):
    await write(user, "Ingrid Larsen signed the lease.")
    await write(user, "Ingrid Larsen joined the team.", space="work")
    assert len((await user.call("GET", "/api/entities"))["items"]) == 2
    limited = await user.with_key(name="work", scopes=["read:all"], spaces=["work"])
    (seen,) = (await limited.call("GET", "/api/entities"))["items"]
    assert seen == (await entities(user, space="work"))["Ingrid Larsen"]


async def test_trash_hides_and_purge_removes_what_only_that_thought_supported(user, admin_db):
    _, secret = await write(user, "Priya likes tea.", "Zorblat met Priya Raman yesterday.")
    await user.call("DELETE", f"/api/thoughts/{secret}")
    assert [(label, each["aliases"]) for label, each in (await entities(user)).items()] == [("Priya", [])]
    assert (await user.call("GET", "/api/events"))["items"] == []

    await user.call("POST", f"/api/thoughts/{secret}/restore")
    assert set(await entities(user)) == {"Priya Raman", "Zorblat"}

    await user.call("DELETE", f"/api/thoughts/{secret}", purge="true")
    await user.settled()
    names = await admin_db.fetch(
        "SELECT id, label FROM entity WHERE user_id = $1"
        " UNION ALL SELECT entity_id, alias FROM entity_alias WHERE user_id = $1",
        user.id,
    )
    assert {user.tenant.keys.unseal(name, "entity.label", id_) for id_, name in names} == {"Priya"}
    vertices = await admin_db.fetchval(f"SELECT count(*) FROM graph_{user.id.hex}._ag_label_vertex")
    assert vertices == 2  # The other thought, and Priya.


async def test_an_edit_redoes_the_entities_and_keeps_the_ids_of_those_that_stay(user):
    (thought,) = await write(user, "Priya Raman flew to Lisbon.")
    before = await entities(user)
    await user.call("PATCH", f"/api/thoughts/{thought}", {"text": "Priya flew to Madrid."})
    after = await entities(user)
    assert set(after) == {"Priya", "Madrid"}
    assert after["Priya"]["id"] == before["Priya Raman"]["id"]


async def test_a_rename_an_alias_a_merge_and_a_deletion_all_hold_for_later_thoughts(user):
    await write(user, "Robert Hale met Sofia in Oslo.", "Bobby is painting the shed with Sofia.")
    found = await entities(user)
    robert = f"/api/entities/{found['Robert Hale']['id']}"
    taken = await user.client.patch(robert, json={"label": "bobby"})
    assert (taken.status_code, taken.json()["code"]) == (409, "name_taken")

    await user.call("POST", f"{robert}/merge", {"ids": [found["Bobby"]["id"]]})
    await user.call("PATCH", robert, {"label": "Rob Hale", "aliases": ["the captain"]})
    await user.call("DELETE", f"/api/entities/{found['Oslo']['id']}")
    await write(user, "bobby is back from Oslo.", "Dinner with the captain was fun.")

    assert {label: each["mentions"] for label, each in (await entities(user)).items()} == {
        "Rob Hale": 4,
        "Sofia": 2,
    }
    (related,) = (await user.call("GET", f"{robert}/neighbourhood"))["related"]
    assert (related["entity"]["label"], related["weight"]) == ("Sofia", 2)


async def test_an_entity_that_the_user_made_outlives_its_mentions(user):
    async with user.tenant.transaction() as db:
        space = await ensure_space(db, user.tenant, None)
        await create_entity(db, user.tenant, space.id, "Kitchen renovation", "project")
    (thought,) = await write(user, "order tiles for the kitchen renovation")
    assert (await entities(user))["Kitchen renovation"]["mentions"] == 1
    await user.call("DELETE", f"/api/thoughts/{thought}", purge="true")
    assert (await entities(user, type="project"))["Kitchen renovation"]["mentions"] == 0


async def test_entities_are_paged_and_found_by_name_and_by_meaning(user):
    await write(
        user, "We moved from MySQL to Postgres.", "Maria Keller loves Tokyo.", "I fixed parse_config."
    )
    labels, cursor = [], None
    while cursor is not None or not labels:
        page = await user.call("GET", "/api/entities", limit=2, **({"cursor": cursor} if cursor else {}))
        labels, cursor = labels + [each["label"] for each in page["items"]], page["next_cursor"]
    assert sorted(labels) == ["Maria Keller", "MySQL", "Postgres", "Tokyo", "parse_config"]
    assert list(await entities(user, query="maria", limit=1)) == ["Maria Keller"]
    assert list(await entities(user, query="the capital of Japan", limit=1)) == ["Tokyo"]


async def test_a_label_that_is_locked_gets_its_vector_later(user):
    await write(user, "Maria Keller loves Tokyo.")
    ids = {label: UUID(each["id"]) for label, each in (await entities(user)).items()}

    async def embedded():
        async with user.tenant.transaction() as db:
            return set(await db.column("SELECT entity_id FROM entity_vector"))

    async with user.tenant.transaction() as db:
        await db.run("DELETE FROM entity_vector")
    async with user.tenant.transaction() as db:
        await db.run("SELECT FROM entity WHERE id = :id FOR NO KEY UPDATE", id=ids["Tokyo"])
        await embed_derived(user.tenant, list(ids.values()))
        assert await embedded() == {ids["Maria Keller"]}
    await user.settled()
    assert await embedded() == set(ids.values())


async def test_another_tenants_entity_is_not_found(user, other_user):
    await write(user, "Maria Keller loves Tokyo.")
    path = f"/api/entities/{(await entities(user))['Tokyo']['id']}"
    for method, suffix, body in [
        ("GET", "", None),
        ("GET", "/neighbourhood", None),
        ("PATCH", "", {}),
        ("DELETE", "", None),
    ]:
        assert (await other_user.client.request(method, path + suffix, json=body)).status_code == 404


async def test_a_merged_name_holds_even_if_it_only_ever_stood_beside_the_other(user):
    (thought,) = await write(user, "We walked from Porto to Lisbon.")
    found = await entities(user)
    await user.call("POST", f"/api/entities/{found['Lisbon']['id']}/merge", {"ids": [found["Porto"]["id"]]})
    await user.call("PATCH", f"/api/thoughts/{thought}", {"text": "We flew to Lisbon."})
    await write(user, "It rained in Porto.")
    assert {label: each["mentions"] for label, each in (await entities(user)).items()} == {"Lisbon": 2}


async def test_a_purge_waits_for_a_merge_and_does_not_deadlock_with_it(user, admin_db):
    await user.capture("We flew to Lisbon.")
    purged = await user.capture("We flew to Madrid.")
    await user.settled()
    ids = {each["label"]: each["id"] for each in (await user.call("GET", "/api/entities"))["items"]}

    async with user.tenant.transaction() as db:
        await db.run("SELECT lock_entities(current_tenant())")
        purge = asyncio.create_task(user.call("DELETE", f"/api/thoughts/{purged['id']}", purge=True))
        await until(
            lambda: admin_db.fetchval(
                "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"
            )
        )
        await merge_entities(db, user.tenant, UUID(ids["Lisbon"]), [UUID(ids["Madrid"])])
    await purge
    (left,) = (await user.call("GET", "/api/entities"))["items"]
    assert (left["label"], left["aliases"], left["mentions"]) == ("Lisbon", [], 1)
