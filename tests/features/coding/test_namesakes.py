"""A folder can be called like a personal space."""

import pytest

from tests.features.coding.agents import agent_of
from tests.features.transfer.importing import imported, thoughts
from tests.features.transfer.test_export import exported

PRIVATE = "The doctor says that my blood pressure is too high."
RULE = "The blood pressure chart is drawn by the worker."


@pytest.mark.parametrize("person_first", [True, False])
async def test_a_repository_and_a_personal_space_of_one_name_stay_apart(user, person_first):
    async with agent_of(user, "Diary") as agent:
        if not person_first:
            await agent.store(RULE)
        private = await user.capture(PRIVATE, space="diary")
        assert PRIVATE not in str(await agent.lines())
        await agent.store(RULE)
        await user.settled()
        assert [each["content"] for each in await agent.recall("blood pressure")] == [RULE]
        assert PRIVATE not in str(await agent("export"))
        await agent.refused("forget", id=private["id"])
    for space, text in (("diary", PRIVATE), ("repo:diary", RULE)):
        assert [each["text"] for each in await user.recall("blood pressure", space=space)] == [text]


async def test_a_key_for_the_personal_space_does_not_open_it_as_a_repository(user):
    await user.capture(PRIVATE, space="diary")
    async with agent_of(await user.with_key(spaces=["diary"]), "diary") as agent:
        assert "None of them is a repository" in await agent.refused("context")


async def test_the_prefix_finds_a_repository_that_has_no_namesake_and_never_a_personal_space(user):
    await user.capture(PRIVATE, space="diary")
    async with agent_of(user, "shop") as agent:
        await agent.store(RULE)
    await user.settled()
    for space, wanted in (("repo:shop", [RULE]), ("shop", [RULE]), ("repo:diary", [])):
        assert [each["text"] for each in await user.recall("blood pressure", space=space)] == wanted
        assert [each["text"] for each in await thoughts(user, space=space)] == wanted
        for listing in ("entities", "events", "communities"):
            await user.call("GET", f"/api/{listing}", space=space)


@pytest.mark.parametrize("into_the_persons", [True, False])
async def test_an_export_keeps_them_apart_in_an_account_that_has_the_other(new_user, into_the_persons):
    person, coder = await new_user(), await new_user()
    await person.capture(PRIVATE, space="diary")
    async with agent_of(coder, "diary") as agent:
        await agent.store(RULE)
    await coder.capture("Prices are in cents.", space="repo:shop")
    await coder.call("POST", "/api/layers", {"space": "shop", "layer": "diary"})
    source, target = (coder, person) if into_the_persons else (person, coder)
    await imported(target, await exported(source))
    for space, text in (("diary", PRIVATE), ("repo:diary", RULE)):
        assert [each["text"] for each in await thoughts(target, space=space)] == [text]
    (layer,) = (await target.call("GET", "/api/layers", space="shop"))["items"]
    assert layer["space"]["kind"] == "repository"
