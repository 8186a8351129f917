"""mem0's dumps: the library's, the platform's, OpenMemory's, and the plugin's Markdown."""

import re
from collections.abc import Iterator
from typing import Any

from pydantic import AliasChoices, BaseModel, ConfigDict, Field

from thoughtkeep.features.transfer.readers.moments import moment
from thoughtkeep.features.transfer.readers.records import (
    Item,
    Place,
    Reading,
    Record,
    Skipped,
    contained,
    content_key,
)
from thoughtkeep.features.transfer.readers.walk import HEAD_BYTES

FORMAT = "mem0"

_BLOCK = re.compile(r"^---[ \t]*\n(id: .*\n(?:\w+:.*\n){1,20})---[ \t]*$", re.MULTILINE)


class Memory(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str | None = None
    text: str = Field(validation_alias=AliasChoices("memory", "content", "text", "data"))
    created_at: str | None = None
    categories: list[str] | None = None
    user_id: str | None = None
    actor_id: str | None = None
    run_id: str | None = None
    expiration_date: str | None = None
    state: str | None = None


def matches(value: dict[str, Any]) -> bool:
    """Whether this is one of mem0's memories."""
    return "memory" in value or {"id", "content", "state"} <= value.keys() or {"hash", "data"} <= value.keys()


def read(value: dict[str, Any], place: Place, reading: Reading) -> Iterator[Item]:
    """One memory. A dump can hold several people's, so its user becomes the speaker."""
    memory = Memory.model_validate(value)
    if memory.state == "deleted":
        yield Skipped("a deleted memory", FORMAT)
        return
    captured_at = moment(memory.created_at, reading)
    yield Record(
        format=FORMAT,
        place=place,
        key=content_key(memory.id or memory.text, captured_at and captured_at.timestamp()),
        known_by="id" if captured_at else "name",  # An id alone may be a row's number.
        text=memory.text,
        captured_at=captured_at,
        tags=tuple(memory.categories or ()),
        thread=memory.run_id,
        speaker=memory.actor_id or memory.user_id,
        author="agent",
        status="archived" if memory.state in ("archived", "paused") else "open",
        forget_after=moment(memory.expiration_date, reading),
    )


def matches_markdown(text: str) -> bool:
    """Whether this is the plugin's file: a header before each memory."""
    first = _BLOCK.search(text, 0, HEAD_BYTES)  # A pattern holds the GIL while it searches.
    if not first or "\ncreated_at:" not in first[1]:
        return False
    return "\ncategories:" in first[1] or _BLOCK.search(text, first.end()) is not None


def read_markdown(text: str, place: Place, reading: Reading) -> Iterator[Item]:
    """The plugin's memories. An agent wrote the headers, so they are not trusted to be YAML."""
    _, *pieces = _BLOCK.split(text)
    for number, (header, body) in enumerate(zip(pieces[::2], pieces[1::2], strict=True), 1):
        fields = {
            name: rest.strip() for name, _, rest in (line.partition(":") for line in header.splitlines())
        }
        categories = [name.strip() for name in fields.get("categories", "").strip("[]").split(",")]
        at = place.at(f"record {number}")
        memory = {**fields, "memory": body.strip(), "categories": list(filter(None, categories))}
        yield from contained(at, read(memory, at, reading))
