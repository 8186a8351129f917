"""The lines of our own export. These models are its format: add fields, and never change one."""

from datetime import date
from typing import Annotated, Any, Literal
from uuid import UUID

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from thoughtkeep.core.fields import Moment, Name, Reason, Share
from thoughtkeep.features.coding.linked_repos import Relation
from thoughtkeep.features.coding.pack_file import About
from thoughtkeep.features.coding.preferences import PreferenceChange
from thoughtkeep.memory.ontology.edit import LONGEST_NAME
from thoughtkeep.memory.ontology.kinds import Axis
from thoughtkeep.memory.spaces.spaces import SpaceKind
from thoughtkeep.memory.thoughts.schemas import Author, Form, Origin, Status

Count = Annotated[int, Field(ge=0, lt=2**31)]


class Line(BaseModel):
    model_config = ConfigDict(hide_input_in_errors=True, allow_inf_nan=False)


class SavedKind(Line):
    axis: Axis
    name: Annotated[str, StringConstraints(min_length=1, max_length=LONGEST_NAME, to_lower=True)]
    description: str = Field("", max_length=500)
    half_life_days: float | None = Field(None, ge=1, le=36_500)
    shape: float | None = Field(None, ge=0.1, le=5)
    made_by: Literal["user", "llm"] = "user"
    removed: bool = False


class SavedSpace(Line):
    name: Name
    kind: SpaceKind
    settings: PreferenceChange | None = None
    pack: About | None = None


class SavedLayer(Line):
    space: Name
    layer: Name


class SavedVersion(Line):
    text: str
    title: Name | None = None
    replaced_at: Moment


class SavedUse(Line):
    access_count: Count
    salience: float = Field(ge=0)
    last_used_at: Moment
    echoes: Count
    fizzles: Count


class SavedThought(Line):
    id: UUID
    text: str
    title: Name | None = None
    form: Form = "thought"
    space: Name
    captured_at: Moment
    created_at: Moment
    updated_at: Moment
    category: Name | None = None
    category_given: bool = False
    tags: list[Name] = []
    status: Status = "open"
    author: Author = "user"
    thread: Name | None = None
    speaker: Name | None = None
    importance: Share
    confidence: Share
    client_id: Name | None = None
    forget_after: Moment | None = None
    trashed_at: Moment | None = None
    trash_reason: Reason | None = None
    origin: Origin = "direct"
    written_by: Name | None = None
    provenance: Name | None = None
    source: Name | None = None
    redacted: bool = False
    versions: list[SavedVersion] = []
    use: SavedUse | None = None


class SavedRelation(Line):
    id: UUID
    supersedes: UUID | None = None
    superseded_by: UUID | None = None
    derived_from: dict[UUID, Count | None] = {}
    note_links: list[UUID] = []
    kept_in_inbox: bool = False


class SavedLink(Line):
    repo: Name
    target: Name
    relation: Relation
    target_memory_id: UUID | None = None


class SavedEntity(Line):
    space: Name
    label: Name
    type: Name
    aliases: list[Name] = []


class SavedTask(Line):
    thought_id: UUID
    rank: Count | None = None
    due: date | None = None


class SavedMilestone(Line):
    label: Name
    target_date: date | None = None
    linked_thought_id: UUID | None = None
    rank: Count
    completed: bool = False


class SavedProject(Line):
    space: Name
    label: Name
    author: Author = "user"
    status: Literal["active", "someday", "completed"] = "active"
    target_date: date | None = None
    moved_at: Moment
    tasks: list[SavedTask] = []
    milestones: list[SavedMilestone] = []


class SavedSource(Line):
    number: int
    id: UUID
    title: str | None = None
    passage: str
    captured_at: Moment


class SavedAnswer(Line):
    kind: Literal["cited", "uncited", "excerpts", "nothing", "unfinished"]
    text: str = ""
    sources: list[SavedSource] = []
    actions: list[dict[str, Any]] = []


class SavedExchange(Line):
    question: str
    answer: SavedAnswer | None = None
    asked_at: Moment
    drew_on: list[UUID] = []


class SavedChat(Line):
    id: UUID
    title: str
    updated_at: Moment
    exchanges: list[SavedExchange] = []


TABLES: dict[str, type[Line]] = {
    "ontology": SavedKind,
    "spaces": SavedSpace,
    "layers": SavedLayer,
    "thoughts": SavedThought,
    "notes": SavedThought,
    "relations": SavedRelation,
    "links": SavedLink,
    "entities": SavedEntity,
    "projects": SavedProject,
    "chats": SavedChat,
}
"""By each file's name, without `.jsonl`."""
