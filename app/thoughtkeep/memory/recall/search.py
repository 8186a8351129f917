"""Recall: from a question to the thoughts that answer it."""

from collections.abc import Sequence
from uuid import UUID

from thoughtkeep.core import hooks
from thoughtkeep.core.errors import Invalid
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Scope, Tenant
from thoughtkeep.memory.recall import rerank
from thoughtkeep.memory.recall.evidence import Evidence, gather_evidence, understand
from thoughtkeep.memory.recall.excerpts import matched_passage
from thoughtkeep.memory.recall.places import locate
from thoughtkeep.memory.recall.present import with_successors
from thoughtkeep.memory.recall.ranking import Ranking, rank, with_rerank
from thoughtkeep.memory.recall.reinforce import reinforce
from thoughtkeep.memory.recall.schemas import Query, Recalled, Result
from thoughtkeep.memory.thoughts.browse import page_size
from thoughtkeep.memory.thoughts.read import load_thoughts
from thoughtkeep.memory.thoughts.schemas import Thought

__all__ = ["Query", "Recalled", "Result", "recall"]

# Past so many characters, finding the passages would hold up the event loop.
LONG_RESULTS = 20_000


async def recall(tenant: Tenant, query: Query) -> Recalled:
    """Find the thoughts that best answer a query, best first."""
    tenant.require(Scope.READ)
    _check_limits(tenant, query)
    await hooks.before(tenant.settings, "preRecall", lambda: {"user_id": tenant.id, "query": query})
    recalled = await _answer(tenant, query)
    hooks.after(
        tenant.settings,
        "postRecall",
        lambda: {"user_id": tenant.id, "query": query, "results": recalled.results},
    )
    return recalled


def _check_limits(tenant: Tenant, query: Query) -> None:
    settings = tenant.settings
    if "limit" in query.model_fields_set:
        page_size(settings, query.limit)
    if len(query.query) > settings.max_query_length:
        raise Invalid(
            f"query: the most is {settings.max_query_length:,} characters. Ask a shorter one.",
            code="query_too_long",
        )
    if len(query.tags) > settings.max_tags:
        raise Invalid(f"tags: the most is {settings.max_tags}.", code="too_many_tags")


async def _answer(tenant: Tenant, query: Query) -> Recalled:
    limit = min(query.limit, tenant.settings.max_results)
    understood = await understand(tenant, query)
    async with tenant.reading() as db:
        evidence = await gather_evidence(db, tenant, understood)
        if not evidence.pool:
            return Recalled(results=[], degraded=evidence.degraded)
        ranking = rank(evidence)
        shortlist = rerank.shortlist(ranking) if query.mode == "full" else []
        prompts = rerank.prompts(evidence.pool, shortlist) if shortlist else {}
        best = [*ranking.order[:limit], *shortlist]
        wanted = [*(place for group in with_successors(evidence, best) for place in group), *prompts.values()]
        thoughts = await _read(db, tenant, evidence, wanted)
    is_long = sum(len(thought.text) for thought in thoughts.values()) > LONG_RESULTS
    passages = await tenant.runtime.in_background_if(is_long, _passages, evidence, thoughts)
    located = await locate(tenant, evidence, thoughts)
    passages |= {place: each.in_context for place, each in located.items()}
    texts = await tenant.runtime.in_background_if(
        is_long, rerank.readings, shortlist, passages, prompts, evidence.keywords
    )
    if texts:
        ranking = await _reranked(tenant, evidence, ranking, texts)
    least = query.threshold or 0
    shown = [place for place in ranking.order if place in thoughts and ranking.scores[place] >= least][:limit]
    if query.reinforce:
        reinforce(tenant, evidence.pool, ranking, shown)
    results = [_result(query, evidence, ranking, place, thoughts[place], passages[place]) for place in shown]
    for place, result in zip(shown, results, strict=True):
        if found := located.get(place):
            result.passage, result.place = found.passage, found.place
    return Recalled(results=results, degraded=evidence.degraded)


def _passages(evidence: Evidence, thoughts: dict[int, Thought]) -> dict[int, str]:
    return {
        place: matched_passage(thought.text, evidence.pool[place].sketch, evidence.keywords)
        for place, thought in thoughts.items()
    }


async def _reranked(tenant: Tenant, evidence: Evidence, ranking: Ranking, texts: dict[int, str]) -> Ranking:
    logits = await rerank.judge(tenant, evidence.text, list(texts.values()), evidence.degraded)
    return ranking if logits is None else with_rerank(evidence, ranking, list(texts), logits)


async def _read(db: Db, tenant: Tenant, evidence: Evidence, places: Sequence[int]) -> dict[int, Thought]:
    """The thoughts at these places of the pool, but for any that were deleted a moment ago."""
    wanted: dict[UUID, int] = {evidence.pool[place].id: place for place in places}
    thoughts = await load_thoughts(db, tenant, list(wanted))
    return {wanted[each.id]: each for each in thoughts.values() if each.trashed_at is None}


def _result(
    query: Query, evidence: Evidence, ranking: Ranking, place: int, thought: Thought, passage: str
) -> Result:
    return Result(
        **vars(thought),
        score=float(ranking.scores[place]),
        passage=passage,
        layer=thought.space if thought.space_id in evidence.layer_ids else None,
        signals=ranking.explain(place) if query.explain else None,
    )
