"""Runs of sleep, what they did, and the communities that they keep."""

from uuid import UUID

from litestar import get, post
from litestar.di import NamedDependency
from litestar.params import FromPath, JSONBody

from thoughtkeep.core.fields import Page
from thoughtkeep.memory.sleep import communities, runs, start, undoable
from thoughtkeep.server.admission.access import EDITS, OPERATOR, READS, CurrentRuntime, CurrentTenant
from thoughtkeep.server.admission.queries import QueryModel


@get("/api/communities", opt=READS, dependencies={"wanted": QueryModel(communities.CommunityQuery)})
async def list_communities(
    tenant: CurrentTenant, wanted: NamedDependency[communities.CommunityQuery]
) -> Page[communities.Community]:
    """Your communities, from the roots down."""
    return await communities.page_communities(tenant, wanted)


@get("/api/communities/{community_id:uuid}", opt=READS)
async def get_community(tenant: CurrentTenant, community_id: FromPath[UUID]) -> communities.CommunityDetail:
    """A community with those above and below it, its entities and its top thoughts."""
    return await communities.get_community(tenant, community_id)


@post("/api/admin/consolidate", status_code=200, opt=OPERATOR)
async def consolidate(
    runtime: CurrentRuntime, data: JSONBody[start.ConsolidationRequest | None] = None
) -> start.Consolidation:
    """Start a night now, for one user or for all."""
    return await start.consolidate(runtime, data or start.ConsolidationRequest())


@post("/api/sleep/runs", opt=EDITS, status_code=200)
async def start_sleep_run(tenant: CurrentTenant, data: JSONBody[start.RunRequest | None] = None) -> runs.Run:
    """Consolidate your memory now."""
    return await start.request_run(tenant, data or start.RunRequest())


@get("/api/sleep/runs", opt=READS, dependencies={"paging": QueryModel(runs.Paging)})
async def list_sleep_runs(tenant: CurrentTenant, paging: NamedDependency[runs.Paging]) -> Page[runs.Run]:
    """Your runs, newest first."""
    return await runs.list_runs(tenant, paging)


@get("/api/sleep/runs/{run_id:uuid}", opt=READS)
async def get_sleep_run(tenant: CurrentTenant, run_id: FromPath[UUID]) -> runs.Run:
    """A run, with each finished step's counts and time."""
    return await runs.get_run(tenant, run_id)


@get("/api/sleep/runs/{run_id:uuid}/actions", opt=READS, dependencies={"paging": QueryModel(runs.Paging)})
async def list_sleep_actions(
    tenant: CurrentTenant, run_id: FromPath[UUID], paging: NamedDependency[runs.Paging]
) -> Page[undoable.Action]:
    """What a run expired, folded or merged."""
    return await undoable.list_actions(tenant, run_id, paging)


@post("/api/sleep/actions/{action_id:uuid}/undo", opt=EDITS, status_code=200)
async def undo_sleep_action(tenant: CurrentTenant, action_id: FromPath[UUID]) -> undoable.Action:
    """Take an action back. No later run does it again."""
    return await undoable.undo(tenant, action_id)


routes = [
    list_communities,
    get_community,
    consolidate,
    start_sleep_run,
    list_sleep_runs,
    get_sleep_run,
    list_sleep_actions,
    undo_sleep_action,
]
