"""The memory map, and how the account is used."""

from litestar import get
from litestar.di import NamedDependency

from thoughtkeep.edge.access import READS, READS_ACCOUNT, CurrentTenant
from thoughtkeep.edge.queries import QueryModel
from thoughtkeep.overview import memory_map, usage


@get("/api/map", opt=READS, dependencies={"wanted": QueryModel(memory_map.MapRequest)})
async def get_map(
    tenant: CurrentTenant, wanted: NamedDependency[memory_map.MapRequest]
) -> memory_map.MemoryMap:
    """Your latest thoughts as points in two or three dimensions, placed by meaning."""
    return await memory_map.map_memory(tenant, wanted)


@get("/api/usage", opt=READS_ACCOUNT, dependencies={"period": QueryModel(usage.Period)})
async def get_usage(tenant: CurrentTenant, period: NamedDependency[usage.Period]) -> usage.Usage:
    """Your operations by the hour, a log of the latest, and the LLM's spend by the day."""
    return await usage.get_usage(tenant, period)


routes = [get_map, get_usage]
