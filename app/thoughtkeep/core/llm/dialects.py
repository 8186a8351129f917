"""The ways in which OpenAI-compatible providers differ, learnt from their refusals and then remembered."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from thoughtkeep.core.llm.connection import Refused
from thoughtkeep.core.llm.providers import Provider

# Reasoning counts towards the cap on a reply, so a model that reasons gets this much more.
REASONING_TOKENS = 4_096
REMEMBERED = 1_000


@dataclass(frozen=True, slots=True)
class Dialect:
    """How to put a request. The defaults are the strictest form."""

    json_mode: Literal["json_schema", "json_object"] | None = "json_schema"
    cap_field: str = "max_tokens"
    takes_temperature: bool = True
    takes_tools: bool = True
    takes_stream_options: bool = True
    reasons: bool = False

    def limits(self, max_tokens: int) -> dict[str, Any]:
        fields = {self.cap_field: max_tokens + REASONING_TOKENS * self.reasons}
        return fields | ({"temperature": 0} if self.takes_temperature else {})

    def response_format(self, schema: dict[str, Any]) -> dict[str, Any]:
        if self.json_mode == "json_schema":
            return {
                "response_format": {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}
            }
        return {"response_format": {"type": self.json_mode}} if self.json_mode else {}

    def after(self, refusal: Refused, request: dict[str, Any]) -> "Dialect":
        """A plainer dialect to try after `request` was refused. With none left, the refusal stands."""
        complaint = refusal.complaint
        if refusal.too_long:
            raise refusal
        if "max_tokens" in request and "max_completion_tokens" in complaint:
            return replace(self, cap_field="max_completion_tokens", reasons=True)
        if "temperature" in request and "temperature" in complaint:
            return replace(self, takes_temperature=False)
        if "stream_options" in request and "stream_options" in complaint:
            return replace(self, takes_stream_options=False)
        if "tools" in request and "tool" in complaint:
            return replace(self, takes_tools=False)
        if "response_format" in request:
            return replace(self, json_mode="json_object" if self.json_mode == "json_schema" else None)
        raise refusal


_known: dict[Provider, Dialect] = {}


def dialect_of(provider: Provider) -> Dialect:
    """The dialect that last worked with the provider."""
    return _known.get(provider, Dialect())


def remember_dialect(provider: Provider, dialect: Dialect) -> None:
    """Start from `dialect` next time."""
    if len(_known) >= REMEMBERED:
        _known.clear()
    _known[provider] = dialect
