"""The MCP memory server's graph: each observation and each relation becomes a sentence."""

from collections.abc import Iterator
from typing import Any

from pydantic import AliasChoices, BaseModel, Field

from thoughtkeep.features.transfer.readers.records import Item, Place, Reading, Record, content_key

FORMAT = "mcp-memory"


class Entity(BaseModel):
    name: str = Field(validation_alias=AliasChoices("name", "entityName"))
    kind: str | None = Field(None, validation_alias=AliasChoices("entityType", "entity_type"))
    observations: list[str] = []


class Relation(BaseModel):
    source: str = Field(validation_alias=AliasChoices("from", "from_id"))
    target: str = Field(validation_alias=AliasChoices("to", "to_id"))
    kind: str = Field(validation_alias=AliasChoices("relationType", "relation_type"))


def matches(value: dict[str, Any]) -> bool:
    """Whether this is one of the graph's entities or relations."""
    return value.get("type") in ("entity", "relation")


def read(value: dict[str, Any], place: Place, reading: Reading) -> Iterator[Item]:
    """An entity's observations, each under its name, or one relation."""
    tags: tuple[str, ...] = ()
    if value["type"] == "relation":
        relation = Relation.model_validate(value)
        name, texts = (
            relation.source,
            [f"{relation.source} {relation.kind.replace('_', ' ')} {relation.target}"],
        )
    else:
        entity = Entity.model_validate(value)
        tags = (entity.kind,) if entity.kind else ()
        facts = [fact for fact in entity.observations if fact.strip()] or [entity.kind or "entity"]
        name, texts = entity.name, [f"{entity.name}: {fact}" for fact in facts]
    for text in texts:
        yield Record(
            format=FORMAT,
            place=place,
            key=content_key(text),
            text=text,
            tags=tags,
            thread=name,
            author="agent",
        )
