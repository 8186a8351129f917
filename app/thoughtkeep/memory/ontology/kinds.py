"""A user's ontology: the built-in kinds, with what the user added, changed or removed."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field

from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.ontology.decay import CURVES

Axis = Literal["category", "entity_type", "relation_type"]

BUILT_IN: dict[Axis, dict[str, str]] = {
    "category": {
        "task": "Something the writer has yet to do",
        "idea": "Something that could be made or tried",
        "observation": "Something noticed, or a plain fact",
        "decision": "A choice that was made",
        "goal": "An outcome to work towards",
        "feeling": "A mood or an emotion",
        "question": "Something the writer wants to know",
        "reference": "A link, number, address or other detail to look up later",
        "memory": "Something that happened to the writer",
        "reflection": "The writer thinking about their own life or habits",
        "insight": "Something understood, such as a cause",
        "procedure": "The steps for doing something",
        "heuristic": "A rule of thumb",
    },
    "entity_type": {
        "person": "A person or a pet",
        "place": "A town, country, street or venue",
        "organization": "A company, team or institution",
        "project": "A named piece of work",
        "technology": "A language, library, tool or service",
        "event": "A named occasion",
        "concept": "A topic or a tag",
        "artifact": "A file, symbol, address, command or other made thing",
    },
    "relation_type": {
        "knows": "A person knows another",
        "works_at": "A person works for an organization",
        "works_on": "A person or an organization works on something",
        "located_in": "Someone or something is in a place",
        "part_of": "Something belongs to a larger whole",
        "uses": "Someone or something uses a thing",
        "depends_on": "Something needs another",
        "created": "Someone made a thing",
    },
}


class Kind(BaseModel):
    """A category, an entity type or a relation type."""

    name: str
    description: str
    half_life_days: float | None = Field(
        default=None, description="A category's decay; null if it never goes stale."
    )
    shape: float | None = Field(default=None, description="The exponent of that decay curve.")
    made_by: Literal["default", "user", "llm"] = "default"


@dataclass(frozen=True)
class Ontology:
    """The kinds of each axis, by name."""

    categories: dict[str, Kind]
    entity_types: dict[str, Kind]
    relation_types: dict[str, Kind]

    def of(self, axis: Axis) -> dict[str, Kind]:
        """Return the kinds of one axis."""
        by_axis = {"category": self.categories, "entity_type": self.entity_types}
        return by_axis.get(axis, self.relation_types)


async def load_ontology(db: Db, tenant: Tenant) -> Ontology:
    """Return the tenant's ontology."""
    kinds = {
        axis: {name: Kind(name=name, description=description) for name, description in built_in.items()}
        for axis, built_in in BUILT_IN.items()
    }
    for row in await db.all("SELECT * FROM ontology_kind ORDER BY created_at, id"):
        name = tenant.keys.unseal(row.name, "ontology_kind.name", row.id)
        if row.removed:
            kinds[row.axis].pop(name, None)
        else:
            kinds[row.axis][name] = Kind(
                name=name,
                description=tenant.keys.unseal(row.description, "ontology_kind.description", row.id),
                half_life_days=row.half_life_days,
                shape=row.shape,
                made_by=row.made_by,
            )
    for name, kind in kinds["category"].items():
        if kind.half_life_days is not None:
            kind.shape = kind.shape or 1.0
        elif name in CURVES:
            kind.half_life_days, kind.shape = CURVES[name].half_life_days, CURVES[name].shape
    return Ontology(kinds["category"], kinds["entity_type"], kinds["relation_type"])


async def category_names(db: Db, tenant: Tenant) -> set[str]:
    """Return the categories that a thought may have."""
    return set((await load_ontology(db, tenant)).categories)
