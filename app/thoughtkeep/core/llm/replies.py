"""Reads what providers send: the envelope, reasoning traces, and JSON wrapped in prose."""

import json
import re
from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from thoughtkeep.core.llm.connection import LlmError, Recurring, reported_error, well_formed

Reply = TypeVar("Reply", bound=BaseModel)
Count = Annotated[int, Field(ge=0, le=10**9)]

# How each family of models opens its reasoning, and how it closes it.
_TRACES = {
    "<think>": "</think>",
    "<thinking>": "</thinking>",
    "<|channel>": "<channel|>",
    "<|channel|>": "final<|message|>",
}
_TRACE_END = re.compile("|".join(map(re.escape, _TRACES.values())))
_LONGEST_END = max(map(len, _TRACES.values()))


class _Part(BaseModel):
    model_config = ConfigDict(hide_input_in_errors=True)


class Usage(_Part):
    prompt_tokens: Count | None = None
    completion_tokens: Count | None = None
    total_tokens: Count | None = None
    completion_tokens_details: dict[str, Any] | None = None
    cost: Annotated[float, Field(ge=0, le=1e6)] | None = None  # OpenRouter says what it charged.


class Envelope(_Part):
    """What every reply has."""

    usage: Usage | None = None
    system_fingerprint: str | None = None

    @classmethod
    def read(cls, body: Any) -> Self:
        if isinstance(body, dict) and body.get("error"):
            raise reported_error()
        return cls.model_validate_json(well_formed(body))


class _Open(_Part):
    """Keeps the fields that it does not know."""

    model_config = ConfigDict(extra="allow")


class Function(_Open):
    name: str | None = None
    arguments: str | dict[str, Any] | None = None


class CallPart(_Open):
    index: int | None = None
    id: str | None = None
    function: Function | None = None


class Message(_Open):
    content: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None
    tool_calls: list[CallPart] | None = None


class Choice(_Part):
    message: Message = Message()
    delta: Message = Message()
    finish_reason: str | None = None


class Completion(Envelope):
    """A whole reply, or one chunk of a streamed one."""

    choices: list[Choice] | None = None

    @property
    def choice(self) -> Choice:
        return self.choices[0] if self.choices else Choice()

    @property
    def reasoned(self) -> bool:
        """Whether the model spent tokens on reasoning."""
        usage = self.usage or Usage()
        counted = (usage.completion_tokens_details or {}).get("reasoning_tokens")
        # Gemini counts them only in the total.
        hidden = (usage.total_tokens or 0) > (usage.prompt_tokens or 0) + (usage.completion_tokens or 0)
        shown = any(
            each.reasoning or each.reasoning_content or (each.content or "").lstrip().startswith((*_TRACES,))
            for each in (self.choice.message, self.choice.delta)
        )
        return bool(counted or hidden or shown)


def check_ending(ending: str | None, *, empty: bool) -> None:
    """Raise unless the model finished an answer."""
    if ending == "error":
        raise reported_error()
    if ending == "length" and empty:
        cause = "The model spent all its tokens on reasoning. Choose one that reasons less."
    elif ending == "length":
        cause = "The model's reply reached its limit of tokens, and was cut off."
    elif ending == "content_filter":
        cause = "The provider's content filter stopped the reply."
    elif empty:
        raise LlmError(
            "The model's reply was empty. Ask again, or choose another model.", code="llm_bad_reply"
        )
    else:
        return
    raise Recurring(cause, code="llm_bad_reply")


def parse_reply(text: str, schema: type[Reply]) -> Reply:
    """The JSON object in a model's text, after any reasoning and inside any fence, validated."""
    # Some templates open the trace in the prompt, so its end counts even with no beginning.
    if not text.lstrip().startswith(("{", "```")) and (end := _TRACE_END.search(text)):
        text = text[end.end() :]
    try:
        value, _ = json.JSONDecoder(strict=False).raw_decode(text, text.index("{"))
        return schema.model_validate_json(well_formed(value))
    except (ValueError, RecursionError):
        raise LlmError(
            "The model's reply was not the JSON that was asked for. A larger model may do better.",
            code="llm_bad_reply",
        ) from None


class TraceFilter:
    """Takes the reasoning off the front of a streamed reply, however its pieces are cut."""

    def __init__(self) -> None:
        self._held = ""
        self._awaited: str | None = None
        self._answering = False

    def feed(self, piece: str) -> str:
        """The part of `piece` that belongs to the answer."""
        if self._answering:
            return piece
        self._held += piece
        if self._awaited:
            _, found, rest = self._held.partition(self._awaited)
            if not found:
                self._held = self._held[-_LONGEST_END:]
                return ""
            self._held, self._awaited = rest, None
        self._held = self._held.lstrip()
        for opening, ending in _TRACES.items():
            if self._held.startswith(opening):
                self._awaited = ending
                return self.feed("")
        self._answering = not any(opening.startswith(self._held) for opening in _TRACES)
        return self._held if self._answering else ""
