import asyncio
import threading
from contextlib import AsyncExitStack
from contextvars import copy_context
from uuid import uuid4

import pytest

from thoughtkeep.core.turns import FairThreads, owner

PATIENCE = 60


def submit(threads, who, work, *args):
    context = copy_context()
    context.run(owner.set, who)
    return context.run(threads.submit, work, *args)


def test_one_owner_cannot_take_every_thread():
    release = threading.Event()
    with FairThreads(3, "test", each=2) as threads:
        held = [submit(threads, "greedy", release.wait, PATIENCE) for _ in range(5)]
        assert submit(threads, "neighbour", owner.get).result(PATIENCE) == "neighbour"
        assert not any(each.running() or each.done() for each in held[2:])
        release.set()
    assert all(each.result() for each in held)


def test_owners_take_turns_on_a_full_pool():
    release, order = threading.Event(), []
    with FairThreads(1, "test", each=1) as threads:
        submit(threads, "a", release.wait, PATIENCE)
        for who in "aaabbc":
            submit(threads, who, order.append, who)
        release.set()
    assert "".join(order) == "bcabaa"


def test_work_that_fails_or_is_cancelled_gives_its_turn_back():
    release, ran = threading.Event(), []
    with FairThreads(2, "test", each=1) as threads:
        threads.submit(release.wait, PATIENCE)
        failing, cancelled = threads.submit(int, "x"), threads.submit(ran.append, "cancelled")
        last = threads.submit(ran.append, "last")
        assert cancelled.cancel()
        release.set()
        last.result(PATIENCE)
    with pytest.raises(ValueError, match="invalid literal"):
        failing.result()
    assert ran == ["last"]


async def test_an_account_that_wants_every_connection_leaves_some(runtime):
    greedy, release, inside = uuid4(), asyncio.Event(), []

    async def hold():
        async with runtime.database.transaction(greedy):
            inside.append(1)
            await release.wait()

    async with asyncio.TaskGroup() as tasks, AsyncExitStack() as finally_:
        finally_.callback(release.set)
        for _ in range(runtime.settings.pool_size * 2):
            tasks.create_task(hold())
        await asyncio.sleep(0)
        async with runtime.database.transaction(uuid4()) as db:
            assert await db.value("SELECT 1") == 1
        assert len(inside) < runtime.settings.pool_size
    assert len(inside) == runtime.settings.pool_size * 2
