"""The memory map: thoughts placed by meaning. Only the projected points leave the server."""

from collections import Counter
from uuid import UUID

import numpy as np
from pydantic import Field

from thoughtkeep.core.fields import Input, Name, Output
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.explore.drawing import latest_thoughts
from thoughtkeep.features.explore.layout import positions_of
from thoughtkeep.memory.enrich.one_liner import clipped
from thoughtkeep.memory.index.vectors import load_vectors
from thoughtkeep.memory.sleep.communities import select_communities
from thoughtkeep.memory.spaces.spaces import get_space
from thoughtkeep.memory.thoughts.read import load_thoughts

MOST_POINTS = 1_500
DIGITS = 4


class MapRequest(Input):
    dimensions: int = Field(2, ge=2, le=3)
    space: Name | None = None
    """All spaces, by default."""


class Point(Output):
    id: UUID
    label: str
    position: list[float]
    """From -1 to 1 on each axis."""
    community_id: UUID | None
    """The domain that the thought belongs to."""


class Region(Output):
    id: UUID
    label: str
    points: int


class MemoryMap(Output):
    points: list[Point]
    communities: list[Region]
    """The largest first."""
    truncated: bool
    """Whether only the latest 1,500 thoughts are shown."""


async def map_memory(tenant: Tenant, request: MapRequest) -> MemoryMap:
    """A thought appears once it has been embedded."""
    async with tenant.transaction() as db:
        space_id = (await get_space(db, tenant, request.space)).id if request.space else None
        ids = await latest_thoughts(db, space_id, MOST_POINTS + 1)
        vectors = await load_vectors(db, tenant, ids[:MOST_POINTS])
        thoughts = await load_thoughts(db, tenant, [each for each in ids if each in vectors])
        labels = {each.id: each.label for each in await select_communities(db, tenant, "level = 1")}
        homes = await db.all(
            """
            SELECT thought_id, (SELECT parent_id FROM community WHERE id = community_id)
            FROM community_thought WHERE thought_id = ANY(:ids)
            """,
            ids=list(thoughts),
        )
    if not thoughts:
        return MemoryMap(points=[], communities=[], truncated=False)
    domain_of = {thought: domain for thought, domain in homes if domain in labels}
    matrix = np.stack([vectors[each] for each in thoughts])
    positions = await tenant.runtime.in_background(positions_of, matrix, request.dimensions)
    points = [
        Point(
            id=each.id,
            label=clipped(each.title or each.text),
            position=[round(axis, DIGITS) for axis in position],
            community_id=domain_of.get(each.id),
        )
        for each, position in zip(thoughts.values(), positions.tolist(), strict=True)
    ]
    sizes = Counter(domain_of.values()).most_common()
    regions = [Region(id=domain, label=labels[domain], points=size) for domain, size in sizes]
    return MemoryMap(points=points, communities=regions, truncated=len(ids) > MOST_POINTS)
