"""The second opinion on the best candidates: an LLM's if one is set and trusted, else the cross-encoder's."""

import asyncio
import zlib
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial

import numpy as np
from pydantic import BaseModel

from thoughtkeep.core.inference.models import ENGLISH
from thoughtkeep.core.llm.gateway import LlmError, Purpose, ask
from thoughtkeep.core.llm.providers import Provider, provider_for
from thoughtkeep.core.llm.trust import Matter, is_trusted, where_ignored
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.recall.excerpts import from_best_sentence
from thoughtkeep.memory.recall.keywords import Keywords
from thoughtkeep.memory.recall.matching import Values
from thoughtkeep.memory.recall.pool import Candidate
from thoughtkeep.memory.recall.ranking import Ranking
from thoughtkeep.memory.recall.threads import Threads

FEWEST, MOST = 2, 16
# A candidate this far behind the best in relevance is all but out of the running.
OUT_OF_REACH = 4.0
PASSAGE_TOKENS = 96
PASSAGE_CHARACTERS = 600
# A longer passage is cut to those tokens, which must not be what drops its match.
READ_WHOLE = 400
PROMPT_CHARACTERS = 80
# From an LLM's first place to its last, on the scale of the cross-encoder's logits.
LLM_SPREAD = 40.0

INSTRUCTIONS = (
    "You rank a person's notes for a search. The data has a question and numbered passages. Reply with the "
    "numbers of the passages that help to answer the question, the most helpful first. Leave the others out."
)


class Order(BaseModel):
    order: list[int]


def shortlist(ranking: Ranking) -> list[int]:
    """Those whose order is in doubt. Some are always read, to tell an answer from the least bad miss."""
    in_reach = ranking.relevance > ranking.relevance.max() - OUT_OF_REACH
    return [place for rank, place in enumerate(ranking.order[:MOST]) if rank < FEWEST or in_reach[place]]


def prompts(pool: Sequence[Candidate], places: Sequence[int]) -> dict[int, int]:
    """For those of `places` that are replies, the place of the turn before."""
    threads = Threads(pool)
    return {place: before for place in places if (before := threads.prompt(place)) is not None}


def readings(
    places: Sequence[int], passages: Mapping[int, str], prompts: Mapping[int, int], keywords: Keywords
) -> dict[int, str]:
    """What the reranker reads: a reply often makes sense only after the end of the turn before it."""
    before = {place: passages.get(prompt) for place, prompt in prompts.items()}
    return {
        place: _in_context(passages[place], before.get(place), keywords)
        for place in places
        if place in passages
    }


def _in_context(passage: str, prompt: str | None, keywords: Keywords) -> str:
    if len(passage) > READ_WHOLE:
        passage = from_best_sentence(passage, keywords)
    if prompt is None:
        return passage[:PASSAGE_CHARACTERS]
    tail = prompt if len(prompt) <= PROMPT_CHARACTERS else prompt[-PROMPT_CHARACTERS:].partition(" ")[2]
    return f"{tail} {passage[:PASSAGE_CHARACTERS]}"


async def judge(tenant: Tenant, question: str, passages: Sequence[str], degraded: list[str]) -> Values | None:
    """A logit for each passage from the first judge that gives any. `degraded` is told of those that fail."""
    if provider := await provider_for(tenant, Purpose.RERANK):
        by_llm = partial(_ask_llm, tenant, provider, question, passages, degraded)
        if (logits := await _tried(by_llm, tenant.settings.llm_rerank_deadline, degraded)) is not None:
            return logits
    locally = partial(_ask_cross_encoder, tenant, question, passages)
    return await _tried(locally, tenant.settings.rerank_deadline, degraded)


async def _tried(
    asking: Callable[[float], Awaitable[Values | None]], seconds: float, degraded: list[str]
) -> Values | None:
    try:
        return await asking(seconds)
    except TimeoutError:
        degraded.append(f"The rerank passed its deadline of {seconds:g} s, so it was left out.")
    except LlmError as error:
        degraded.append(f"The LLM's rerank was left out. {error.detail}")
    return None


async def _ask_cross_encoder(
    tenant: Tenant, question: str, passages: Sequence[str], seconds: float
) -> Values | None:
    model = tenant.runtime.models.reranker()
    if model is None or tenant.language != ENGLISH:
        return None
    async with asyncio.timeout(seconds):
        logits = await asyncio.to_thread(
            model.score, question, passages, max_tokens=PASSAGE_TOKENS, timeout=seconds
        )
    return logits.astype(np.float64)


async def _ask_llm(
    tenant: Tenant,
    provider: Provider,
    question: str,
    passages: Sequence[str],
    degraded: list[str],
    seconds: float,
) -> Values | None:
    # Not best first, or a model that only counts upwards would seem to agree.
    shown = sorted(range(len(passages)), key=lambda place: zlib.crc32(passages[place].encode()))
    data = {
        "question": question,
        "passages": [{"number": n, "text": passages[place]} for n, place in enumerate(shown, 1)],
    }
    most = {"order": len(passages)}
    ranking = await ask(
        tenant, Purpose.RERANK, Order, INSTRUCTIONS, data, most=most, max_tokens=200, timeout=seconds
    )
    if ranking is None:
        return None
    chosen = [shown[number - 1] for number in dict.fromkeys(ranking.order) if 1 <= number <= len(passages)]
    lower_half = range((len(passages) + 1) // 2, len(passages))
    votes = [(place == 0, place in chosen) for place in (0, *lower_half)] if lower_half else []
    async with tenant.transaction() as db:
        if not await is_trusted(db, tenant, provider, Matter.ORDER, votes):
            degraded += await where_ignored(db, tenant, provider, Matter.ORDER)
            return None
    logits = np.zeros(len(passages))
    logits[chosen] = LLM_SPREAD / np.sqrt(np.arange(1, len(chosen) + 1))
    return logits
