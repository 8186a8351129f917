"""Numbers the passages that the model sees, and lets only those be cited."""

import re
from uuid import UUID

from markdown_it.rules_inline import StateInline

from thoughtkeep.features.chat.schemas import Answer, Source
from thoughtkeep.features.notes.markdown import safe_markdown
from thoughtkeep.memory.recall.schemas import Result
from thoughtkeep.memory.thoughts.schemas import Thought

PASSAGE_CHARACTERS = 1_200

_CITATION = re.compile(r"\[(\d{1,3})\]")
_CODE_OR_CITATIONS = re.compile(r"`| ?\[(\d{1,3}(?:, ?\d{1,3}){0,9})\]")
_UNFINISHED = re.compile(r"(?: ?\[[\d, ]{0,50}| )\Z")


class Sources:
    """What was retrieved for one answer, and which of it the answer has cited so far."""

    def __init__(self) -> None:
        self.retrieved: dict[UUID, Source] = {}
        self.seen: dict[UUID, Thought] = {}
        """Each thought as the model first read it."""
        self._cited: set[int] = set()
        self._held = ""
        self._in_code = False

    def add(self, thought: Thought, passage: str) -> int:
        """The number by which the thought is cited."""
        source = Source(
            number=len(self.retrieved) + 1,
            id=thought.id,
            title=thought.title,
            passage=passage[:PASSAGE_CHARACTERS],
            captured_at=thought.captured_at,
            file=thought.file.name if thought.file else None,
            place=thought.place if isinstance(thought, Result) else None,
            outdated_by=thought.outdated_by,
        )
        self.seen.setdefault(thought.id, thought)
        return self.retrieved.setdefault(thought.id, source).number

    def cited(self) -> list[Source]:
        return [source for source in self.retrieved.values() if source.number in self._cited]

    def feed(self, piece: str) -> str:
        """Pass on a piece of the answer, less false citations. What may begin one is held back."""
        text = self._held + piece
        unfinished = _UNFINISHED.search(text)
        self._held = unfinished[0] if unfinished else ""
        return _CODE_OR_CITATIONS.sub(self._check, text.removesuffix(self._held))

    def flush(self) -> str:
        """What was held back, now that no more is coming."""
        held, self._held = self._held, ""
        return held.rstrip()

    def _check(self, match: re.Match[str]) -> str:
        self._in_code ^= match[0] == "`"
        if match[0] == "`" or self._in_code:
            return match[0]
        numbers = [number for number in map(int, match[1].split(",")) if 0 < number <= len(self.retrieved)]
        self._cited.update(numbers)
        space = " " if numbers and match[0][0] == " " else ""
        return space + "".join(f"[{number}]" for number in numbers)


def without_citations(text: str) -> str:
    """An earlier answer, whose numbers would now point at other passages."""
    return _CITATION.sub("", text)


def _link_citation(state: StateInline, silent: bool) -> bool:
    match = _CITATION.match(state.src, state.pos, state.posMax)
    if not (match and (address := state.env["sources"].get(int(match[1])))):
        return False
    if not silent:
        state.push("link_open", "a", 1).attrs = {"class": "citation", "href": address}
        state.push("text", "", 0).content = match[0]
        state.push("link_close", "a", -1)
    state.pos = match.end()
    return True


# A thought could make the model put other thoughts in a link's address, so citations are the only links.
_PARSER = safe_markdown().disable(["link", "autolink", "reference"])
_PARSER.inline.ruler.push("citation", _link_citation)


def render_answer(answer: Answer) -> str:
    """The answer as HTML that loads nothing, and links only to the thoughts that it cites."""
    addresses = {
        each.number: f"/thoughts/{each.id}{each.place.address if each.place else ''}"
        for each in answer.sources
    }
    return str(_PARSER.render(answer.text, {"sources": addresses}))
