import random

import pytest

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
