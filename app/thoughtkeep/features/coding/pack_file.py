"""Eidet's `.eidet` file: plain JSON with camelCase keys, whose unknown keys are ignored."""

import hashlib
from json import JSONDecodeError
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic.alias_generators import to_camel

from thoughtkeep.core.errors import Invalid
from thoughtkeep.core.fields import Moment, Name, Reason, Share, Tags, explain
from thoughtkeep.core.json_steps import check_shape, read_in_steps
from thoughtkeep.features.coding.repository import GivenType, type_of
from thoughtkeep.memory.spaces.spaces import PACK_PREFIX
from thoughtkeep.memory.thoughts.schemas import DEFAULT_IMPORTANCE, Thought

MAX_ENTRIES = 20_000
MAX_VALUES, MAX_DEPTH = 50 * MAX_ENTRIES, 64


class _Camel(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True, hide_input_in_errors=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, value: Any) -> Any:
        is_object = isinstance(value, dict)
        return {key: each for key, each in value.items() if each is not None} if is_object else value


class About(_Camel):
    """What a pack says of itself."""

    id: str = Field(pattern=r"^\S(?:.*\S)?$", max_length=200)
    name: Reason | None = None
    version: Name = "1.0.0"
    author: Reason | None = None
    description: Reason | None = None


class Validity(_Camel):
    valid_from: Moment | None = None
    valid_until: Moment | None = None


class Entry(_Camel):
    id: str | None = None
    repo_id: str | None = None
    layer_id: str | None = None
    type: GivenType
    tags: Tags = []
    content: str
    entities: list[Any] = []
    created_at: Moment | None = None
    validity: Validity = Validity()
    forget_after: Moment | None = None
    provenance: Any = "pack"
    source: Any = ""
    derived_from: list[Any] = []
    is_latest: bool = True
    links: list[Any] = []
    importance: Share = DEFAULT_IMPORTANCE
    confidence: Share = 0.7
    access_count: int = 0
    echo_count: int = 0
    fizzle_count: int = 0


class Pack(About):
    """Entries stay unchecked here, so that one bad entry does not refuse the pack."""

    created_at: Moment | None = None
    applicable_packages: list[Any] = []
    entries: list[Any] = Field(max_length=MAX_ENTRIES)


def entry_of(thought: Thought, pack_id: str) -> Entry:
    """A memory as an entry. Eidet ranks one as tampered unless its id ends in its content's hash."""
    memory_type = type_of(thought.category)
    return Entry(
        id=f"memories/{pack_id}/{memory_type}/{hashlib.sha256(thought.text.encode()).hexdigest()[:12]}",
        repo_id=pack_id,
        layer_id=PACK_PREFIX + pack_id,
        type=memory_type,
        tags=thought.tags,
        content=thought.text,
        created_at=thought.captured_at,
        validity=Validity(valid_from=thought.captured_at),
        forget_after=thought.forget_after,
        importance=thought.importance,
        confidence=thought.confidence,
    )


def write_pack(pack: Pack) -> str:
    """The file's text."""
    return pack.model_dump_json(by_alias=True, exclude_none=True, indent=2) + "\n"


def read_pack(content: str | dict[str, Any]) -> Pack:
    """A pack from a file's text, or from the JSON that it holds."""
    try:
        if isinstance(content, str):
            check_shape(content.encode(), max_depth=MAX_DEPTH, max_values=MAX_VALUES)
            return Pack.model_validate(read_in_steps(content.removeprefix("\ufeff")))
        return Pack.model_validate(content)
    except JSONDecodeError as error:
        raise Invalid(f"This is not an .eidet pack. Invalid JSON: {error}.", code="invalid_pack") from None
    except ValidationError as error:
        raise Invalid(f"This is not an .eidet pack. {explain(error)}", code="invalid_pack") from None
