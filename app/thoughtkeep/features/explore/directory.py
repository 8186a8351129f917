"""Entities as a person browses them: the most mentioned first, and all about one."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from pydantic import Field

from thoughtkeep.core.fields import Input, Name
from thoughtkeep.core.runtime import FEW_ROWS
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.language.words import fold
from thoughtkeep.memory.graph.entities import Entity, load_entities
from thoughtkeep.memory.graph.neighbourhood import Neighbourhood
from thoughtkeep.memory.ontology.kinds import load_ontology
from thoughtkeep.memory.sleep.communities import Community, select_communities
from thoughtkeep.memory.thoughts.read import load_thoughts
from thoughtkeep.memory.thoughts.schemas import Thought

PAGE = 96


class DirectoryFilter(Input):
    query: Name | None = None
    type: Name | None = None
    page: int = Field(1, ge=1)


@dataclass(frozen=True)
class Directory:
    entities: list[Entity]
    types: list[tuple[str, int]]
    """How many of each type match the query."""
    more: bool


@dataclass(frozen=True)
class Profile:
    """What an entity's page shows besides its neighbourhood."""

    space: str
    thoughts: list[Thought]
    communities: list[Community]
    types: list[str]


async def get_directory(tenant: Tenant, wanted: DirectoryFilter) -> Directory:
    """Names are sealed, so any part of one can be found only by opening them all."""
    async with tenant.transaction() as db:
        entities = await load_entities(db, tenant, await db.column("SELECT id FROM entity"))
    return await tenant.runtime.in_background_if(len(entities) > FEW_ROWS, _page, entities.values(), wanted)


def _page(entities: Iterable[Entity], wanted: DirectoryFilter) -> Directory:
    query = fold(wanted.query or "")
    found = [each for each in entities if any(query in fold(name) for name in (each.label, *each.aliases))]
    types = Counter(each.type for each in found).most_common()
    found = [each for each in found if wanted.type in (None, each.type)]
    found.sort(key=lambda each: (fold(each.label) != query, -each.mentions, fold(each.label), each.id))
    end = wanted.page * PAGE
    return Directory(found[end - PAGE : end], types, len(found) > end)


async def get_profile(tenant: Tenant, around: Neighbourhood) -> Profile:
    entity = around.entity
    async with tenant.transaction() as db:
        space = await db.value("SELECT name FROM space WHERE id = :id", id=entity.space_id)
        own_leaf = "id = (SELECT community_id FROM community_entity WHERE entity_id = :entity)"
        return Profile(
            space=tenant.keys.unseal(space, "space.name", entity.space_id),
            thoughts=list((await load_thoughts(db, tenant, around.thought_ids)).values()),
            communities=await select_communities(db, tenant, own_leaf, entity=entity.id),
            types=list((await load_ontology(db, tenant)).entity_types),
        )
