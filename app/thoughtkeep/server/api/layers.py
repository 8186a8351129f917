"""Mount one space on another, read-only."""

from litestar import delete, get, post
from litestar.di import NamedDependency
from litestar.params import FromQuery, JSONBody

from thoughtkeep.core.fields import Page
from thoughtkeep.memory.spaces import layers
from thoughtkeep.memory.spaces.spaces import DEFAULT_SPACE
from thoughtkeep.server.admission.access import EDITS, READS, WRITES, CurrentTenant
from thoughtkeep.server.admission.queries import QueryModel


@get("/api/layers", opt=READS)
async def list_layers(tenant: CurrentTenant, space: FromQuery[str] = DEFAULT_SPACE) -> Page[layers.Layer]:
    """List a space's layers."""
    return Page(items=await layers.list_layers(tenant, space))


@post("/api/layers", opt=EDITS)
async def mount_layer(tenant: CurrentTenant, data: JSONBody[layers.Mount]) -> layers.Layer:
    """Let a space read another space, or a pack."""
    return await layers.mount(tenant, data)


@delete("/api/layers", opt=WRITES, dependencies={"wanted": QueryModel(layers.Mount)})
async def unmount_layer(tenant: CurrentTenant, wanted: NamedDependency[layers.Mount]) -> None:
    """Stop reading a layer."""
    await layers.unmount(tenant, wanted)


routes = [list_layers, mount_layer, unmount_layer]
