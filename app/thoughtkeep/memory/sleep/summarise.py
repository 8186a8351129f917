"""Give each community a label and a summary. Only one that changed costs a model call."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from uuid import UUID

from pydantic import BaseModel

from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.enrich.one_liner import clipped
from thoughtkeep.memory.graph.entities import load_labels
from thoughtkeep.memory.graph.mentions import alias_key
from thoughtkeep.memory.graph.names.found import name_key
from thoughtkeep.memory.sleep.amend import load_outlines
from thoughtkeep.memory.sleep.cluster import revise_spaces
from thoughtkeep.memory.sleep.night import Counts, Night
from thoughtkeep.memory.sleep.outline import Outline
from thoughtkeep.memory.sleep.writer import EXCERPT_LENGTH, Prose, Writer, quote, writer_for
from thoughtkeep.memory.thoughts.read import load_thoughts

NAMES_IN_A_LABEL = 3
LINES_IN_A_SUMMARY = 3
# Written together, so that a killed run loses little of what an LLM was paid for.
BATCH = 16

INSTRUCTIONS = """These are the main names and thoughts of one topic in a person's memory. Give the topic a \
label of two to five words, and sum it up in at most three sentences, in the language of the thoughts. \
State only what the thoughts say."""

# For each entity, a thought that calls it by its label: while that one stands, the label reveals nothing.
_WITNESSES = """
    SELECT wanted.id, (
      SELECT m.thought_id FROM mention m
      WHERE m.entity_id = wanted.id AND EXISTS (SELECT FROM live_thought WHERE id = m.thought_id OFFSET 0)
        AND m.alias_key = wanted.key LIMIT 1) AS witness
    FROM unnest(:ids::uuid[], :keys::bigint[]) wanted (id, key)
"""

_QUOTED = "SELECT community_id FROM community_summary WHERE written_by = 'local'"


class Summary(BaseModel):
    label: Prose
    summary: Prose


@dataclass(frozen=True)
class _Brief:
    """What a community's summary is written from."""

    community_id: UUID
    names: dict[UUID, str]
    quotes: list[UUID]
    digest: bytes
    use_llm: bool


async def summarise(night: Night) -> Counts:
    """A summary that the LLM failed to write is made of quotations, and is asked for again next time."""
    writer = await writer_for(night)
    revisions = (await revise_spaces(night)).spaces
    outlines = {each.id: each for revision in revisions for each in revision.grouping.outlines}
    async with night.transaction() as db:
        owed = await db.column(_QUOTED) if writer.ready else []
        # A dry run has stored none of its outlines.
        outlines = await load_outlines(db, {*outlines, *owed}) | (outlines if night.dry_run else {})
        rows = await db.all(
            "SELECT id, written_by, digest FROM live_community WHERE id = ANY(:ids)", ids=list(outlines)
        )
    standing = {row.id: row for row in rows}
    changed, plain = [], []
    for brief in await _briefs(night, outlines.values()):
        old = standing.get(brief.community_id)
        if old is None or old.digest != brief.digest:
            changed.append(brief)
        elif old.written_by == "local" and brief.use_llm and writer.ready:
            plain.append(brief)
    if night.dry_run:
        return Counts(written=len(changed) + len(plain), llm_failures=0)

    # A domain with a single leaf has that leaf's brief.
    replies: dict[bytes, Summary | None] = {}
    written = 0
    for briefs, is_needed in ((changed, True), (plain, False)):
        for start in range(0, len(briefs), BATCH):
            written += await _write(
                night, writer, briefs[start : start + BATCH], replies, is_needed=is_needed
            )
    return Counts(written=written, llm_failures=writer.failures)


async def _briefs(night: Night, outlines: Collection[Outline]) -> list[_Brief]:
    if not outlines:
        return []
    async with night.transaction() as db:
        labels = await load_labels(db, night.tenant, [name for each in outlines for name in each.names])
        rows = await db.all(
            "SELECT id, version, use_llm FROM live_thought WHERE id = ANY(:ids)",
            ids=list({thought for each in outlines for thought in each.quotes}),
        )
    live, briefs = {row.id: row for row in rows}, []
    for outline in outlines:
        names = {name: labels[name] for name in outline.names if name in labels}
        quotes = [live[each] for each in outline.quotes if each in live]
        versions = [f"{each.id}/{each.version}" for each in quotes]
        digest = night.tenant.keys.digest("summary", "\n".join((*names.values(), *versions)))
        use_llm = all(each.use_llm for each in quotes)
        if names and quotes:
            briefs.append(_Brief(outline.id, names, [each.id for each in quotes], digest, use_llm))
    return briefs


async def _write(
    night: Night,
    writer: Writer,
    briefs: Sequence[_Brief],
    replies: dict[bytes, Summary | None],
    *,
    is_needed: bool,
) -> int:
    tenant = night.tenant
    async with night.transaction() as db:
        witnesses = await _witnesses(db, tenant, briefs)
        quotes = [each for brief in briefs for each in brief.quotes]
        thoughts = await load_thoughts(db, tenant, [*quotes, *filter(None, witnesses.values())])
        # A name with no witness is either the user's own, or has just been purged.
        unseen = await load_labels(db, tenant, [each for each, witness in witnesses.items() if not witness])
    versions = {each.id: each.version for each in thoughts.values()}
    summaries, sources = [], []
    for brief in briefs:
        names = [name for each, name in brief.names.items() if witnesses[each] or unseen.get(each) == name]
        texts = [thoughts[each].text for each in brief.quotes if each in thoughts]
        if brief.use_llm and brief.digest not in replies:
            excerpts = [text[:EXCERPT_LENGTH] for text in texts]
            replies[brief.digest] = await writer.ask(
                Summary, INSTRUCTIONS, {"names": names, "thoughts": excerpts}
            )
        reply = replies.get(brief.digest)
        if not (reply or is_needed):
            continue
        label = reply.label if reply else ", ".join(names[:NAMES_IN_A_LABEL])
        summary = reply.summary if reply else "\n".join(quote(texts, names, LINES_IN_A_SUMMARY))
        summaries.append(
            {
                "community_id": brief.community_id,
                "label": tenant.keys.seal(clipped(label), "community_summary.label", brief.community_id),
                "summary": tenant.keys.seal(summary, "community_summary.summary", brief.community_id),
                "written_by": "llm" if reply else "local",
                "digest": brief.digest,
            }
        )
        drawn_on = {*brief.quotes, *filter(None, map(witnesses.get, brief.names))}
        sources += [
            {"community_id": brief.community_id, "thought_id": each, "version": versions.get(each, 0)}
            for each in drawn_on
        ]
    # If a source was purged meanwhile, its foreign key refuses all this, and the step begins again.
    async with night.linking() as db:
        await db.run_many("DELETE FROM community_summary WHERE community_id = :community_id", summaries)
        await db.insert_many("community_summary", summaries)
        await db.insert_many("summary_source", sources)
    return len(summaries)


async def _witnesses(db: Db, tenant: Tenant, briefs: Sequence[_Brief]) -> dict[UUID, UUID | None]:
    labels = {entity: label for brief in briefs for entity, label in brief.names.items()}
    keys = [alias_key(tenant, name_key(label)) for label in labels.values()]
    return {row.id: row.witness for row in await db.all(_WITNESSES, ids=list(labels), keys=keys)}
