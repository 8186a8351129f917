import pytest
from hypothesis import given
from hypothesis import strategies as st

from thoughtkeep.memory.recall.reinforce import reinforced
from thoughtkeep.memory.recall.tuning import nudged
from thoughtkeep.memory.recall.weights import NUDGE_BOUNDS


async def feedback(user, thought, used):
    return await user.call("POST", f"/api/thoughts/{thought['id']}/feedback", {"used": used})


async def test_a_hit_raises_access_count_and_salience_unless_told_not_to(user):
    await user.capture("The gate code is 1234")
    for reinforce in (True, False, True):
        await user.recall("gate code", reinforce=reinforce)
        await reinforced()
    async with user.tenant.transaction() as db:
        assert tuple(await db.one("SELECT access_count, salience FROM thought_use")) == (
            2,
            pytest.approx(1.1),
        )


async def test_echoes_and_fizzles_move_worth_within_its_range(user, other_user):
    thought = await user.capture("The gate code is 1234")
    echoed = await feedback(user, thought, True)
    assert (echoed["importance"], echoed["confidence"]) == (0.55, 0.8)
    fizzled = [await feedback(user, thought, False) for _ in range(7)]
    assert (fizzled[0]["importance"], fizzled[0]["confidence"]) == (0.45, 0.65)
    assert [fizzled[-1][name] for name in ("importance", "confidence", "echoes", "fizzles")] == [0, 0, 1, 7]
    reply = await other_user.client.post(f"/api/thoughts/{thought['id']}/feedback", json={"used": True})
    assert reply.status_code == 404


async def test_feedback_breaks_a_tie(user):
    older = await user.capture("Use the blue script to deploy")
    await user.capture("Use the blue script to deploy")
    await user.settled()
    assert (await user.recall("deploy"))[0]["id"] != older["id"]
    await feedback(user, older, True)
    assert (await user.recall("deploy"))[0]["id"] == older["id"]


async def test_feedback_tunes_one_users_weights_until_they_are_reset(stocked, other_user):
    defaults = await other_user.call("GET", "/api/recall/weights")
    first = (await stocked.recall("boiler valve", reinforce=True))[0]
    await reinforced()
    for _ in range(2):  # One recall teaches once.
        await feedback(stocked, first, True)
    tuned = await stocked.call("GET", "/api/recall/weights")
    assert tuned["lessons"] == 1
    assert tuned["notes"]["keywords"] > defaults["notes"]["keywords"]
    assert await other_user.call("GET", "/api/recall/weights") == defaults
    await stocked.call("DELETE", "/api/recall/weights")
    assert await stocked.call("GET", "/api/recall/weights") == defaults


@given(st.lists(st.tuples(st.floats(-1e6, 1e6), st.booleans()), min_size=1, max_size=60))
def test_no_feedback_takes_a_weight_past_its_bound(lessons):
    nudges = {}
    for contrast, used in lessons * 10:
        nudges = nudged(nudges, dict.fromkeys(NUDGE_BOUNDS, contrast), used=used)
    assert all(abs(nudges[name]) <= bound for name, bound in NUDGE_BOUNDS.items())
