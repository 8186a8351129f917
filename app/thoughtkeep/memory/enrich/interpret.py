"""Proposing a cleaned-up text for a thought. Only the user's confirmation makes it a version."""

import re
from collections import Counter
from typing import Literal
from uuid import UUID

from pydantic import BaseModel

from thoughtkeep.core.fields import Input, Output
from thoughtkeep.core.llm.gateway import LlmError, Purpose, ask
from thoughtkeep.core.tenant import Scope, Tenant
from thoughtkeep.language.compress import compress
from thoughtkeep.language.sentences import language_of, split_sentences
from thoughtkeep.language.words import analyse, fold
from thoughtkeep.memory.capture.edit import Change, edit_thought
from thoughtkeep.memory.enrich.improve import READ_LENGTH
from thoughtkeep.memory.graph.entities import entities_of
from thoughtkeep.memory.thoughts.read import load_thought
from thoughtkeep.memory.thoughts.schemas import Thought

INSTRUCTIONS = (
    "Tidy the note: mend its spelling, grammar and punctuation, and drop filler. Keep its language, its "
    "meaning and its voice, and every name, number and negation. Add nothing."
)
# A rewording that keeps fewer of the terms than this says something else.
_LEAST_SHARED = 0.6
REWORDED = "Much of the wording differs."

_NUMBER = re.compile(r"\d+(?:[.,:]\d+)*")
_NEGATION = re.compile(
    r"\b(?:no|not|never|none|nothing|nobody|without|cannot|(?:do|does|did|is|was|ca|wo)nt|nicht|kein\w*|nie"
    r"|ohne)\b"
    r"|n['’]t\b",
    re.I,
)
_CODE = re.compile(r"(```.*?(?:```|\Z)|`[^`\n]+`)", re.DOTALL)
_PLAIN_OPENING = re.compile(r"[^\W\d_]+(?:['’]\w+)?(?:[ ,]|$)")


class Proposal(Output):
    """A cleaned-up text."""

    text: str
    version: int
    """The version that it was made from."""
    deviates: bool
    """Whether it may mean something other than the thought does."""
    deviations: list[str]
    source: Literal["local", "llm"]
    degraded: list[str]


class Confirmation(Input):
    """A proposal to accept, perhaps amended."""

    text: str
    version: int


class _Tidied(BaseModel):
    text: str


async def propose(tenant: Tenant, thought_id: UUID) -> Proposal:
    """Propose a cleaner text. Nothing is stored."""
    tenant.require(Scope.READ)
    async with tenant.transaction() as db:
        thought = await load_thought(db, tenant, thought_id)
        entities = (await entities_of(db, tenant, [thought_id]))[thought_id]
    names = [
        name for entity in entities if entity.type != "artifact" for name in (entity.label, *entity.aliases)
    ]
    language, degraded, reply = language_of(thought.text, tenant.language), [], None
    if len(thought.text) <= READ_LENGTH:
        try:
            reply = await ask(
                tenant, Purpose.ENRICH, _Tidied, INSTRUCTIONS, {"note": thought.text}, max_tokens=2_048
            )
        except LlmError as error:
            degraded.append(error.detail)
    written = reply.text.strip() if reply else ""
    text = written or await tenant.runtime.in_background(tidy, thought.text, names, language)
    found = await tenant.runtime.in_background(deviations, thought.text, text, names, language)
    return Proposal(
        text=text,
        version=thought.version,
        deviates=bool(found),
        deviations=found,
        source="llm" if written else "local",
        degraded=degraded,
    )


async def confirm(tenant: Tenant, thought_id: UUID, confirmation: Confirmation) -> Thought:
    """Make a proposal the thought's next version. `raw_text` stays."""
    return await edit_thought(
        tenant, thought_id, Change(text=confirmation.text, version=confirmation.version)
    )


def tidy(text: str, names: list[str], language: str) -> str:
    """Drop filler, mend spaces, and give sentences and known names their capitals. Code stays as it is."""
    pieces = _CODE.split(compress(text, "lite", language))
    spelling = {name.lower(): name for name in names if not name.islower()}
    if language == "en":
        spelling["i"] = "I"
    words = "|".join(map(re.escape, sorted(spelling, key=len, reverse=True)))
    for index in range(0, len(pieces), 2):
        piece = re.sub(r"(?<=\S)[ \t]+(?=\S)", " ", pieces[index])
        piece = re.sub(r" ([,.!?])(?=\s|$)", r"\1", piece)
        if words:
            piece = re.sub(rf"(?<!\S)(?:{words})(?![\w/-]|\.\w)", lambda name: spelling[name[0]], piece)
        letters = list(piece)
        for sentence in split_sentences(piece):
            opening = _PLAIN_OPENING.match(sentence.text)
            if opening and opening[0].islower() and (index == 0 or sentence.start > 1):
                letters[sentence.start] = sentence.text[0].upper()
        pieces[index] = "".join(letters)
    tidied = "".join(pieces).strip()
    return tidied + "." if "\n" not in tidied and tidied.rpartition(" ")[2].isalnum() else tidied


def deviations(original: str, proposed: str, names: list[str], language: str) -> list[str]:
    """Say in what ways a proposal may have changed the meaning."""
    before, after = (
        set(analyse(compress(text, "lite", language), language)) for text in (original, proposed)
    )
    folded_original, folded_proposal = fold(original), fold(proposed)
    checks = {
        "A number differs.": Counter(_NUMBER.findall(original)) != Counter(_NUMBER.findall(proposed)),
        "A negation was added or dropped.": len(_NEGATION.findall(original))
        != len(_NEGATION.findall(proposed)),
        "A name is missing.": any(
            fold(n) in folded_original and fold(n) not in folded_proposal for n in names
        ),
        REWORDED: len(before & after) < _LEAST_SHARED * max(len(before), len(after)),
    }
    return [sentence for sentence, holds in checks.items() if holds]
