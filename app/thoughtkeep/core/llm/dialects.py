"""How OpenAI-compatible providers differ, and putting a request in the form that one of them takes.

A provider is known by its refusals, not by its address, since a proxy or a router may stand before it.
"""

import re
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import httpx2

from thoughtkeep.core.llm.connection import NO_TOOLS, Json, Refused, post
from thoughtkeep.core.llm.providers import Provider

# Reasoning counts towards the cap on a reply, so a model that reasons gets this much more.
REASONING_TOKENS = 4_096
REMEMBERED = 1_000

_ASSISTANTS_FIELDS = ("role", "content", "name", "tool_calls")
_BOUNDS = re.compile(r"(exclusiveM|m)(in|ax)(imum|Length|Items)|multipleOf|pattern|default")


def _without(name: str, request: Json) -> Json:
    return {key: value for key, value in request.items() if key != name}


def _room_to_reason(request: Json) -> Json:
    return request | {"max_tokens": request["max_tokens"] + REASONING_TOKENS}


def _newer_cap(request: Json) -> Json:
    cap = {"max_completion_tokens": request["max_tokens"]} if "max_tokens" in request else {}
    return cap | _without("max_tokens", request)


def _tools_without_reasoning(request: Json) -> Json:
    return {"reasoning_effort": "none"} | request if "tools" in request else request


def _each_assistant(change: Callable[[Json], Json], request: Json) -> Json:
    messages = [change(each) if each["role"] == "assistant" else each for each in request["messages"]]
    return request | {"messages": messages}


def _with_reasoning(message: Json) -> Json:
    return message | {"reasoning_content": message.get("reasoning_content") or " "}


def _standard(message: Json) -> Json:
    return {name: value for name, value in message.items() if name in _ASSISTANTS_FIELDS}


def _each_schema(change: Callable[[Json], Json], request: Json, **more: Any) -> Json:
    if not (wanted := request.get("response_format", {}).get("json_schema")):
        return request
    changed = wanted | more | {"schema": _throughout(change, wanted["schema"])}
    return request | {"response_format": {"type": "json_schema", "json_schema": changed}}


def _throughout(change: Callable[[Json], Json], schema: Any) -> Any:
    if isinstance(schema, list):
        return [_throughout(change, each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    return {
        key: {name: _throughout(change, each) for name, each in value.items()}
        if key in ("properties", "$defs")
        else _throughout(change, value)
        for key, value in change(schema).items()
    }


def _unbounded(schema: Json) -> Json:
    return {key: value for key, value in schema.items() if not _BOUNDS.fullmatch(key)}


def _closed(schema: Json) -> Json:
    """With every property required, no other allowed, and no bounds."""
    if "properties" not in schema:
        return _unbounded(schema)
    return _unbounded(schema) | {"additionalProperties": False, "required": list(schema["properties"])}


def _json_mode(request: Json) -> Json:
    return request | {"response_format": {"type": "json_object"}} if "response_format" in request else request


@dataclass(frozen=True, eq=False)
class Difference:
    """One way in which some providers depart from the rest."""

    complaint: str | None
    """A pattern in their refusal, in lower case. None if they do not refuse, and the reply shows it."""
    adapt: Callable[[Json], Json]
    ours_only: bool = False
    """It changes what the answer can be, so it is not done to a request that is only passed on."""


REASONS = Difference(None, _room_to_reason, ours_only=True)
# In the order in which they are tried and applied.
DIFFERENCES = (
    REASONS,
    # OpenAI's reasoning models.
    Difference("max_completion_tokens", _newer_cap),
    Difference("temperature", partial(_without, "temperature")),
    # GPT-5.6 takes tools only with its reasoning off.
    Difference("reasoning_effort", _tools_without_reasoning),
    # DeepSeek wants its reasoning back with every turn, and that of earlier exchanges is not kept.
    Difference(r"missing .?reasoning_content|must be passed back", partial(_each_assistant, _with_reasoning)),
    # Servers that refuse any field which they do not know, be it one that they sent.
    Difference("stream_options", partial(_without, "stream_options")),
    Difference(r"messages.{0,200}(is unsupported|not permitted)", partial(_each_assistant, _standard)),
    # A model with no tools, at Ollama, OpenRouter, llama.cpp or vLLM. The chat says so.
    Difference(NO_TOOLS.pattern, partial(_without, "tools"), ours_only=True),
    # Anthropic takes a schema only if it is strict.
    Difference(r"\bstrict\b", partial(_each_schema, _closed, strict=True), ours_only=True),
    # Bounds make a large grammar, which Gemini and llama.cpp may refuse, each in its own words.
    Difference("", partial(_each_schema, _unbounded), ours_only=True),
    # The schema is in the prompt too, so any other refusal is worth a try without it.
    Difference("", _json_mode, ours_only=True),
    Difference("", partial(_without, "response_format"), ours_only=True),
)

Dialect = frozenset[Difference]

_known: dict[Provider, Dialect] = {}


def make_room(provider: Provider, wanted: Json, request: Json) -> bool:
    """Remember that the model reasons, and say whether `request` lacked the room for that."""
    _learn(provider, Dialect({REASONS}))
    return bool(wanted["max_tokens"] == request.get("max_tokens", request.get("max_completion_tokens")))


def _learn(provider: Provider, dialect: Dialect) -> None:
    before = _known.get(provider, Dialect())
    if len(_known) >= REMEMBERED:
        _known.clear()
    _known[provider] = before | dialect


@asynccontextmanager
async def post_chat(
    provider: Provider, wanted: Json, seconds: float, deadline: float | None = None, *, ours: bool = True
) -> AsyncIterator[tuple[httpx2.Response, Json]]:
    """The reply to a chat completion, not yet read, and the request in the form that was taken.

    Nothing is learnt from a request that is not `ours`: its sender may be at fault, and others share
    the provider.
    """
    usable = [each for each in DIFFERENCES if ours or not each.ours_only]
    dialect = _known.get(provider, Dialect()).intersection(usable)
    async with AsyncExitStack() as stack:
        while True:
            request = _put(wanted, dialect)
            try:
                reply = post(provider, "chat/completions", request, seconds, deadline)
                response = await stack.enter_async_context(reply)
                break
            except Refused as refusal:
                named = (each for each in usable if _names(refusal, each))
                found = next((each for each in named if _put(wanted, dialect | {each}) != request), None)
                if found is None:
                    raise
                dialect |= {found}
        if ours:
            _learn(provider, dialect)
        yield response, request


def _names(refusal: Refused, difference: Difference) -> bool:
    if refusal.too_long or difference.complaint is None:
        return False
    return bool(re.search(difference.complaint, refusal.complaint))


def _put(request: Json, dialect: Dialect) -> Json:
    for difference in DIFFERENCES:
        if difference in dialect:
            request = difference.adapt(request)
    return request
