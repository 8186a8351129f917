"""Fold agents' near-duplicates in a repository's space into the better one."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from uuid import UUID

import numpy as np

from thoughtkeep.core.inference.encoder import Floats
from thoughtkeep.core.store.database import Db, Row
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.index.calibration import model_cosine
from thoughtkeep.memory.index.vectors import load_vectors
from thoughtkeep.memory.sleep.duplicates import JACCARD_THRESHOLD, Wording, agree, read_wording, similar_pairs
from thoughtkeep.memory.sleep.night import AGENTS_OWN, IN_A_REPOSITORY, Counts, Night
from thoughtkeep.memory.thoughts.states import set_successors
from thoughtkeep.memory.thoughts.use import inherit_uses

COSINE_THRESHOLD = 0.92
# A text's vector is that of its opening passage, which says nothing about the end of a longer one.
LONGEST_BY_COSINE = 400
# Each vector is compared with at least so many of those next to it, which keeps the cost linear.
COSINE_REACH = 1_000

# Only enriched thoughts, since their entities reveal the names that are written in lower case.
_CANDIDATES = f"""
    SELECT id, space_id, text, category_key, status, forget_after, updated_at,
           ARRAY(SELECT entity_id FROM mention WHERE thought_id = t.id ORDER BY 1) AS entities
    FROM live_thought t
    WHERE {AGENTS_OWN} AND {IN_A_REPOSITORY} AND enriched_version = version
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


@dataclass(frozen=True, slots=True)
class _Memory:
    id: UUID
    space_id: UUID
    wording: Wording
    short: bool


async def duplicate_threshold(db: Db, space_id: UUID) -> float:
    """The word Jaccard above which two of a space's memories are near-duplicates."""
    own = await db.value("SELECT threshold FROM duplicate_threshold WHERE space_id = :id", id=space_id)
    return JACCARD_THRESHOLD if own is None else float(own)


async def set_duplicate_threshold(db: Db, space_id: UUID, threshold: float) -> None:
    """At 1, nothing in the space is folded."""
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
        rows = await db.all(_CANDIDATES, now=night.now)
        thresholds = {space: await duplicate_threshold(db, space) for space in {row.space_id for row in rows}}
    blocks = await tenant.runtime.in_background(_blocks, tenant, rows)
    if not blocks:
        return Counts(folded=0)
    async with night.transaction() as db:
        vectors = await load_vectors(
            db, tenant, [each.id for block in blocks for each in block if each.short]
        )
    cosine = await model_cosine(night.tenant, COSINE_THRESHOLD)
    folds = await tenant.runtime.in_background(lambda: list(_folds(blocks, thresholds, vectors, cosine)))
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


def _blocks(tenant: Tenant, rows: Sequence[Row]) -> list[list[_Memory]]:
    """Memories that differ in nothing but their wording, the better ones first."""
    alike = defaultdict(list)
    for row in rows:
        alike[row.space_id, row.category_key, row.status, row.forget_after, *row.entities].append(row)
    blocks = defaultdict(list)
    for key, group in alike.items():
        for row in group if len(group) > 1 else ():
            text = tenant.keys.unseal(row.text, "thought.text", row.id)
            wording = read_wording(text)
            blocks[key, wording.figures].append(
                _Memory(row.id, row.space_id, wording, len(text) <= LONGEST_BY_COSINE)
            )
    return [block for block in blocks.values() if len(block) > 1]


def _folds(
    blocks: Sequence[list[_Memory]],
    thresholds: Mapping[UUID, float],
    vectors: Mapping[UUID, Floats],
    cosine: float,
) -> Iterator[tuple[UUID, UUID]]:
    """Each duplicate, with the memory to keep in its place."""
    for block in blocks:
        threshold = thresholds[block[0].space_id]
        # Both searches look only so far, and folding brings others within their reach.
        while threshold < 1:
            pairs = {*similar_pairs([each.wording for each in block], threshold)}
            pairs.update(_close_pairs(block, vectors, cosine))
            folded: set[int] = set()
            for better, worse in sorted(pairs):
                if folded.isdisjoint((better, worse)) and agree(block[better].wording, block[worse].wording):
                    folded.add(worse)
                    yield block[worse].id, block[better].id
            if not folded:
                break
            block = [each for position, each in enumerate(block) if position not in folded]


def _close_pairs(
    block: Sequence[_Memory], vectors: Mapping[UUID, Floats], cosine: float
) -> Iterator[tuple[int, int]]:
    positions = [position for position, each in enumerate(block) if each.id in vectors]
    for start in range(0, len(positions), COSINE_REACH):
        near = positions[start : start + 2 * COSINE_REACH]
        matrix = np.stack([vectors[block[position].id] for position in near])
        for one, other in np.argwhere(np.triu(matrix[:COSINE_REACH] @ matrix.T > cosine, 1)):
            yield near[one], near[other]
