"""A thought as it is sent, as it is sealed, and as it is given back."""

from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import BaseModel

from thoughtkeep.core.fields import AnyCase, Input, Moment, Name, Output, Share, Tags

Author = Literal["user", "agent"]
Status = Literal["open", "completed", "archived"]
Form = Literal["thought", "note", "file"]
Origin = Literal["direct", "import", "intake", "pack", "sleep"]
Enrichment = Literal["pending", "embedded", "done", "failed"]

DEFAULT_IMPORTANCE = 0.5
DEFAULT_CONFIDENCE: dict[Author, float] = {"user": 0.7, "agent": 0.6}


class FileInfo(Output):
    """A thought's file. It is sealed among the labels, so stored data depends on these names."""

    name: str
    media_type: str
    size: int
    sha256: str
    state: Literal["reading", "read", "kept", "failed"] = "reading"
    """`kept` is a kind that nothing reads. With `failed` the file is kept too, and whatever was read."""
    problem: str | None = None
    """With `failed`: the cause and the remedy."""
    title: str | None = None
    """What the document calls itself."""
    pages: int | None = None
    seconds: float | None = None
    sections: int = 0
    """How many pieces of text were read from it."""
    has_thumbnail: bool = False
    transcribed_in: int | None = None
    """The version in which what is spoken in it became the thought's text."""


class LinkInfo(Output):
    """The address whose page a thought keeps as its file. It is sealed among the labels too."""

    url: str
    state: Literal["fetching", "fetched", "failed", "unfetched"] = "fetching"
    """Once it is `fetched`, the thought's `file` says how reading it went."""
    problem: str | None = None
    """With `failed`: the cause and the remedy. An earlier copy of the page stays."""
    fetched_at: datetime | None = None


class Draft(Input):
    """A thought to keep."""

    text: str
    captured_at: Moment | None = None
    """When it was thought. Now, by default."""
    client_id: Name | None = None
    """Makes a retry safe: the same one again gives the same thought."""
    space: Name | None = None
    """Naming a space creates it. The default is `personal`."""
    thread: Name | None = None
    """Groups the thoughts of one conversation or document."""
    speaker: Name | None = None
    category: AnyCase[Name] | None = None
    """One of your ontology's categories. Without it, enrichment chooses."""
    tags: Tags = []
    importance: Share | None = None
    confidence: Share | None = None
    supersedes: UUID | None = None
    """A thought that this one replaces, and so hides from recall."""
    forget_after: Moment | None = None
    """After this it is no longer recalled."""
    author: AnyCase[Author] | None = None
    """`user` by default."""


class FullDraft(Draft):
    """A draft with what only other features set: notes, imports and repositories."""

    form: Form = "thought"
    title: Name | None = None
    status: Status = "open"
    provenance: str | None = None
    source: str | None = None
    redacted: bool = False
    undated: bool = False
    file: FileInfo | None = None
    link: LinkInfo | None = None


class Editable(Input):
    """What an edit of a thought can change."""

    text: str | None = None
    title: Name | None = None
    tags: Tags | None = None
    status: AnyCase[Status] | None = None
    category: AnyCase[Name] | None = None
    """Null hands the choice back to enrichment."""
    thread: Name | None = None
    speaker: Name | None = None
    importance: Share | None = None
    confidence: Share | None = None
    captured_at: Moment | None = None
    forget_after: Moment | None = None


class Labels(BaseModel):
    """A thought's short texts, which are sealed together as JSON. Stored data depends on these names."""

    tags: list[str] = []
    category: str | None = None
    thread: str | None = None
    speaker: str | None = None
    title: str | None = None
    client_id: str | None = None
    written_by: str | None = None
    provenance: str | None = None
    source: str | None = None
    redacted: bool = False
    undated: bool = False
    trash_reason: str | None = None
    file: FileInfo | None = None
    link: LinkInfo | None = None

    def leaves_own_words(self, text: str) -> bool:
        """False if the text is only a file's name or a link's address, from which nothing is concluded."""
        return text != (self.file and self.file.name) and text.strip() != (self.link and self.link.url)

    @property
    def awaits_file(self) -> bool:
        """Whether its page is still being fetched, or its file read."""
        return (self.link and self.link.state) == "fetching" or (self.file and self.file.state) == "reading"


class Thought(Output):
    id: UUID
    text: str
    raw_text: str
    """The text as it was first sent. No edit changes it."""
    title: str | None
    form: Form
    file: FileInfo | None = None
    """With no caption, `text` is the file's name."""
    link: LinkInfo | None = None
    captured_at: datetime
    space: str
    space_id: UUID
    category: str | None
    tags: list[str]
    status: Status
    author: Author
    thread: str | None
    speaker: str | None
    importance: float
    confidence: float
    enrichment: Enrichment
    """`pending` is found by keyword, `embedded` by meaning too, and `done` is fully enriched."""
    version: int
    client_id: str | None
    supersedes: UUID | None
    superseded_by: UUID | None
    outdated_by: UUID | None
    """The later thought that leaves this one no longer true."""
    finished_by: UUID | None = None
    """The later thought that reports this task done. Setting `status` to `open` reopens it."""
    forget_after: datetime | None
    trashed_at: datetime | None
    trash_reason: str | None
    origin: Origin
    written_by: str | None
    """The name of the key or app that wrote it."""
    provenance: str | None
    source: str | None
    """The file or pack that it came from."""
    redacted: bool
    """Whether an import masked a secret in it."""
    undated: bool = False
    """Whether it was imported with no date, so that `captured_at` is only when it came."""
    created_at: datetime
    updated_at: datetime


class Version(Output):
    version: int
    text: str
    title: str | None
    written_at: datetime
