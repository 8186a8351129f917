"""Put thoughts into fewer words: by quoting them, or through the LLM if there is one."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel

from thoughtkeep.core.llm.gateway import LlmError, Purpose, ask, available
from thoughtkeep.language.sentences import split_sentences
from thoughtkeep.memory.enrich.one_liner import WIDTH, clipped
from thoughtkeep.memory.sleep.night import Night
from thoughtkeep.memory.sleep.scrub import without_reasoning

Reply = TypeVar("Reply", bound=BaseModel)

# How much of each thought is read, and sent to an LLM.
EXCERPT_LENGTH = 1_000
LONGEST_REPLY = 1_200
# After so many failures in a row a run stops asking, or a dead provider would hold it up for hours.
PATIENCE = 3


def _answer(text: str) -> str:
    if answer := without_reasoning(text)[:LONGEST_REPLY]:
        return answer
    raise ValueError("nothing but reasoning")


Prose = Annotated[str, AfterValidator(_answer)]
"""A field of an LLM's reply."""


class Writer:
    """The LLM, for one step of one run."""

    def __init__(self, night: Night, *, ready: bool) -> None:
        self.ready = ready
        self.failures = 0
        self._tenant = night.tenant
        self._failures_in_a_row = 0

    async def ask(self, schema: type[Reply], instructions: str, data: dict[str, Any]) -> Reply | None:
        """None if there is no LLM or it failed. The gateway shows a failure in the account's status."""
        if not self.ready:
            return None
        try:
            reply = await ask(self._tenant, Purpose.SUMMARIES, schema, instructions, data, max_tokens=400)
        except LlmError:
            self.failures += 1
            self._failures_in_a_row += 1
            self.ready = self._failures_in_a_row < PATIENCE
            return None
        self._failures_in_a_row = 0
        return reply


async def writer_for(night: Night) -> Writer:
    return Writer(night, ready=await available(night.tenant, Purpose.SUMMARIES))


def quote(texts: Iterable[str], names: Sequence[str], count: int) -> list[str]:
    """From the first `count` texts that differ, all if it fits, else the sentence richest in names."""
    folded = [name.casefold() for name in names]
    lines = []
    for text in texts:
        excerpt = text.strip()[:EXCERPT_LENGTH]
        sentences = [excerpt] if len(excerpt) <= WIDTH else [each.text for each in split_sentences(excerpt)]
        lines.append(
            clipped(max(sentences, key=lambda each: sum(name in each.casefold() for name in folded)))
        )
    return list(dict.fromkeys(lines))[:count]
