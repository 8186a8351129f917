"""How healthy a repository's memory is: eight checks, each with what to do about it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Literal
from uuid import UUID

from thoughtkeep.core.fields import Output, fold
from thoughtkeep.core.store.database import Row
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.coding.brief import one_liner
from thoughtkeep.features.coding.repository import get_repository, type_of
from thoughtkeep.memory.sleep.duplicates import Wording, read_wording, similar_pairs
from thoughtkeep.memory.thoughts.labels import open_labels

CheckName = Literal[
    "stale",
    "fizzles",
    "conflicts",
    "unconsolidated",
    "tag_concentration",
    "type_imbalance",
    "low_confidence",
    "missing_entities",
]

STALE_AFTER = timedelta(days=30)
CONSOLIDATED_BY = timedelta(days=14)
MANY_FIZZLES = 3
CONFLICT_OVERLAP = 0.6
LOW_CONFIDENCE = 0.4
CROWDED_TAG = 0.6
CROWDED_TYPE = 0.8
FEWEST_FOR_SHARES = 10
EXAMPLES = 5

# What each check can take off the score, when it finds fault with every memory, and its remedy.
CHECKS: dict[CheckName, tuple[float, str]] = {
    "stale": (0.15, "Forget those that no longer hold. They have not been used for 30 days."),
    "fizzles": (0.20, "Supersede or forget them. Agents keep reporting that they did not help."),
    "conflicts": (
        0.20,
        "Keep the true one of each pair. They differ in a number, a name in code or a negation.",
    ),
    "unconsolidated": (0.10, "Run consolidation, or store what these old observations taught as an insight."),
    "tag_concentration": (0.05, "Use more specific tags. One that is on most memories narrows nothing."),
    "type_imbalance": (
        0.10,
        "Store the other types too. The context is made of insights, procedures and heuristics.",
    ),
    "low_confidence": (0.15, "Check them: confirm with feedback those that hold, and forget the rest."),
    "missing_entities": (0.05, "Name the file, symbol or tool that each is about, so that it can be linked."),
}


class Example(Output):
    id: UUID
    text: str


class Check(Output):
    name: CheckName
    affected: int
    suggestion: str | None
    examples: list[Example]


class Quality(Output):
    score: float
    """From 0 to 1."""
    memories: int
    checks: list[Check]


@dataclass(frozen=True, eq=False)
class _Memory:
    row: Row
    text: str
    type: str
    tags: frozenset[str]


async def assess_quality(tenant: Tenant, repo: str) -> Quality:
    """Check a repository's own live memories."""
    async with tenant.transaction() as db:
        rows = await db.all(
            """
            SELECT t.id, t.text, t.labels, t.origin, t.confidence, t.captured_at,
                   greatest(u.last_used_at, t.captured_at) AS used_at,
                   coalesce(u.echoes, 0) AS echoes, coalesce(u.fizzles, 0) AS fizzles,
                   EXISTS (SELECT FROM derivation WHERE source_id = t.id OFFSET 0) AS consolidated,
                   t.enriched_version >= t.version
                       AND NOT EXISTS (SELECT FROM mention WHERE thought_id = t.id OFFSET 0) AS names_nothing
            FROM live_thought t LEFT JOIN thought_use u ON u.thought_id = t.id
            WHERE t.space_id = :id ORDER BY t.seq
            """,
            id=(await get_repository(db, tenant, repo)).id,
        )
    return await tenant.runtime.in_background(_assess, tenant, rows)


def _assess(tenant: Tenant, rows: Sequence[Row]) -> Quality:
    memories = []
    for row in rows:
        labels = open_labels(tenant, row.id, row.labels)
        text = tenant.keys.unseal(row.text, "thought.text", row.id)
        memories.append(_Memory(row, text, type_of(labels.category), frozenset(map(fold, labels.tags))))
    found = _faults(memories, datetime.now(UTC))
    loss = sum(CHECKS[name][0] * len(faulty) / len(memories) for name, faulty in found.items() if faulty)
    checks = [
        Check(
            name=name,
            affected=len(faulty),
            suggestion=CHECKS[name][1] if faulty else None,
            examples=[Example(id=each.row.id, text=one_liner(each.text)) for each in faulty[:EXAMPLES]],
        )
        for name, faulty in found.items()
    ]
    return Quality(score=round(1 - loss, 3), memories=len(memories), checks=checks)


def _faults(memories: list[_Memory], now: datetime) -> dict[CheckName, list[_Memory]]:
    # Intake follows its files, so its memories cannot go stale.
    written = [each for each in memories if each.row.origin != "intake"]
    tag = _crowded(Counter(tag for each in memories for tag in each.tags), len(memories), CROWDED_TAG)
    type_ = _crowded(Counter(each.type for each in memories), len(memories), CROWDED_TYPE)
    return {
        "stale": [each for each in written if now - each.row.used_at > STALE_AFTER],
        "fizzles": [each for each in memories if each.row.fizzles >= max(MANY_FIZZLES, each.row.echoes + 1)],
        "conflicts": _conflicting(written),
        "unconsolidated": [
            each
            for each in written
            if each.type == "observation"
            and not each.row.consolidated
            and now - each.row.captured_at > CONSOLIDATED_BY
        ],
        "tag_concentration": [each for each in memories if tag in each.tags],
        "type_imbalance": [each for each in memories if each.type == type_],
        "low_confidence": [each for each in memories if each.row.confidence < LOW_CONFIDENCE],
        "missing_entities": [each for each in memories if each.row.names_nothing],
    }


def _crowded(counts: Counter[str], total: int, share: float) -> str | None:
    if total < FEWEST_FOR_SHARES:
        return None
    return next((name for name, count in counts.most_common(1) if count > share * total), None)


def _conflicting(memories: list[_Memory]) -> list[_Memory]:
    """Pairs that share most of their words and not their figures, or all of them in another order."""
    wordings = [read_wording(each.text) for each in memories]
    pairs = similar_pairs([replace(wording, figures=()) for wording in wordings], CONFLICT_OVERLAP)
    positions = [
        position for pair in pairs if _differ(wordings[pair[0]], wordings[pair[1]]) for position in pair
    ]
    return [memories[position] for position in dict.fromkeys(positions)]


def _differ(one: Wording, other: Wording) -> bool:
    reordered = one.vocabulary == other.vocabulary and one.words != other.words
    return reordered or set(one.figures) != set(other.figures)
