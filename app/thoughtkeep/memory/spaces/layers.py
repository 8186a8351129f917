"""Layers: other spaces that a space reads along with its own. Nothing is ever written through one."""

from typing import Literal
from uuid import UUID

from thoughtkeep.core.errors import Invalid, NotFound
from thoughtkeep.core.fields import Input, Name, Output
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Scope, Tenant
from thoughtkeep.memory.spaces.spaces import Space, find_space, get_space, open_space, space_ids


class Layer(Output):
    space: Space
    kind: Literal["shared", "base"]
    """`base` for a pack, and `shared` for any other space."""


class Mount(Input):
    space: Name
    """The space that reads."""
    layer: Name
    """The space or pack that it reads."""


async def load_layers(db: Db, tenant: Tenant, space_id: UUID) -> list[Layer]:
    """A space's layers, without those that the caller's key may not read."""
    rows = await db.all(
        """
        SELECT s.id, s.name, s.kind, l.kind AS mounted_as FROM layer l JOIN space s ON s.id = l.mounted_id
        WHERE l.space_id = :id ORDER BY l.created_at
        """,
        id=space_id,
    )
    return [Layer(space=open_space(tenant, row), kind=row.mounted_as) for row in rows]


async def list_layers(tenant: Tenant, name: str) -> list[Layer]:
    """The layers of the space of that name."""
    async with tenant.transaction() as db:
        space = await find_space(db, tenant, name)
        return await load_layers(db, tenant, space.id) if space else []


async def add_layer(db: Db, space_id: UUID, mounted: Space) -> Layer:
    """Mount within the caller's transaction. Mounting twice changes nothing."""
    if mounted.id == space_id:
        raise Invalid("layer: a space cannot mount itself. Name another one.", code="invalid_layer")
    layer = Layer(space=mounted, kind="base" if mounted.kind == "pack" else "shared")
    await db.run(
        "INSERT INTO layer (space_id, mounted_id, kind) VALUES (:space, :mounted, :kind)"
        " ON CONFLICT DO NOTHING",
        space=space_id,
        mounted=mounted.id,
        kind=layer.kind,
    )
    return layer


async def mount(tenant: Tenant, wanted: Mount) -> Layer:
    """Let one space read another."""
    tenant.require(Scope.WRITE)
    (space_id,) = await space_ids(tenant, [wanted.space])
    async with tenant.transaction() as db:
        return await add_layer(db, space_id, await get_space(db, tenant, wanted.layer))


async def unmount(tenant: Tenant, wanted: Mount) -> None:
    """Stop reading a layer. Its thoughts stay where they are."""
    tenant.require(Scope.WRITE)
    async with tenant.transaction() as db:
        space, layer = [await get_space(db, tenant, name) for name in (wanted.space, wanted.layer)]
        removed = await db.run(
            "DELETE FROM layer WHERE space_id = :space AND mounted_id = :layer",
            space=space.id,
            layer=layer.id,
        )
    if not removed:
        raise NotFound("That layer is not mounted on this space.", code="layer_not_found")
