"""A folder can be called like a personal space."""

import pytest

from tests.features.coding.agents import agent_of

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
