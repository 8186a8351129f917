"""The app's SQL fits the migrated schema, and a request runs only so much of it."""

import re
from contextvars import ContextVar

import asyncpg
import pytest

from tests.sweeps.statements import UNKNOWN, Sql, statements
from thoughtkeep.core.store.database import Database, Db, _numbered
from thoughtkeep.memory.capture.write import capture, capture_many
from thoughtkeep.memory.recall.schemas import Query
from thoughtkeep.memory.recall.search import recall
from thoughtkeep.memory.thoughts.schemas import Draft

MOST_UNREAD = 0.1
"""The share of statements that are put together so late that only the tests which run them can check them."""


async def check(connection, sql):
    """True if it prepares, None if that cannot be told, and otherwise what is wrong with it."""
    if re.search(rf'[\w"{UNKNOWN}]{UNKNOWN}|{UNKNOWN}\w', sql.text):
        return None
    try:
        # Most pieces that are left open are conditions.
        await connection.prepare(_numbered(sql.text.replace(UNKNOWN, "true"))[0])
    except asyncpg.PostgresError as error:
        is_unclear = isinstance(error, asyncpg.PostgresSyntaxError | asyncpg.IndeterminateDatatypeError)
        return None if is_unclear and UNKNOWN in sql.text else f"{sql.path}:{sql.line}: {error}"
    return True


async def test_every_statement_prepares(admin_db):
    verdicts = [await check(admin_db, sql) for sql in statements()]
    assert [each for each in verdicts if isinstance(each, str)] == []
    assert verdicts.count(None) < MOST_UNREAD * len(verdicts)


@pytest.mark.parametrize(
    "text", ["SELECT colour FROM thought", f"SELECT colour FROM thought WHERE {UNKNOWN}", "SELECT id FROM"]
)
async def test_a_wrong_statement_is_found(admin_db, text):
    assert (await check(admin_db, Sql("a.py", 1, text))).startswith("a.py:1: ")


@pytest.fixture
def cost(monkeypatch):
    """Gives the transactions and the statements of a call, without those of the worker beside it."""
    calls = ContextVar("calls", default=None)

    def count(owner, name):
        real = getattr(owner, name)

        def counted(*arguments, **named):
            if calls.get() is not None:
                calls.get().append(owner)
            return real(*arguments, **named)

        monkeypatch.setattr(owner, name, counted)

    for name in ("transaction", "reading"):
        count(Database, name)
    for name in ("all", "run", "run_many"):
        count(Db, name)

    async def measure(call):
        calls.set(made := [])
        await call
        calls.set(None)
        return made.count(Database), made.count(Db)

    return measure


def drafts(count):
    return [Draft(text=f"Anna Schmidt sent invoice {number} yesterday") for number in range(count)]


async def test_a_capture_keeps_its_budget_however_many_thoughts_it_holds(user, cost):
    await user.capture("This makes the space.")
    transactions, queries = await cost(capture(user.tenant, *drafts(1)))
    assert transactions == 1
    assert 0 < queries <= 4
    assert await cost(capture_many(user.tenant, drafts(30))) == (transactions, queries)


async def test_a_recall_keeps_its_budget_however_many_results_it_gives(user, cost):
    await capture_many(user.tenant, drafts(25))
    await user.settled()
    for limit in (1, 25):
        query = Query(query="What did Anna Schmidt send yesterday?", limit=limit, reinforce=False)
        transactions, queries = await cost(recall(user.tenant, query))
        assert 0 < transactions <= 2
        assert 0 < queries <= 17
