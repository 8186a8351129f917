"""A question, its answer, and the events that stream between them. Stored answers depend on these names."""

from datetime import datetime
from typing import Annotated, Any, Literal
from uuid import UUID

from pydantic import Field, StringConstraints

from thoughtkeep.core.fields import Input, Name, Output
from thoughtkeep.memory.index.sections import Place


class Question(Input):
    message: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
    conversation_id: UUID | None = None
    """The conversation to go on with. Without it, a new one begins."""
    space: Name | None = None
    """The space to answer from, with its layers. By default, all that you can read."""


class Source(Output):
    """A passage that was retrieved. The answer cites it as `[number]`."""

    number: int
    id: UUID
    title: str | None
    passage: str
    captured_at: datetime
    file: str | None = None
    """The name of the file that it is from."""
    place: Place | None = None
    outdated_by: UUID | None = None


class Action(Output):
    """A change that the model made, or asks to make."""

    tool: str
    title: str
    arguments: dict[str, Any]
    subjects: list[str]
    """What the ids among its arguments stand for, as the server reads them."""
    premises: dict[str, Any] | None = None
    """What it would replace, as that stood when it was proposed, where its arguments do not say."""
    state: Literal["waiting", "done", "declined", "failed"]
    detail: str | None = None
    """Why it failed."""


class Answer(Output):
    kind: Literal["cited", "uncited", "excerpts", "nothing", "unfinished", "erased"]
    """`cited` and `uncited` are the LLM's words. `excerpts` quotes its first source, with the date.
    `nothing` has no source. `erased` drew on a thought that has since been purged."""
    text: str = ""
    quote: str | None = None
    """For `excerpts`: the sentence that answers."""
    sources: list[Source] = Field(default_factory=list)
    actions: list[Action] = Field(default_factory=list)
    degraded: list[str] = Field(default_factory=list)


class Exchange(Output):
    id: UUID
    conversation_id: UUID
    question: str
    answer: Answer
    asked_at: datetime


class ConversationSummary(Output):
    id: UUID
    title: str
    updated_at: datetime


class Conversation(ConversationSummary):
    exchanges: list[Exchange]


class ChatEvent(Output):
    """One line of the stream: `start`, any number of `text` and `tool`, then `done`."""

    event: Literal["start", "text", "tool", "done"]
    text: str | None = None
    """The next piece of the answer, or the title of the tool in use."""
    exchange: Exchange | None = None
