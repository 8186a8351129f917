"""Bring a precomputed table to the rows that it should have, writing only those that differ."""

import json
from collections.abc import Iterable, Sequence
from typing import Any
from uuid import UUID

from thoughtkeep.core.store.database import Db


async def reconcile(
    db: Db,
    table: str,
    keys: Sequence[str],
    values: Sequence[str],
    rows: Iterable[tuple[Any, ...]],
    among: Sequence[UUID],
) -> int:
    """Give the number of rows written or deleted. Each of `rows` holds its keys and then its values.

    Stored rows whose first key is not `among` these are left alone.
    """
    columns = [*keys, *values]
    names = ", ".join(columns)
    stored = {
        tuple(tuple(value) if isinstance(value, list) else value for value in row)
        for row in await db.all(f"SELECT {names} FROM {table} WHERE {keys[0]} = ANY(:among)", among=among)
    }
    wanted = set(rows)
    changed = [dict(zip(columns, row, strict=True)) for row in wanted - stored]
    gone = {row[: len(keys)] for row in stored} - {row[: len(keys)] for row in wanted}
    if changed:
        await db.run(
            f"""
            INSERT INTO {table} ({names})
            SELECT {names} FROM json_populate_recordset(NULL::{table}, CAST(:rows AS text)::json)
            ON CONFLICT (user_id, {", ".join(keys)})
            DO UPDATE SET {", ".join(f"{name} = excluded.{name}" for name in values)}
            """,
            rows=json.dumps(changed, default=str),
        )
    await db.run_many(
        f"DELETE FROM {table} WHERE {' AND '.join(f'{name} = :{name}' for name in keys)}",
        [dict(zip(keys, key, strict=True)) for key in gone],
    )
    return len(changed) + len(gone)
