"""Turn agents' observations that share tags into an insight, or strengthen the one that covers them."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from uuid import UUID

from pydantic import BaseModel

from thoughtkeep.core.store.database import Row
from thoughtkeep.memory.capture.prepare import PreparedDraft
from thoughtkeep.memory.capture.store import CapturedThought, store
from thoughtkeep.memory.capture.write import prepare_many
from thoughtkeep.memory.graph.projection import lock_entities
from thoughtkeep.memory.sleep.changes import changed
from thoughtkeep.memory.sleep.duplicates import gist
from thoughtkeep.memory.sleep.night import Counts, Night
from thoughtkeep.memory.sleep.tag_groups import MIN_GROUP, group_by_tags
from thoughtkeep.memory.sleep.writer import EXCERPT_LENGTH, Prose, Writer, quote, writer_for
from thoughtkeep.memory.thoughts.labels import label_key
from thoughtkeep.memory.thoughts.read import load_thoughts
from thoughtkeep.memory.thoughts.rows import Arrival
from thoughtkeep.memory.thoughts.schemas import Draft, Thought
from thoughtkeep.memory.thoughts.use import add_worth

LLM_FROM = 5
QUOTED = 3
READ_BY_LLM = 12
MOST_TAGS = 5
# An insight is worth this much more than its sources are on average, and gains as much with new ones.
GAIN = 0.05

INSTRUCTIONS = """A coding agent made these related observations. State in one or two sentences the \
insight that they add up to, in their language. Keep exact names and numbers, and add nothing of your own."""

_SPACES = """
    SELECT DISTINCT space_id FROM thought
    WHERE id = ANY(:ids) AND author = 'agent' AND origin <> 'sleep'
      AND category_key IN (:observation, :insight)
      AND space_id <> ALL (ARRAY(SELECT id FROM space WHERE kind = 'pack'))
"""

_OBSERVATIONS = """
    SELECT id, space_id, tag_keys, importance, use_llm,
           ARRAY(SELECT thought_id FROM derivation WHERE source_id = t.id) AS insights
    FROM live_thought t
    WHERE author = 'agent' AND category_key = :observation AND origin <> 'sleep' AND status <> 'archived'
      AND coalesce(forget_after > :now, true)
      AND space_id = ANY(:spaces)
    ORDER BY importance DESC, seq DESC
"""


class Insight(BaseModel):
    insight: Prose


async def find_insights(night: Night) -> Counts:
    """An observation counts once: after it has fed an insight, even one that was thrown away, it is spent."""
    tenant = night.tenant
    keys = {name: label_key(tenant, "category", name) for name in ("observation", "insight")}
    async with night.transaction() as db:
        spaces = await db.column(_SPACES, ids=await changed(db), **keys)
        if not spaces:
            return Counts(created=0, strengthened=0, llm_failures=0)
        observations = await db.all(_OBSERVATIONS, spaces=spaces, now=night.now, **keys)
        insights = await db.all(
            "SELECT id, space_id FROM live_thought"
            " WHERE author = 'agent' AND category_key = :insight AND space_id = ANY(:spaces)",
            spaces=spaces,
            **keys,
        )
    standing = _by_space(insights)
    counts, writer = Counts(created=0, strengthened=0), await writer_for(night)
    for space_id, rows in _by_space(observations).items():
        groups = [[rows[each] for each in group] for group in group_by_tags([row.tag_keys for row in rows])]
        groups = [group for group in groups if not all(row.insights for row in group)]
        covers = await _covers(night, groups, [row.id for row in standing[space_id]])
        for group, cover in zip(groups, covers, strict=True):
            fresh = [row for row in group if not row.insights]
            if cover:
                await _strengthen(night, cover, fresh)
                counts["strengthened"] += 1
            elif len(fresh) >= MIN_GROUP:
                counts["created"] += night.dry_run or await _create(night, writer, fresh)
    counts["llm_failures"] = writer.failures
    return counts


def _by_space(rows: Sequence[Row]) -> Mapping[UUID, list[Row]]:
    spaces = defaultdict(list)
    for row in rows:
        spaces[row.space_id].append(row)
    return spaces


async def _covers(night: Night, groups: Sequence[list[Row]], insights: list[UUID]) -> list[UUID | None]:
    """For each group, the insight that came from some of it, or else one that says what it says."""
    if not (groups and insights):
        return [None] * len(groups)
    async with night.transaction() as db:
        read = [row.id for group in groups for row in group[:READ_BY_LLM]]
        thoughts = await load_thoughts(db, night.tenant, [*insights, *read])
    gists = await night.tenant.runtime.in_background(
        lambda: {each.id: gist(each.text) for each in thoughts.values()}
    )
    live, saying = set(insights), {gists[each]: each for each in insights if each in gists}

    def cover(group: list[Row]) -> UUID | None:
        if fed := Counter(insight for row in group for insight in row.insights if insight in live):
            return UUID(str(fed.most_common(1)[0][0]))
        return next((saying[gists[row.id]] for row in group if gists.get(row.id) in saying), None)

    return [cover(group) for group in groups]


async def _strengthen(night: Night, insight_id: UUID, sources: Sequence[Row]) -> None:
    async with night.transaction() as db:
        await add_worth(db, insight_id, GAIN, GAIN)
        await lock_entities(db)
        await db.insert_many(
            "derivation", [{"thought_id": insight_id, "source_id": row.id} for row in sources]
        )


async def _create(night: Night, writer: Writer, sources: Sequence[Row]) -> bool:
    """False if a gate refused it, its owner purged the same one before, or what it quotes has changed."""
    tenant = night.tenant
    async with night.transaction() as db:
        best = list((await load_thoughts(db, tenant, [row.id for row in sources[:READ_BY_LLM]])).values())
    if not best:
        return False
    use_llm = all(row.use_llm for row in sources)
    reply = None
    if use_llm and len(sources) >= LLM_FROM:
        excerpts = [each.text[:EXCERPT_LENGTH] for each in best]
        reply = await writer.ask(Insight, INSTRUCTIONS, {"observations": excerpts})
    quoted = best if reply else best[:QUOTED]
    text = reply.insight if reply else "\n".join(quote((each.text for each in quoted), (), QUOTED))
    (prepared,) = await prepare_many(tenant, [_draft(night, text, quoted, sources)])
    if not isinstance(prepared, PreparedDraft):
        return False
    versions = {each.id: each.version for each in quoted}
    async with night.transaction() as db:
        # The lock lasts until the links are in, by which a later trashing or purge finds the insight.
        held = await db.all(
            "SELECT id, version FROM thought WHERE id = ANY(:ids) AND trashed_at IS NULL"
            " ORDER BY id FOR SHARE",
            ids=list(versions),
        )
        if {row.id: row.version for row in held} != versions:
            return False
        await lock_entities(db)
        (outcome,) = await store(db, tenant, [prepared], Arrival("sleep", use_llm=use_llm))
        if not (isinstance(outcome, CapturedThought) and outcome.created):
            return False
        await db.insert_many(
            "derivation",
            [
                {"thought_id": prepared.id, "source_id": row.id, "quoted_version": versions.get(row.id)}
                for row in sources
            ],
        )
    return True


def _draft(night: Night, text: str, quoted: Sequence[Thought], sources: Sequence[Row]) -> Draft:
    tags = Counter(tag for each in quoted for tag in sorted(each.tags))
    digest = night.tenant.keys.digest("insight", " ".join(sorted(str(row.id) for row in sources)))
    return Draft(
        text=text,
        space=quoted[0].space,
        forget_after=min(filter(None, (each.forget_after for each in quoted)), default=None),
        category="insight",
        author="agent",
        captured_at=night.now,
        tags=[tag for tag, _ in tags.most_common(MOST_TAGS)],
        importance=min(1, sum(row.importance for row in sources) / len(sources) + GAIN),
        client_id=f"insight-{digest.hex()}",
    )
