"""Bring a precomputed table to the rows that it should have, writing only those that differ."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from thoughtkeep.core.store.database import Db


async def reconcile(
    db: Db,
    table: str,
    keys: Sequence[str],
    values: Sequence[str],
    rows: Iterable[tuple[Any, ...]],
    *,
    owner: str,
) -> int:
    """Give the number of rows written or deleted. Each of `rows` holds its keys and then its values.

    `owner` is the table that the first key refers to. Rows whose owner is out of sight, because the run is
    for another space, are left alone.
    """
    columns = [*keys, *values]
    names = ", ".join(columns)
    in_sight = set(await db.column(f"SELECT id FROM {owner}"))
    stored = {tuple(row) for row in await db.all(f"SELECT {names} FROM {table}") if row[0] in in_sight}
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
