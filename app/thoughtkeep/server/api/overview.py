"""The memory map, and how the account is used."""

from litestar import get
from litestar.di import NamedDependency

from thoughtkeep.features.explore import memory_map
from thoughtkeep.features.usage import summary
from thoughtkeep.server.admission.access import READS, READS_ACCOUNT, CurrentTenant
from thoughtkeep.server.admission.queries import QueryModel


@get("/api/map", opt=READS, dependencies={"wanted": QueryModel(memory_map.MapRequest)})
async def get_map(
    tenant: CurrentTenant, wanted: NamedDependency[memory_map.MapRequest]
) -> memory_map.MemoryMap:
    """Your latest thoughts as points in two or three dimensions, placed by meaning."""
    return await memory_map.map_memory(tenant, wanted)


@get("/api/usage", opt=READS_ACCOUNT, dependencies={"period": QueryModel(summary.Period)})
async def get_usage(tenant: CurrentTenant, period: NamedDependency[summary.Period]) -> summary.Usage:
    """Your operations by the hour, a log of the latest, and the LLM's spend by the day."""
    return await summary.get_usage(tenant, period)


routes = [get_map, get_usage]
