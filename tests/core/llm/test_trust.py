import random

import pytest

from tests.core.llm import stand_ins
from thoughtkeep.core.llm.providers import provider_of
from thoughtkeep.core.llm.trust import Matter, is_trusted


@pytest.mark.parametrize(
    ("confirms", "contests", "trusted"), [(0.85, 0.1, True), (1, 1, False), (0, 0, False), (0.4, 0.4, False)]
)
async def test_only_a_model_that_tells_yes_from_no_is_trusted(user, llm, confirms, contests, trusted):
    await llm.serve(user, "enrich")
    provider, lot = await provider_of(user.tenant), random.Random(0)
    cases = [True, False, False] * 40
    votes = [(local, lot.random() < (confirms if local else contests)) for local in cases]
    async with user.tenant.transaction() as db:
        heeded = [await is_trusted(db, user.tenant, provider, Matter.TASKS, [vote]) for vote in votes]
        assert not await is_trusted(db, user.tenant, provider, Matter.FACTS, [])
    assert (heeded[0], any(heeded), heeded[-1]) == (False, trusted, trusted)
    assert any("what is a task" in each for each in (await user.status())["degraded"]) != trusted


@pytest.mark.parametrize(("confirms", "contests", "trusted"), [(0.5, 0.1, True), (0.3, 0.3, False)])
async def test_the_order_is_earned_though_the_local_first_is_often_wrong(
    user, llm, confirms, contests, trusted
):
    await llm.serve(user, "rerank")
    provider, lot = await provider_of(user.tenant), random.Random(0)
    searches = [
        [(True, lot.random() < confirms), *((False, lot.random() < contests) for _ in range(4))]
        for _ in range(80)
    ]
    async with user.tenant.transaction() as db:
        heeded = [await is_trusted(db, user.tenant, provider, Matter.ORDER, votes) for votes in searches]
    assert (any(heeded), all(heeded[50:])) == (trusted, trusted)


async def test_the_user_is_told_though_the_local_models_never_say_yes(user, llm):
    await llm.serve(user, "enrich")
    provider = await provider_of(user.tenant)
    async with user.tenant.transaction() as db:
        await is_trusted(db, user.tenant, provider, Matter.FACTS, [(False, True), (False, False)] * 10)
    assert any("in the profile" in each for each in (await user.status())["degraded"])


async def test_a_rerank_that_repeats_itself_ends_with_the_passages(user, llm):
    for plant in ("tulips", "roses", "onions"):
        await user.capture(f"We planted {plant} in the garden")
    await user.settled()
    await llm.serve(user, "rerank")
    llm.always(stand_ins.repeating)
    found = await user.call("POST", "/api/recall", {"query": "what did we plant in the garden?"})
    (request,) = llm.requests
    assert (stand_ins.repeating(request).text, found["degraded"]) == ('{"order": [3, 3, 3]}', [])
