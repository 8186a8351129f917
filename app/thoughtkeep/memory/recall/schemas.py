"""A question as it is asked, and what recall gives back."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from thoughtkeep.core.fields import AnyCase, Input, LastMoment, Listed, Moment, Name, Output, Share, Tags
from thoughtkeep.memory.index.sections import Place
from thoughtkeep.memory.thoughts.schemas import Author, Form, Thought

Mode = Literal["full", "fast"]


class Query(Input):
    """What to recall, and from where."""

    query: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
    """A question, or a few words."""
    limit: int = Field(10, ge=1)
    mode: AnyCase[Mode] = "full"
    """`fast` skips the rerank."""
    space: Name | None = None
    """The space to search, with its layers. The default is `personal`."""
    spaces: Listed[Name] = Field([], max_length=1_000)
    """Further spaces to search, with their layers."""
    all_spaces: bool = False
    category: Name | None = None
    tags: Tags = Field([])
    """A result has all of these."""
    author: AnyCase[Author] | None = None
    form: AnyCase[Form] | None = None
    """Only thoughts, only notes, or only files."""
    since: Moment | None = None
    until: LastMoment | None = None
    include_expired: bool = False
    """Also search thoughts that are past their `forget_after`."""
    as_of: Moment | None = None
    """The moment that "last Tuesday" counts from. Now, by default."""
    threshold: Share | None = None
    """The least score of a result."""
    reinforce: bool = True
    """Whether the results count as used."""
    explain: bool = False


class Result(Thought):
    score: float
    """From 0 to 1. The best is about the chance that an answer was found; the others fall away from it."""
    passage: str
    """The part of the text that matched, which for a short thought is all of it."""
    layer: str | None
    """The name of its space, if that was searched only as a read-only layer."""
    signals: dict[str, float] | None
    """With `explain`: what each signal added to its relevance, compared with the average candidate."""
    place: Place | None = None
    """For a file, where `passage` stands in it."""

    def cited_file(self) -> str | None:
        """Such as "lease.pdf, page 12"."""
        where = self.place.cited() if self.place else None
        return ", ".join(filter(None, [self.file.name, where])) if self.file else None


class Recalled(Output):
    results: list[Result]
    degraded: list[str]
    """A sentence for each thing that made this answer worse than it should be."""
