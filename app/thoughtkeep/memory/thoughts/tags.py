"""Nested tags: a filter for `work` also finds `work/hiring`."""

from collections.abc import Sequence

from thoughtkeep.core.fields import fold
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.thoughts.labels import label_key, open_labels


async def keys_within(db: Db, tenant: Tenant, tags: Sequence[str]) -> list[list[int | None]]:
    """For each tag, its key and those of the tags in use below it.

    Postgres knows only keys, so one thought with each key gives its spelling. That takes a pass over the
    tagged thoughts, and in return nothing is stored that an older store would lack.
    """
    if not tags:
        return []
    rows = await db.all(
        """
        SELECT id, labels FROM thought WHERE id = ANY(ARRAY(
            SELECT any_value(id) FROM thought, unnest(tag_keys) key WHERE tag_keys <> '{}' GROUP BY key))
        """
    )

    def within() -> list[list[int | None]]:
        in_use = {fold(tag) for row in rows for tag in open_labels(tenant, row.id, row.labels).tags}
        keys = {fold(tag).rstrip("/"): [label_key(tenant, "tag", tag)] for tag in tags}
        for tag in in_use:
            for parent in keys.keys() & {tag[:at] for at, sign in enumerate(tag) if sign == "/"}:
                keys[parent].append(label_key(tenant, "tag", tag))
        return list(keys.values())

    return await tenant.runtime.in_background_if(len(rows) > 200, within)
