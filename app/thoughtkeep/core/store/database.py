"""The connection pool, and the ways to open a tenant's transaction.

docs/architecture.md has the rules for SQL, and says why so many subqueries end in `OFFSET 0`.
"""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import lru_cache
from typing import Any
from uuid import UUID

import asyncpg
from pgvector.asyncpg import register_vector

from thoughtkeep.core.errors import DatabaseUnavailable
from thoughtkeep.core.turns import Turns, owner

CONNECT_SECONDS = 3
POOL_WAIT_SECONDS = 10
PREPARED_STATEMENTS = 500
# SQLSTATE classes that pass by themselves: connection, deadlock, out of disk or memory, shutdown, I/O.
PASSING_STATES = ("08", "40", "53", "57", "58")
LOST_STATES = ("08", "57P")

# The planner takes every tenant for an average one, and would have a small one scan a large one's rows too.
# A scan that it cannot avoid then seems dear enough to compile, which takes longer than the scan.
_NO_SCANS = "SET LOCAL enable_seqscan = off; SET LOCAL jit = off"
# Planning anew takes longer than most reads do.
_FIXED_PLANS = "SET LOCAL plan_cache_mode = force_generic_plan; SET LOCAL enable_bitmapscan = off"

_PARAMETER = re.compile(r"(?<![:\w]):([a-z_]\w*)")


class Row(asyncpg.Record):  # type: ignore[misc]
    """A result row, whose columns are also attributes."""

    __slots__ = ()

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None

    def _asdict(self) -> dict[str, Any]:
        return dict(self.items())


class Db:
    """One connection. Statements are SQL with `:named` parameters; a dict is sent as JSON."""

    def __init__(self, connection: asyncpg.Connection) -> None:
        self._connection = connection
        self.after_commit: list[Callable[[], None]] = []
        """What to call once this transaction has committed."""

    async def all(self, sql: str, /, **parameters: Any) -> Sequence[Row]:
        with _outages():
            rows: list[Row] = await self._connection.fetch(*_bind(sql, parameters))
        return rows

    async def first(self, sql: str, /, **parameters: Any) -> Row | None:
        rows = await self.all(sql, **parameters)
        return rows[0] if rows else None

    async def one(self, sql: str, /, **parameters: Any) -> Row:
        (row,) = await self.all(sql, **parameters)
        return row

    async def value(self, sql: str, /, **parameters: Any) -> Any:
        """The first column of the first row, or None."""
        rows = await self.all(sql, **parameters)
        return rows[0][0] if rows else None

    async def column(self, sql: str, /, **parameters: Any) -> list[Any]:
        return [row[0] for row in await self.all(sql, **parameters)]

    async def run(self, sql: str, /, **parameters: Any) -> int:
        """Run a statement, and give the number of rows that it touched."""
        with _outages():
            count = (await self._connection.execute(*_bind(sql, parameters))).rpartition(" ")[2]
        return int(count) if count.isdigit() else 0

    async def run_many(self, sql: str, rows: Sequence[Mapping[str, Any]]) -> None:
        if not rows:
            return
        with _outages():
            # If the connection is lost while the socket is full, asyncpg waits for room for ever.
            async with asyncio.timeout(None) as patience:

                def give_up(_: object) -> None:
                    with suppress(RuntimeError):  # The call has ended by itself.
                        patience.reschedule(0)

                self._connection.add_termination_listener(give_up)
                try:
                    await self._connection.executemany(
                        _numbered(sql)[0], [_bind(sql, row)[1:] for row in rows]
                    )
                finally:
                    self._connection.remove_termination_listener(give_up)

    async def insert(self, table: str, /, **columns: Any) -> None:
        await self.insert_many(table, [columns])

    async def insert_many(self, table: str, rows: Sequence[Mapping[str, Any]]) -> None:
        if rows:
            names = ", ".join(f'"{name}"' for name in rows[0])
            values = ", ".join(f":{name}" for name in rows[0])
            await self.run_many(f"INSERT INTO {table} ({names}) VALUES ({values})", rows)


class Database:
    def __init__(self, url: str, *, pool_size: int = 2, prepared_statements: bool = True) -> None:
        self._pool = asyncpg.create_pool(
            url,
            min_size=0,
            max_size=pool_size,
            max_inactive_connection_lifetime=0,
            timeout=CONNECT_SECONDS,
            record_class=Row,
            statement_cache_size=PREPARED_STATEMENTS if prepared_statements else 0,
            max_cached_statement_lifetime=0,
            init=_add_codecs,
            reset=_nothing_to_reset,
        )
        # An account waits for its own half of the pool, outside the queue that everyone shares.
        self._turns = Turns(max(2, pool_size // 2))
        # The event loop holds a task only weakly.
        self._ending: set[asyncio.Task[None]] = set()

    @asynccontextmanager
    async def transaction(
        self, user_id: UUID, space_ids: Sequence[UUID] | None = None, *, alone: bool = False
    ) -> AsyncIterator[Db]:
        """A transaction that sees one tenant's rows, and of those only the given spaces', if any.

        One that is `alone` takes turns with the tenant's others, so it can lock rows in any order.
        """
        connection, turn = await self._acquire(user_id)
        committed = False
        try:
            with _outages():
                await connection.execute(f"BEGIN; {_as_tenant(user_id, space_ids, alone=alone)}")
            yield (db := Db(connection))
            with _outages():
                committed = await connection.execute("COMMIT") == "COMMIT"
            if not committed:  # After an error that the caller caught, Postgres answers by rolling back.
                raise RuntimeError("a statement of this transaction had failed")
        finally:
            await self._release(connection, turn, roll_back=not committed)
        for follow in db.after_commit:
            follow()

    @asynccontextmanager
    async def reading(self, user_id: UUID, space_ids: Sequence[UUID] | None = None) -> AsyncIterator[Db]:
        """A transaction that cannot write, for statements that probe indexes in a fixed order.

        Each is planned once for all values, and the caller does not wait for the transaction's end.
        """
        connection, turn = await self._acquire(user_id)
        try:
            with _outages():
                await connection.execute(f"BEGIN READ ONLY; {_FIXED_PLANS}; {_as_tenant(user_id, space_ids)}")
            yield Db(connection)
        finally:
            ending = asyncio.create_task(self._release(connection, turn, roll_back=True))
            self._ending.add(ending)
            ending.add_done_callback(self._ending.discard)

    @asynccontextmanager
    async def shared(self) -> AsyncIterator[Db]:
        """A connection with no tenant, on which each statement commits. It is for definer functions."""
        connection, turn = await self._acquire(owner.get())
        try:
            yield Db(connection)
        finally:
            await self._release(connection, turn, roll_back=False)

    async def close(self) -> None:
        await self._pool
        with suppress(TimeoutError):
            await asyncio.wait_for(self._pool.close(), CONNECT_SECONDS)

    async def _acquire(self, who: Hashable) -> tuple[asyncpg.Connection, asyncio.Semaphore]:
        await self._pool  # Awaiting the pool opens it on first use.
        turn = self._turns.of(who)
        with _outages():
            async with asyncio.timeout(POOL_WAIT_SECONDS):
                await turn.acquire()
                try:
                    return await self._pool.acquire(), turn
                except BaseException:
                    turn.release()
                    raise

    async def _release(
        self, connection: asyncpg.Connection, turn: asyncio.Semaphore, *, roll_back: bool
    ) -> None:
        try:
            with suppress(DatabaseUnavailable), _outages():
                try:
                    if roll_back:
                        await connection.execute("ROLLBACK")
                finally:
                    await self._pool.release(connection)
        finally:
            turn.release()


def _as_tenant(user_id: UUID, space_ids: Sequence[UUID] | None, *, alone: bool = False) -> str:
    # Written into the statement, since parameters would cost a round trip. `.hex` can only be digits.
    spaces = "" if space_ids is None else f"{{{','.join(each.hex for each in space_ids)}}}"
    return (
        f"SET LOCAL app.current_user_id = '{user_id.hex}'; SET LOCAL app.current_space_ids = '{spaces}'; "
        f"{_NO_SCANS}; SELECT pg_advisory_xact_lock{'' if alone else '_shared'}({user_id.int % 2**63})"
    )


@asynccontextmanager
async def direct_connection(url: str) -> AsyncIterator[asyncpg.Connection]:
    """A connection outside the pool, for work that leaves state on it."""
    with _outages():
        connection = await asyncpg.connect(url, timeout=CONNECT_SECONDS)
    try:
        yield connection
    except Exception as error:
        # Whatever failed first, a connection that is gone is the cause.
        if connection.is_closed() or str(getattr(error, "sqlstate", "")).startswith(LOST_STATES):
            raise DatabaseUnavailable(
                "The database stopped before this was finished. Try again.", retry_after=2
            ) from error
        raise
    finally:
        with suppress(DatabaseUnavailable), _outages():
            await connection.close(timeout=CONNECT_SECONDS)


async def _add_codecs(connection: asyncpg.Connection) -> None:
    await register_vector(connection)
    for name in ("json", "jsonb"):
        await connection.set_type_codec(name, schema="pg_catalog", encoder=str, decoder=json.loads)


async def _nothing_to_reset(connection: asyncpg.Connection) -> None:
    """No state outlives a transaction, so the pool's own reset would be a wasted round trip."""


@contextmanager
def _outages() -> Iterator[None]:
    """Tell a database that is down, full or busy from a statement that is wrong."""
    try:
        yield
    except (asyncpg.PostgresError, asyncpg.InterfaceError, asyncpg.InternalClientError, OSError) as error:
        state = getattr(error, "sqlstate", None)
        if isinstance(error, ValueError) or (state and not state.startswith(PASSING_STATES)):
            raise
        cause = "has run out of disk space" if state == "53100" else "is down or busy"
        raise DatabaseUnavailable(f"The database {cause}. Try again shortly.", retry_after=2) from error


def _bind(sql: str, parameters: Mapping[str, Any]) -> list[Any]:
    statement, names = _numbered(sql)
    values = (parameters[name] for name in names)
    return [statement, *(json.dumps(value) if isinstance(value, dict) else value for value in values)]


@lru_cache(maxsize=2_048)
def _numbered(sql: str) -> tuple[str, list[str]]:
    """The statement with `$1`, `$2`… for its names, and those names in order."""
    names = list(dict.fromkeys(_PARAMETER.findall(sql)))
    return _PARAMETER.sub(lambda found: f"${names.index(found[1]) + 1}", sql), names
