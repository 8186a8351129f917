"""Answer a question from the memory: in the LLM's words with citations, or with no LLM as excerpts."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field
from itertools import zip_longest
from uuid import UUID

from thoughtkeep.core.errors import Invalid
from thoughtkeep.core.llm.connection import Json, LlmError, Refused
from thoughtkeep.core.llm.providers import Provider, Purpose, provider_for
from thoughtkeep.core.llm.streaming import NoTools, Said, stream_turn
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.chat import conversations, prompt
from thoughtkeep.features.chat.citations import Sources
from thoughtkeep.features.chat.quote import lead_with_quote
from thoughtkeep.features.chat.schemas import Answer, ChatEvent, Exchange, Question
from thoughtkeep.features.chat.tool_calls import tool_definitions, use_tool
from thoughtkeep.features.tools.tool import Offered, tools_offered
from thoughtkeep.memory.capture.secrets import refuse_secrets
from thoughtkeep.memory.recall.schemas import Query, Recalled
from thoughtkeep.memory.recall.search import recall
from thoughtkeep.memory.recall.weights import DEFAULT_THRESHOLD

PASSAGES = 8
EXCERPTS = 5
EXCERPT_SHARE_OF_BEST = 0.5
EARLIER_EXCHANGES = 6
FOLLOW_UP_WORDS = 8
MOST_STEPS = 6
CALLS_A_STEP = 4
TOKENS_A_STEP = 1_500
# Holds even if a provider ignores the cap on tokens.
ANSWER_CHARACTERS = 40_000
TOO_MANY_CALLS = '{"error": "Not run: too many calls at once. Call it again."}'


@dataclass
class _Turn:
    """An answer in the making."""

    tenant: Tenant
    answer: Answer
    messages: list[Json]
    tools: list[Json]
    sources: Sources = field(default_factory=Sources)


async def ask_memory(tenant: Tenant, question: Question) -> AsyncGenerator[ChatEvent]:
    """Check the question, recall for it and keep it; then give the events of its answer."""
    conversations.check_access(tenant)
    if len(question.message) > (most := tenant.settings.max_query_length):
        raise Invalid(f"message: the most is {most:,} characters. Ask a shorter one.", code="query_too_long")
    await tenant.runtime.in_background_if_long(question.message, refuse_secrets, question.message)
    earlier = []
    if question.conversation_id:
        conversation = await conversations.get_conversation(tenant, question.conversation_id)
        earlier = conversation.exchanges[-EARLIER_EXCHANGES:]
    provider = await provider_for(tenant, Purpose.CHAT)
    recalled = await _recall(tenant, question, earlier if provider else [])
    exchange = await conversations.begin_exchange(tenant, question)
    return _events(tenant, provider, exchange, earlier if provider else [], recalled)


async def _recall(tenant: Tenant, question: Question, earlier: Sequence[Exchange]) -> Recalled:
    query = Query(
        query=question.message,
        space=question.space,
        all_spaces=question.space is None,
        limit=PASSAGES,
        threshold=DEFAULT_THRESHOLD,
    )
    recalled = await recall(tenant, query)
    if earlier and len(question.message.split()) <= FOLLOW_UP_WORDS:
        # "And when?" means little without the question before it.
        both = f"{earlier[-1].question} {question.message}"[-tenant.settings.max_query_length :]
        more = await recall(
            tenant, query.model_copy(update={"query": both, "mode": "fast", "reinforce": False})
        )
        mixed = {
            each.id: each for pair in zip_longest(recalled.results, more.results) for each in pair if each
        }
        recalled.results = list(mixed.values())[:PASSAGES]
    return recalled


async def _events(
    tenant: Tenant,
    provider: Provider | None,
    exchange: Exchange,
    earlier: Sequence[Exchange],
    recalled: Recalled,
) -> AsyncGenerator[ChatEvent]:
    answer = exchange.answer
    answer.degraded = recalled.degraded
    turn = _Turn(
        tenant, answer, prompt.opening(tenant, earlier), tool_definitions(tenant) if provider else []
    )
    turn.messages.append(prompt.asking(exchange.question, recalled.results, turn.sources))
    # The model reads its earlier answers too, so their sources are this one's.
    inherited = await conversations.sources_of(tenant, earlier)
    try:
        yield ChatEvent(event="start", exchange=exchange)
        try:
            if provider:
                async with aclosing(_converse(turn, provider)) as events:
                    async for event in events:
                        yield event
        except LlmError as error:
            answer.degraded.append(error.detail)
        _conclude(answer, turn.sources, recalled)
        if answer.kind == "excerpts":
            await lead_with_quote(tenant, exchange.question, answer)
    finally:
        # A reader who leaves mid-answer still finds what was said and done.
        answer.sources = answer.sources or turn.sources.cited()
        await asyncio.shield(
            conversations.finish_exchange(tenant, exchange, {*turn.sources.retrieved, *inherited})
        )
    yield ChatEvent(event="done", exchange=exchange)


async def _converse(turn: _Turn, provider: Provider) -> AsyncGenerator[ChatEvent]:
    for step in range(1, MOST_STEPS + 1):
        calls, before = [], len(turn.answer.text)
        async with aclosing(_step(turn, provider, last=step == MOST_STEPS)) as parts:
            async for part in parts:
                if isinstance(part, str):
                    yield _say(turn.answer, part)
                else:
                    calls = part.calls
                    turn.messages.append(part.message)
        if not calls:
            return
        if step == MOST_STEPS:
            raise LlmError(f"The model was stopped after {MOST_STEPS} steps. Ask for less at once.")
        if len(turn.answer.text) > before:
            yield _say(turn.answer, "\n\n")
        for place, call in enumerate(calls):
            result = TOO_MANY_CALLS
            if place < CALLS_A_STEP:
                if tool := tools_offered(Offered.CHAT).get(call.name):
                    yield ChatEvent(event="tool", text=tool.title)
                result = await use_tool(turn.tenant, call, turn.sources, turn.answer.actions)
            turn.messages.append({"role": "tool", "tool_call_id": call.id, "content": result})


async def _step(turn: _Turn, provider: Provider, *, last: bool) -> AsyncGenerator[str | Said]:
    """One reply of the model, with its false citations dropped."""
    while True:
        stream = stream_turn(turn.tenant, provider, turn.messages, [] if last else turn.tools, TOKENS_A_STEP)
        try:
            async with aclosing(stream):
                async for part in stream:
                    if isinstance(part, NoTools):
                        turn.tools = []
                        turn.answer.degraded.append(
                            "The model takes no tools, so it could not search further or change anything."
                        )
                    elif checked := turn.sources.feed(part) if isinstance(part, str) else part:
                        yield checked
            break
        except Refused as refusal:
            if not (refusal.too_long and turn.tools):
                raise
            turn.tools = []
            turn.answer.degraded.append("The model's context is too small for the tools, so it had none.")
    if rest := turn.sources.flush():
        yield rest


def _say(answer: Answer, text: str) -> ChatEvent:
    if len(answer.text) + len(text) > ANSWER_CHARACTERS:
        raise LlmError("The answer grew too long, and was cut off.")
    answer.text += text
    return ChatEvent(event="text", text=text)


def _far_behind(recalled: Recalled) -> set[UUID]:
    """What merely clears the threshold puzzles a reader when it stands beside a clear answer."""
    best = max((each.score for each in recalled.results), default=0)
    return {each.id for each in recalled.results if each.score < best * EXCERPT_SHARE_OF_BEST}


def _conclude(answer: Answer, sources: Sources, recalled: Recalled) -> None:
    answer.text = answer.text.strip()
    excerpts = [each for each in sources.retrieved.values() if each.id not in _far_behind(recalled)][
        :EXCERPTS
    ]
    if answer.text or answer.actions:
        answer.kind = "cited" if sources.cited() else "uncited"
        answer.sources = sources.cited() or excerpts
    else:
        answer.sources = excerpts
        answer.kind = "excerpts" if answer.sources else "nothing"
