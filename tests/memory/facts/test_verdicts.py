import pytest

from tests.features.transfer.importing import imported, thoughts
from tests.memory.facts.lives import (
    ALLERGY,
    NEW_HOME,
    OLD_HOME,
    edit,
    moved,
    outdated_by,
    profile,
    settle,
    tool,
    unrelated,
)
from thoughtkeep.memory.facts import related


@pytest.mark.parametrize("how", ["edit", "trash", "purge"])
@pytest.mark.parametrize("confirmed", [False, True])
async def test_without_its_successor_the_old_thought_is_back(user, how, confirmed):
    old, new = await moved(user)
    if confirmed:
        await settle(user, old, "outdated", new)
    assert await outdated_by(user, old) == new
    if how == "edit":
        await edit(user, new, text="Bought milk and bread")
    else:
        await user.call("DELETE", f"/api/thoughts/{new}", purge=how == "purge")
    assert (await outdated_by(user, old), await profile(user)) == (None, [OLD_HOME])
    if how == "trash":
        await user.call("POST", f"/api/thoughts/{new}/restore")
        assert await outdated_by(user, old) == new


async def test_the_dates_decide_and_not_the_order_of_arrival(user):
    new = (await user.capture(NEW_HOME, captured_at="2025-06-10"))["id"]
    await user.settled()
    old = (await user.capture(OLD_HOME, captured_at="2025-01-10"))["id"]
    await user.settled()
    assert (await outdated_by(user, old), await outdated_by(user, new)) == (new, None)
    assert await profile(user) == [NEW_HOME]
    await settle(user, old, "outdated", new)
    await edit(user, old, captured_at="2025-09-01")
    assert await outdated_by(user, old) is None


async def test_in_a_first_sitting_a_move_outdates_and_a_greeting_or_an_errand_is_no_fact(user):
    texts = ("hi", "i live in leeds", "buy milk", "we moved to otley today", "vegan")
    ids = [(await user.capture(text))["id"] for text in texts]
    await user.settled()
    assert await outdated_by(user, ids[1]) == ids[3]
    assert set(await profile(user)) == {"we moved to otley today", "vegan"}


async def test_still_true_outlasts_judging_again_but_not_real_news(user):
    old, new = await moved(user)
    assert (await settle(user, old, "still_true"))["outdated_by"] is None
    await edit(user, new, text=f"{NEW_HOME}.")
    await user.capture("I moved, my new address is 9 Bridge Street in York", captured_at="2025-03-01")
    await edit(user, old, text=f"{OLD_HOME}.")
    assert await outdated_by(user, old) is None
    assert f"{OLD_HOME}." in await profile(user)
    await user.call("DELETE", f"/api/thoughts/{new}", purge=True)
    news = await user.capture("I have left 12 Mill Lane in Leeds, I now live at 7 High Street in Ilkley")
    await user.settled()
    assert await outdated_by(user, old) == news["id"]


async def test_outdated_by_outlasts_edits_that_keep_the_meaning(user):
    old, new = await unrelated(user)
    assert (await tool(user, "settle_thought", thought_id=old, verdict="outdated", by=new))[
        "outdatedBy"
    ] == new
    await edit(user, new, text="The clinic just rang with the results.")
    await edit(user, old, text="I'm allergic to penicillin.")
    shown = await tool(user, "get_thought", thought_id=old)
    assert (shown["thought"]["outdatedBy"], shown["outdatedBy"]["id"]) == (new, new)
    await edit(user, new, text="The clinic never rang with the results.")
    assert await outdated_by(user, old) is None


async def test_a_task_is_settled_the_same_way(user):
    task, report = await unrelated(user)

    async def finished():
        async with user.tenant.transaction() as db:
            return await db.column(
                "SELECT earlier_id::text FROM live_succession WHERE kind = 'finishes' AND holds"
            )

    await settle(user, task, "done", report)
    await settle(user, task, "still_true")
    assert (await finished(), await outdated_by(user, task)) == ([task], None)
    await settle(user, task, "not_done")
    assert await finished() == []


async def test_a_successor_has_to_be_later_live_and_in_the_same_space(user, other_user):
    old, new = await unrelated(user)
    elsewhere, trashed = await user.capture("Elsewhere", space="work"), await user.capture("Trashed")
    await user.call("DELETE", f"/api/thoughts/{trashed['id']}")
    foreign = await other_user.capture("Not yours")
    for by in (None, new, old, elsewhere["id"], trashed["id"], foreign["id"]):
        reply = await user.client.post(f"/api/thoughts/{new}/verdict", json={"verdict": "outdated", "by": by})
        assert reply.status_code == (404 if by == foreign["id"] else 422)
    assert await outdated_by(user, new) is None


@pytest.mark.parametrize("verdict", ["still_true", "outdated"])
async def test_a_pair_in_doubt_waits_until_it_is_settled(user, verdict):
    old, new = await moved(user)
    async with user.tenant.transaction() as db:
        await db.run("UPDATE succession SET holds = false, chance = 0.4")
    (doubt,) = (await user.call("GET", "/api/doubts"))["items"]
    assert (doubt["earlier"]["id"], doubt["later"]["id"]) == (old, new)
    assert "Leeds" not in (await tool(user, "get_context"))["text"]
    await settle(user, old, verdict, new)
    assert (await user.call("GET", "/api/doubts"))["items"] == []
    assert ("Leeds" in (await tool(user, "get_context"))["text"]) == (verdict == "still_true")


async def test_decisions_go_out_with_an_export_and_come_back(user, other_user):
    old_home, new_home = await moved(user)
    allergy, results = await unrelated(user)
    await settle(user, old_home, "still_true")
    await settle(user, allergy, "outdated", results)
    await user.call("PATCH", f"/api/profile/{new_home}", {"state": "removed"})
    await user.call("PATCH", f"/api/profile/{results}", {"state": "pinned", "topic": "condition"})
    await user.settled()
    done = await imported(other_user, (await user.client.get("/api/export")).content, "export.zip")
    await other_user.settled()
    assert done["errors"] == []
    assert [each["text"] for each in await thoughts(other_user) if each["outdated_by"]] == [ALLERGY]
    assert await profile(other_user) == await profile(user) == [OLD_HOME, "The clinic rang with the results"]


async def test_a_capture_names_what_it_may_outdate(user):
    old = await user.capture(OLD_HOME)
    await user.capture("Bought milk and bread")
    await user.settled()
    blind = await user.with_key(scopes=["write:observations"])
    assert (await tool(blind, "capture_thought", raw=NEW_HOME, space="other"))["related"] == []
    assert (await tool(user, "capture_thought", raw=NEW_HOME))["related"] == [
        {"id": old["id"], "snippet": OLD_HOME}
    ]
    assert (await tool(blind, "capture_thought", raw=NEW_HOME))["related"] == []


async def test_a_capture_is_kept_though_the_search_for_related_ones_runs_out_of_time(user, monkeypatch):
    monkeypatch.setattr(related, "SECONDS", 0)
    reply = await tool(user, "capture_thought", raw=NEW_HOME)
    assert (reply["status"], reply["related"], "could not" in reply["note"]) == ("captured", [], True)
