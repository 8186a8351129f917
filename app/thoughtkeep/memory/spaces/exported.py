"""Spaces and their layers, in an export."""

from datetime import datetime

from thoughtkeep.core.exports import Line, Made, Part, Restoring
from thoughtkeep.core.fields import Name
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.spaces.layers import add_layer, load_layers
from thoughtkeep.memory.spaces.spaces import (
    DEFAULT_SPACE,
    Space,
    SpaceKind,
    ensure_space,
    find_space,
    open_space,
    space_key,
)


class SavedSpace(Line):
    name: Name
    kind: SpaceKind


class SavedLayer(Line):
    space: Name
    layer: Name


async def all_spaces(db: Db, tenant: Tenant) -> list[Space]:
    """Every space, oldest first."""
    return [open_space(tenant, row) for row in await db.all("SELECT * FROM space ORDER BY created_at")]


async def _read_spaces(db: Db, tenant: Tenant) -> list[SavedSpace]:
    return [SavedSpace(**vars(space)) for space in await all_spaces(db, tenant)]


async def _read_layers(db: Db, tenant: Tenant) -> list[SavedLayer]:
    return [
        SavedLayer(space=space.name, layer=layer.space.name)
        for space in await all_spaces(db, tenant)
        for layer in await load_layers(db, tenant, space.id)
    ]


async def _restore_space(db: Db, tenant: Tenant, line: SavedSpace, restoring: Restoring) -> None:
    found = await find_space(db, tenant, line.name, line.kind)
    restoring.hold("space", (await ensure_space(db, tenant, line.name, line.kind)).id, made=not found)


async def _restore_layer(db: Db, tenant: Tenant, line: SavedLayer, restoring: Restoring) -> None:
    space = await ensure_space(db, tenant, line.space)
    await add_layer(db, space.id, await ensure_space(db, tenant, line.layer))


async def _take_back(db: Db, tenant: Tenant, made: Made, since: datetime) -> None:
    # The lock comes first, so that the check sees a capture that was on its way into a space.
    await db.run("SELECT FROM space WHERE id = ANY(:ids) FOR UPDATE", ids=made["space"])
    await db.run(
        """
        DELETE FROM space s WHERE id = ANY(:ids) AND name_key <> :default
        AND NOT EXISTS (SELECT FROM thought WHERE space_id = s.id)
        AND NOT EXISTS (SELECT FROM entity WHERE space_id = s.id)
        """,
        ids=made["space"],
        default=space_key(tenant, DEFAULT_SPACE),
    )


PARTS = [
    Part("spaces", ("space",), SavedSpace, _read_spaces, _restore_space, _take_back, order=20, key="name"),
    Part("layers", ("layer",), SavedLayer, _read_layers, _restore_layer, order=30),
]
