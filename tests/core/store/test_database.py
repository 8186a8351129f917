import asyncio

import asyncpg
import pytest

from thoughtkeep.core.errors import DatabaseUnavailable
from thoughtkeep.core.store.database import Database
from thoughtkeep.memory.capture.write import capture_many
from thoughtkeep.memory.thoughts.schemas import Draft

STATE = "SELECT current_tenant(), current_setting('transaction_read_only'), current_setting('enable_seqscan')"


@pytest.fixture
async def database(user):
    """It has one connection, so that each use gets what the last one left."""
    database = Database(user.tenant.settings.database_url, pool_size=1)
    yield database
    await database.close()


async def test_a_reading_sees_one_tenant_and_only_the_given_spaces(user, other_user, database):
    await user.capture("Mine.")
    await other_user.capture("Theirs.")
    async with database.reading(user.tenant.id) as db:
        assert await db.column("SELECT user_id FROM thought") == [user.tenant.id]
    async with database.reading(user.tenant.id, []) as db:
        assert await db.column("SELECT user_id FROM thought") == []


@pytest.mark.parametrize("kind", ["reading", "transaction"])
async def test_a_new_tenant_and_a_large_one_get_one_plan_which_reads_only_their_own_rows(
    user, other_user, database, admin_db, kind
):
    await capture_many(user.tenant, [Draft(text=f"Note {number}") for number in range(50)])
    await admin_db.execute("ANALYZE thought")
    plans = []
    async with admin_db.transaction():
        # The costs follow the table's size, which the worker would change between the two.
        await admin_db.execute("LOCK TABLE thought IN SHARE MODE")
        for each in (user, other_user):
            async with getattr(database, kind)(each.tenant.id) as db:
                plans.append(await db.column("EXPLAIN SELECT text FROM thought"))
    assert plans[0] == plans[1]
    assert any("Index Cond: (user_id =" in line for line in plans[0])


async def test_a_reading_cannot_write(user, database):
    with pytest.raises(asyncpg.ReadOnlySQLTransactionError):
        async with database.reading(user.tenant.id) as db:
            await db.run("DELETE FROM thought")


@pytest.mark.parametrize("kind", ["reading", "transaction"])
@pytest.mark.parametrize("steps", [1, 2, 5, 50])
async def test_nothing_is_left_on_a_connection_wherever_its_use_is_cancelled(user, database, kind, steps):
    async def use():
        async with getattr(database, kind)(user.tenant.id) as db:
            await db.run("SELECT pg_sleep(0.05)")

    await use()
    task = asyncio.create_task(use())
    for _ in range(steps):
        await asyncio.sleep(0)
    task.cancel()
    await asyncio.wait([task])
    async with database.shared() as db:
        assert tuple(await db.one(STATE)) == (None, "off", "on")


async def test_a_connection_that_is_lost_while_many_rows_wait_to_be_sent_is_an_outage(user):
    async def send():
        async with user.tenant.transaction() as db:
            dying = "SELECT pg_sleep(0.2), pg_terminate_backend(pg_backend_pid()), :filler::bytea"
            await db.run_many(dying, [{"filler": bytes(100_000)}] * 100)

    # Shielded, since being cancelled would end it in the same way.
    with pytest.raises(DatabaseUnavailable):
        await asyncio.wait_for(asyncio.shield(send()), 30)
