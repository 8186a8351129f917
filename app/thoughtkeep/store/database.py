"""The connection pool, and the one way to open a tenant's transaction."""

import json
import re
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager
from functools import lru_cache
from typing import Any
from uuid import UUID

import asyncpg
import sqlalchemy as sa
from pgvector.asyncpg import register_vector
from sqlalchemy.ext.asyncio import AsyncConnection, create_async_engine

from thoughtkeep.errors import DatabaseUnavailable

Row = sa.Row[Any]

CONNECT_SECONDS = 3
POOL_WAIT_SECONDS = 10
# SQLSTATE classes that pass by themselves: connection, deadlock, out of disk or memory, shutdown, I/O.
PASSING_STATES = ("08", "40", "53", "57", "58")


class Db:
    """One connection. Statements are SQL with `:named` parameters; a dict is sent as JSON."""

    def __init__(self, connection: AsyncConnection) -> None:
        self.connection = connection

    async def all(self, sql: str, /, **parameters: Any) -> Sequence[Row]:
        return (await self._execute(sql, _bound(parameters))).all()

    async def first(self, sql: str, /, **parameters: Any) -> Row | None:
        return (await self._execute(sql, _bound(parameters))).first()

    async def one(self, sql: str, /, **parameters: Any) -> Row:
        return (await self._execute(sql, _bound(parameters))).one()

    async def value(self, sql: str, /, **parameters: Any) -> Any:
        """The first column of the first row, or None."""
        return (await self._execute(sql, _bound(parameters))).scalar()

    async def column(self, sql: str, /, **parameters: Any) -> list[Any]:
        return list((await self._execute(sql, _bound(parameters))).scalars())

    async def run(self, sql: str, /, **parameters: Any) -> int:
        """Run a statement, and give the number of rows that it touched."""
        return (await self._execute(sql, _bound(parameters))).rowcount

    async def run_many(self, sql: str, rows: Sequence[Mapping[str, Any]]) -> None:
        if rows:
            await self._execute(sql, [_bound(row) for row in rows])

    async def insert(self, table: str, /, **columns: Any) -> None:
        await self.insert_many(table, [columns])

    async def insert_many(self, table: str, rows: Sequence[Mapping[str, Any]]) -> None:
        if rows:
            names = ", ".join(f'"{name}"' for name in rows[0])
            values = ", ".join(f":{name}" for name in rows[0])
            await self.run_many(f"INSERT INTO {table} ({names}) VALUES ({values})", rows)

    async def _execute(self, sql: str, parameters: Any) -> sa.CursorResult[Any]:
        with _outages():
            return await self.connection.execute(_statement(sql), parameters)


class Database:
    def __init__(self, url: str, *, pool_size: int = 2, prepared_statements: bool = True) -> None:
        # An unnamed statement is parsed again with each use, so a pooler may switch connections between uses.
        unprepared = {"prepared_statement_cache_size": 0, "prepared_statement_name_func": lambda: ""}
        self.engine = create_async_engine(
            "postgresql+asyncpg://",
            connect_args={
                # asyncpg reads libpq's URLs itself, `sslmode` and socket folders included.
                "dsn": url,
                "timeout": CONNECT_SECONDS,
                "statement_cache_size": 0,
                **({"prepared_statement_cache_size": 500} if prepared_statements else unprepared),
            },
            pool_size=pool_size,
            max_overflow=0,
            pool_timeout=POOL_WAIT_SECONDS,
            pool_use_lifo=True,
            hide_parameters=True,
        )
        self._autocommit = self.engine.execution_options(isolation_level="AUTOCOMMIT")
        sa.event.listen(
            self.engine.sync_engine, "connect", lambda connection, _: connection.run_async(register_vector)
        )

    @asynccontextmanager
    async def transaction(self, user_id: UUID, space_ids: Sequence[UUID] | None = None) -> AsyncIterator[Db]:
        """A transaction that sees one tenant's rows, and of those only the given spaces', if any."""
        async with _connected(self.engine.connect()) as db:
            await db.run(
                "SELECT set_config('app.current_user_id', :user_id, true),"
                " set_config('app.current_space_ids', :space_ids, true)",
                user_id=str(user_id),
                space_ids="" if space_ids is None else f"{{{','.join(map(str, space_ids))}}}",
            )
            yield db
            with _outages():
                await db.connection.commit()

    @asynccontextmanager
    async def shared(self) -> AsyncIterator[Db]:
        """A connection with no tenant, on which each statement commits. It is for definer functions."""
        async with _connected(self._autocommit.connect()) as db:
            yield db

    async def close(self) -> None:
        await self.engine.dispose()


@asynccontextmanager
async def direct_connection(url: str) -> AsyncIterator[asyncpg.Connection]:
    """A connection outside the pool, for work that leaves state on it."""
    with _outages():
        connection = await asyncpg.connect(url, timeout=CONNECT_SECONDS)
    try:
        yield connection
    finally:
        await connection.close(timeout=CONNECT_SECONDS)


@asynccontextmanager
async def _connected(connection: AsyncConnection) -> AsyncIterator[Db]:
    with _outages():
        await connection.start()
    try:
        yield Db(connection)
    finally:
        with _outages():
            # Unlike close(), this gives the connection back even if the caller is cancelled meanwhile.
            await connection.__aexit__(None, None, None)


@contextmanager
def _outages() -> Iterator[None]:
    """Tell a database that is down, full or busy from a statement that is wrong."""
    try:
        yield
    except (
        sa.exc.DBAPIError,
        sa.exc.TimeoutError,
        asyncpg.PostgresError,
        asyncpg.InterfaceError,
        OSError,
    ) as error:
        state = getattr(getattr(error, "orig", error), "sqlstate", None) or ""
        lost = getattr(error, "connection_invalidated", not state)
        if not (lost or state.startswith(PASSING_STATES)):
            raise
        cause = "has run out of disk space" if state == "53100" else "is down or busy"
        raise DatabaseUnavailable(f"The database {cause}. Try again shortly.", retry_after=2) from error


@lru_cache(maxsize=2_048)
def _statement(sql: str) -> sa.TextClause:
    # SQLAlchemy would read `:ids::uuid[]` as a parameter named `id`.
    return sa.text(re.sub(r"(?<![:\w\\])(:\w+)::", r"(\1)::", sql))


def _bound(parameters: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: json.dumps(value) if isinstance(value, dict) else value for name, value in parameters.items()
    }
