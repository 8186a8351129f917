"""Which thoughts a query may find: its spaces, their layers, and its filters."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.recall.schemas import Query
from thoughtkeep.memory.spaces.spaces import DEFAULT_SPACE, SPACES_NAMED, naming_keys
from thoughtkeep.memory.thoughts.labels import label_key
from thoughtkeep.memory.thoughts.tags import keys_within

_CONDITIONS = {
    "category": "t.category_key = :category",
    "author": "t.author = :author",
    "form": "t.form = :form",
    "since": "t.captured_at >= :since",
    "until": "t.captured_at <= :until",
}
_STANDING = "t.space_id = ANY(:spaces) AND t.trashed_at IS NULL AND t.superseded_by IS NULL"
_UNEXPIRED = "(t.forget_after IS NULL OR t.forget_after > now())"


@dataclass(frozen=True, slots=True)
class Scope:
    """`sql` is a condition on the thought `t`, and `values` are its parameters."""

    sql: str
    values: dict[str, Any]
    space_ids: list[UUID]
    layer_ids: frozenset[UUID]
    """Those of `space_ids` that are there only because another one mounts them."""


async def find_scope(db: Db, tenant: Tenant, query: Query) -> Scope:
    """An unknown space holds nothing. A limited key that names no space searches all of its own."""
    names = [*filter(None, [query.space]), *query.spaces]
    everywhere = query.all_spaces or (not names and tenant.grant.space_ids is not None)
    rows = await db.all(
        f"""
        SELECT id, ARRAY(SELECT mounted_id FROM layer WHERE space_id = space.id) AS mounted,
            kind = 'pack' AND name_key <> ALL(:space::bytea[]) AS unnamed_pack
        FROM space WHERE :everywhere OR id IN ({SPACES_NAMED})
        """,
        everywhere=everywhere,
        space=naming_keys(tenant, *names or [DEFAULT_SPACE]),
    )
    space_ids = {each for row in rows for each in (row.id, *row.mounted)}
    layer_ids = space_ids - {row.id for row in rows if not row.unnamed_pack}
    filters = {
        "category": label_key(tenant, "category", query.category),
        "author": query.author,
        "form": query.form,
        "since": tenant.localize(query.since),
        "until": tenant.localize(query.until),
    }
    given = {name: value for name, value in filters.items() if value is not None}
    tags = {f"tag_{n}": keys for n, keys in enumerate(await keys_within(db, tenant, query.tags))}
    conditions = [
        _STANDING,
        *([] if query.include_expired else [_UNEXPIRED]),
        *map(_CONDITIONS.__getitem__, given),
        *(f"t.tag_keys && :{name}" for name in tags),
    ]
    return Scope(
        " AND ".join(conditions), given | tags | {"spaces": [*space_ids]}, [*space_ids], frozenset(layer_ids)
    )
