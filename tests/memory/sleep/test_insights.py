from uuid import UUID

import pytest

from tests.memory.sleep.nights import FLAKY, changes, live, observe, remember, sleep
from thoughtkeep.memory.sleep import insights as step


async def insights(user):
    return list((await live(user, category="insight")).values())


async def sources(user, insight):
    async with user.tenant.transaction() as db:
        return set(
            await db.column("SELECT source_id::text FROM derivation WHERE thought_id = :id", id=UUID(insight))
        )


@pytest.fixture
async def flaky(user):
    ids = await observe(user, FLAKY[:3], tags=["flaky"])
    await sleep(user)
    return ids


async def test_three_observations_make_an_insight_and_a_fourth_strengthens_it(user, flaky):
    (first,) = await insights(user)
    assert (first["origin"], first["space"], first["tags"]) == ("sleep", "repo", ["flaky"])
    assert set(first["text"].splitlines()) == set(FLAKY[:3])

    fourth = await observe(user, FLAKY[3:4], tags=["flaky"])
    await sleep(user)
    (second,) = await insights(user)
    assert second["importance"] > first["importance"]
    assert await sources(user, second["id"]) == {*flaky, *fourth}


async def test_an_insight_that_says_it_already_is_strengthened_instead(user):
    ids = await observe(user, FLAKY[:3], tags=["flaky"])
    (own,) = await observe(user, ["The checkout test fails whenever the cache is cold."], category="insight")
    assert changes(await sleep(user))["insights.strengthened"] == 1
    assert await sources(user, own) == set(ids)
    await user.call("DELETE", f"/api/thoughts/{ids[0]}", purge=True)
    assert [each["id"] for each in await insights(user)] == [own]


async def test_spaces_and_a_persons_observations_are_not_joined(user):
    await observe(user, FLAKY[:2], tags=["flaky"])
    await observe(user, FLAKY[2:3], tags=["flaky"], space="another")
    await remember(user, FLAKY[3:], tags=["flaky"], space="repo", category="observation")
    await sleep(user)
    assert await insights(user) == []


async def test_an_llm_writes_it_from_five(user, llm):
    await llm.serve(user, "summaries")
    llm.always({"insight": "Tests share state.", "label": "Tests", "summary": "Tests."})
    await observe(user, FLAKY, tags=["flaky"])
    await observe(user, FLAKY[:4], tags=["flaky"], space="another")
    await sleep(user)
    written = {each["space"]: each["text"] == "Tests share state." for each in await insights(user)}
    assert written == {"repo": True, "another": False}


async def test_an_insight_follows_what_it_quotes_into_the_trash_and_back(user, flaky):
    for source in flaky[:2]:
        await user.call("DELETE", f"/api/thoughts/{source}")
    for source in flaky[:2]:
        assert await insights(user) == []
        await user.call("POST", f"/api/thoughts/{source}/restore")
    assert len(await insights(user)) == 1


async def test_a_purge_removes_the_insight_at_once_and_has_it_rebuilt(user, flaky):
    await observe(user, FLAKY[3:4], tags=["flaky"])
    (quoting,) = await insights(user)
    await user.call("DELETE", f"/api/thoughts/{flaky[0]}", purge=True)
    assert (await user.client.get(f"/api/thoughts/{quoting['id']}")).status_code == 404
    await user.settled()
    (rebuilt,) = await insights(user)
    assert set(rebuilt["text"].splitlines()) == set(FLAKY[1:4])


async def test_an_insight_is_written_anew_when_what_it_quotes_is_corrected(user, flaky):
    await observe(user, [FLAKY[4]], tags=["flaky"], supersedes=flaky[0])
    await sleep(user)
    (insight,) = await insights(user)
    assert set(insight["text"].splitlines()) == {FLAKY[1], FLAKY[2], FLAKY[4]}


async def test_an_edit_takes_the_insight_that_quotes_it_before_the_night(user, flaky):
    await user.call("PATCH", f"/api/thoughts/{flaky[0]}", {"text": "The checkout test is fine."})
    await user.settled()
    assert not [each for each in await insights(user) if FLAKY[0] in each["text"]]


@pytest.mark.parametrize("purge", [False, True])
async def test_an_insight_that_was_thrown_away_does_not_come_back(user, flaky, purge):
    (insight,) = await insights(user)
    await user.call("DELETE", f"/api/thoughts/{insight['id']}", purge=purge)
    await sleep(user)
    assert await insights(user) == []


@pytest.mark.parametrize(("method", "body"), [("DELETE", None), ("PATCH", {"text": "All is well now."})])
async def test_no_insight_quotes_what_was_taken_back_while_it_was_written(user, monkeypatch, method, body):
    ids = await observe(user, FLAKY[:3], tags=["flaky"])
    prepare = step.prepare_many

    async def change_meanwhile(*arguments):
        await user.call(method, f"/api/thoughts/{ids[0]}", body)
        return await prepare(*arguments)

    monkeypatch.setattr(step, "prepare_many", change_meanwhile)
    await sleep(user)
    assert await insights(user) == []
