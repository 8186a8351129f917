"""Fold agents' memories that say the same, in a repository's space, into the better one."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from uuid import UUID

from thoughtkeep.core.store.database import Db, Row
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.sleep.changes import changed, note_changes
from thoughtkeep.memory.sleep.duplicates import JACCARD_THRESHOLD, gist
from thoughtkeep.memory.sleep.likeness import alike
from thoughtkeep.memory.sleep.night import AGENTS_OWN, IN_A_REPOSITORY, Counts, Night
from thoughtkeep.memory.thoughts.states import set_successors
from thoughtkeep.memory.thoughts.use import inherit_uses

# One text under ever new tags would otherwise be compared with all its copies.
MOST_COMPARED = 50

# Only enriched thoughts, since enrichment may yet give them a category.
_CANDIDATES = f"""
    SELECT id, space_id, text, category_key, tag_keys, status, forget_after, updated_at FROM live_thought t
    WHERE id = ANY(:ids) AND {AGENTS_OWN} AND {IN_A_REPOSITORY} AND enriched_version = version
      AND space_id <> ALL (ARRAY(SELECT space_id FROM duplicate_threshold WHERE threshold = 1))
      AND coalesce(forget_after > :now, true)
      AND NOT EXISTS (SELECT FROM sleep_action WHERE thought_id = t.id AND kind = 'folded' OFFSET 0)
    ORDER BY importance * confidence DESC, cardinality(tag_keys) DESC,
             (SELECT access_count FROM thought_use WHERE thought_id = t.id) DESC NULLS LAST,
             captured_at DESC, seq DESC
"""

_RECORD = """
    INSERT INTO sleep_action (run_id, space_id, kind, thought_id, kept_thought_id)
    SELECT :run, space_id, 'folded', id, :kept FROM thought WHERE id = :id
"""


async def duplicate_threshold(db: Db, space_id: UUID) -> float:
    """The word Jaccard from which the reply to a new memory names a similar one."""
    own = await db.value("SELECT threshold FROM duplicate_threshold WHERE space_id = :id", id=space_id)
    return JACCARD_THRESHOLD if own is None else float(own)


async def set_duplicate_threshold(db: Db, space_id: UUID, threshold: float) -> None:
    """At 1, nothing in the space is folded."""
    if await duplicate_threshold(db, space_id) == 1 > threshold:
        await note_changes(db, await db.column("SELECT id FROM thought WHERE space_id = :id", id=space_id))
    await db.run(
        """
        INSERT INTO duplicate_threshold (space_id, threshold) VALUES (:id, :threshold)
        ON CONFLICT (user_id, space_id) DO UPDATE SET threshold = excluded.threshold
        """,
        id=space_id,
        threshold=threshold,
    )


async def fold(night: Night) -> Counts:
    """The one that is kept supersedes the other, which stays in its history."""
    tenant = night.tenant
    async with night.transaction() as db:
        rows = await db.all(_CANDIDATES, now=night.now, ids=await changed(db))
    if not rows:
        return Counts(folded=0)
    keys = await tenant.runtime.in_background(lambda: {row.id: _key(tenant, row) for row in rows})
    async with night.linking() as db:
        rows = await db.all(_CANDIDATES, now=night.now, ids=await alike(db, "thought", keys))
    folds = await tenant.runtime.in_background(lambda: list(_folds(tenant, rows)))
    async with night.transaction() as db:
        same = await _hold_unchanged(db, rows, {each for pair in folds for each in pair})
        folds = [pair for pair in folds if same.issuperset(pair)]
        await db.run_many(_RECORD, [{"run": night.run_id, "id": each, "kept": kept} for each, kept in folds])
        await set_successors(db, dict(folds))
        await inherit_uses(db, folds)
    return Counts(folded=len(folds))


async def _hold_unchanged(db: Db, read: Sequence[Row], ids: set[UUID]) -> set[UUID]:
    """Lock these thoughts, and give those that nobody has touched since they were read."""
    held = await db.all(
        "SELECT id, updated_at FROM thought WHERE id = ANY(:ids) AND superseded_by IS NULL"
        " ORDER BY id FOR NO KEY UPDATE",
        ids=list(ids),
    )
    read_at = {row.id: row.updated_at for row in read}
    return {row.id for row in held if row.updated_at == read_at[row.id]}


def _said(tenant: Tenant, row: Row) -> tuple[str, ...]:
    return gist(tenant.keys.unseal(row.text, "thought.text", row.id))


def _key(tenant: Tenant, row: Row) -> int:
    return tenant.keys.blind("fold", " ".join((str(row.space_id), *_said(tenant, row))))


def _folds(tenant: Tenant, rows: Sequence[Row]) -> Iterator[tuple[UUID, UUID]]:
    """Each duplicate, with a better memory that says the same and is found under all of its tags."""
    kept: dict[object, deque[Row]] = defaultdict(lambda: deque(maxlen=MOST_COMPARED))
    for row in rows:
        same = kept[row.space_id, row.category_key, row.status, row.forget_after, _said(tenant, row)]
        if better := next((each for each in same if set(each.tag_keys) >= set(row.tag_keys)), None):
            yield row.id, better.id
        else:
            same.append(row)
