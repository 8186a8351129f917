"""What a hook tells an agent unasked: the context at the start, and what bears on each prompt."""

from uuid import UUID

from pydantic import Field

from thoughtkeep.core.fields import Input, Output
from thoughtkeep.core.tenant import Scope, Tenant
from thoughtkeep.features.coding.brief import ACCOUNT_SOURCE, Candidate, is_rule_file, line_of
from thoughtkeep.features.coding.context import Budget, get_context
from thoughtkeep.features.coding.conversations import MAX_TURN
from thoughtkeep.features.coding.lessons import ASK
from thoughtkeep.features.coding.repository import find_repository, type_of
from thoughtkeep.language.words import analyse
from thoughtkeep.memory.index.gists import gists_of
from thoughtkeep.memory.index.vectors import has_index, literal
from thoughtkeep.memory.recall.bounds import find_scope
from thoughtkeep.memory.recall.meaning import best_similarity, gist_of_query, search_vectors
from thoughtkeep.memory.recall.schemas import Query
from thoughtkeep.memory.thoughts.read import load_thoughts
from thoughtkeep.memory.thoughts.schemas import Thought

MOST_MEMORIES = 3
CANDIDATES = 20
READ_CHARACTERS = 600
LEAST_WORDS = 3
# Recall's score says whether a memory answers a question, and a prompt is seldom one. A memory's bearing is
# the cosine of the two gists, and a little for each word that they share. Chosen on `evals.lessons --tuning`.
LEAST_BEARING = 0.6
WORD_BEARING = 0.05
MOST_SHARED_WORDS = 3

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
    found = await _bearing_on(tenant, repo, occasion.prompt.strip()[:READ_CHARACTERS])
    new = [each for each in found if each.id not in occasion.shown]
    text = "\n".join([_HEADING, *map(line_of, new)]) if new else ""
    return Briefing(text=text, ids=[each.id for each in new], degraded=degraded)


async def _bearing_on(tenant: Tenant, repo: str, prompt: str) -> list[Candidate]:
    gists = gists_of(tenant)
    if len(prompt.split()) < LEAST_WORDS or not gists or not (gist := await gist_of_query(tenant, prompt)):
        return []
    async with tenant.transaction() as db:
        if not (space := await find_repository(db, tenant, repo)):
            return []
        scope = await find_scope(db, tenant, Query(query=prompt, space=space.name))
        indexed = await has_index(db, gists)
        nearest = await search_vectors(db, tenant, gists, gist.vector, scope, CANDIDATES, indexed=indexed)
        rows = await db.all(
            f"""
            SELECT t.id, similarity FROM unnest(:ids::uuid[]) t (id), LATERAL ({best_similarity("gist")}) best
            WHERE similarity >= {LEAST_BEARING - MOST_SHARED_WORDS * WORD_BEARING}
            """,
            ids=nearest,
            vector=literal(gist.vector),
            model=gists.model,
        )
        cosines = {row.id: row.similarity for row in rows}
        thoughts = await load_thoughts(db, tenant, list(cosines))
    words = set(analyse(prompt, tenant.language))

    def bearing(thought: Thought) -> float:
        shared = words.intersection(analyse(thought.text[:READ_CHARACTERS], tenant.language))
        return float(cosines[thought.id]) + WORD_BEARING * min(len(shared), MOST_SHARED_WORDS)

    advice = [each for each in thoughts.values() if _is_advice(each) and bearing(each) >= LEAST_BEARING]
    return [
        Candidate(
            each.id, type_of(each.category), each.text, None if each.space_id == space.id else each.space
        )
        for each in sorted(advice, key=bearing, reverse=True)[:MOST_MEMORIES]
    ]


def _is_advice(thought: Thought) -> bool:
    return not (thought.outdated_by or thought.source == ACCOUNT_SOURCE or is_rule_file(thought.source))
