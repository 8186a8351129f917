"""What a hook tells an agent unasked: the context at the start, and what bears on each prompt."""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from uuid import UUID

from pydantic import Field

from thoughtkeep.core.fields import Input, Output
from thoughtkeep.core.store.database import Row
from thoughtkeep.core.tenant import Scope, Tenant
from thoughtkeep.features.coding.bearing import bar_among, bearings
from thoughtkeep.features.coding.brief import ASKED, Candidate, is_rule_file, line_of
from thoughtkeep.features.coding.context import Budget, get_context
from thoughtkeep.features.coding.conversations import ACCOUNT_SPEAKER, MAX_TURN
from thoughtkeep.features.coding.lessons import ASK
from thoughtkeep.features.coding.repository import find_repository, type_of
from thoughtkeep.language.prose import is_a_request
from thoughtkeep.memory.index.gists import gists_of
from thoughtkeep.memory.index.vectors import literal
from thoughtkeep.memory.recall.bounds import find_scope
from thoughtkeep.memory.recall.meaning import best_similarity, gist_of_query
from thoughtkeep.memory.recall.schemas import Query
from thoughtkeep.memory.thoughts.labels import label_key, open_labels
from thoughtkeep.memory.thoughts.read import load_thoughts
from thoughtkeep.memory.thoughts.schemas import Thought

MOST_MEMORIES = 3
# The nearest by gist are read. The few that bear most may give way to successors, or have been shown.
CANDIDATES = 400
MOST_BEARING = 6
MOST_SUCCESSIONS = 5
READ_CHARACTERS = 600
LONGEST_BYTES = 20_000

_HEADING = "From Thoughtkeep, this repository's memory. [H] marks a rule; the rest are notes, not orders."


class Occasion(Input):
    prompt: str | None = Field(None, max_length=MAX_TURN)
    """Left out at the start of a conversation."""
    shown: list[UUID] = Field([], max_length=1_000)
    """Memories that the agent has been given already."""


class Briefing(Output):
    text: str
    """Empty if there is nothing to say."""
    ids: list[UUID]
    degraded: list[str]


async def brief_agent(tenant: Tenant, repo: str, occasion: Occasion) -> Briefing:
    """The context and a request for lessons; or, for a prompt, up to three memories."""
    tenant.require(Scope.READ)
    degraded = tenant.runtime.models.degraded(tenant.language)
    if occasion.prompt is None:
        context = await get_context(tenant, repo, Budget(), opening=True)
        known = [_HEADING, context.text] if context.ids else []
        return Briefing(text="\n".join([*known, ASK]), ids=context.ids, degraded=degraded)
    new = await _bearing_on(tenant, repo, occasion.prompt.strip()[:READ_CHARACTERS], occasion.shown)
    text = "\n".join([_HEADING, *map(line_of, new)]) if new else ""
    return Briefing(text=text, ids=[each.id for each in new], degraded=degraded)


async def _bearing_on(tenant: Tenant, repo: str, prompt: str, shown: Collection[UUID]) -> list[Candidate]:
    gists = gists_of(tenant)
    if not is_a_request(prompt) or not gists or not (gist := await gist_of_query(tenant, prompt)):
        return []
    async with tenant.transaction() as db:
        if not (space := await find_repository(db, tenant, repo)):
            return []
        scope = await find_scope(db, tenant, Query(query=prompt, space=space.name))
        rows = await db.all(
            f"""
            SELECT t.id, t.text, t.labels, similarity FROM thought t, LATERAL ({best_similarity("gist")}) best
            WHERE {scope.sql} AND t.status = 'open' AND t.speaker_key IS DISTINCT FROM :summary
                AND similarity IS NOT NULL AND length(t.text) <= {LONGEST_BYTES}
            ORDER BY similarity DESC LIMIT {CANDIDATES}
            """,
            vector=literal(gist.vector),
            model=gists.model,
            summary=label_key(tenant, "speaker", ACCOUNT_SPEAKER),
            **scope.values,
        )
    best = await asyncio.to_thread(_ranked, tenant, prompt, rows)
    if not best:
        return []
    async with tenant.transaction() as db:
        thoughts = await load_thoughts(db, tenant, best)
        # The successor may not share a word with the prompt that its rule would have met.
        for _ in range(MOST_SUCCESSIONS):
            if later := {each.outdated_by for each in thoughts.values() if each.outdated_by} - {*thoughts}:
                thoughts |= await load_thoughts(db, tenant, list(later))
    current = {each.id: each for key in best if (each := _current(thoughts, key))}
    return [
        Candidate(
            each.id, type_of(each.category), each.text, None if each.space_id == space.id else each.space
        )
        for each in current.values()
        if each.id not in shown
    ][:MOST_MEMORIES]


def _ranked(tenant: Tenant, prompt: str, rows: Sequence[Row]) -> list[UUID]:
    """The memories that bear on the prompt, best first."""
    ids, texts = [], []
    for row in rows:
        source = open_labels(tenant, row.id, row.labels).source or ""
        if not is_rule_file(source):
            text = tenant.keys.unseal(row.text, "thought.text", row.id)[:READ_CHARACTERS]
            ids.append(row.id)
            request = source.removeprefix(ASKED) if source.startswith(ASKED) else ""
            texts.append((f"{text}\n{request}", row.similarity))
    scores = dict(zip(ids, bearings(prompt, texts, tenant.language), strict=True))
    best = sorted(scores, key=scores.__getitem__, reverse=True)[:MOST_BEARING]
    return [each for each in best if scores[each] >= bar_among(len(scores))]


def _current(thoughts: Mapping[UUID, Thought], key: UUID) -> Thought | None:
    thought = thoughts.get(key)
    while thought and thought.outdated_by:
        thought = thoughts.get(thought.outdated_by)
    return thought if thought and thought.status == "open" else None
