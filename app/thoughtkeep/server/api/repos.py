"""Coding agents' memory. A repository's name holds slashes, so it travels as the parameter `repo`."""

from typing import Annotated
from uuid import UUID

from litestar import Response, delete, get, patch, post
from litestar.params import FromPath, JSONBody, QueryParameter

from thoughtkeep.core.fields import Input, Output, Page, Reason
from thoughtkeep.core.tenant import Scope
from thoughtkeep.features.coding import (
    briefing,
    context,
    conversations,
    export,
    intake,
    linked_repos,
    listing,
    memories,
    packs,
    preferences,
    quality,
    search,
    upkeep,
)
from thoughtkeep.memory.recall.feedback import Feedback, Standing
from thoughtkeep.memory.sleep.runs import Run
from thoughtkeep.server.admission.access import EDITS, READS, WRITES, CurrentTenant, needs

Repo = Annotated[
    str, QueryParameter(max_length=500, pattern=r"^\S(.*\S)?$", description="The repository's name.")
]


class ForgetReason(Input):
    reason: Reason | None = None


class IntakeState(Output):
    automatic: bool
    """Whether the bridge should send the project's files unasked."""


@get("/api/repos", opt=READS)
async def list_repositories(tenant: CurrentTenant) -> Page[listing.Repository]:
    """List the repositories, with their memories counted by type."""
    return Page(items=await listing.list_repositories(tenant))


@get("/api/repos/context", opt=READS)
async def get_repository_context(
    tenant: CurrentTenant, repo: Repo, max_tokens: Annotated[int | None, QueryParameter()] = None
) -> context.Context:
    """What an agent reads first."""
    return await context.get_context(tenant, repo, context.Budget(max_tokens=max_tokens))


@post("/api/repos/briefing", status_code=200, opt=READS)
async def brief_agent(
    tenant: CurrentTenant, repo: Repo, data: JSONBody[briefing.Occasion]
) -> briefing.Briefing:
    """What a hook tells an agent: at the start of a conversation, or for a prompt."""
    return await briefing.brief_agent(tenant, repo, data)


@post("/api/repos/conversations", status_code=200, opt=EDITS)
async def keep_turns(
    tenant: CurrentTenant, repo: Repo, data: JSONBody[conversations.Turns]
) -> conversations.Kept:
    """Keep the lessons in some turns of a conversation with a coding agent. The turns are not kept."""
    return await conversations.keep_turns(tenant, repo, data)


@get("/api/repos/conversations", opt=READS)
async def list_agent_conversations(
    tenant: CurrentTenant, repo: Repo
) -> Page[conversations.AgentConversation]:
    """List the latest 30 conversations, with what each left."""
    return Page(items=await conversations.list_conversations(tenant, repo))


@delete("/api/repos/conversations/{id:uuid}", opt=EDITS)
async def forget_agent_conversation(tenant: CurrentTenant, repo: Repo, id: FromPath[UUID]) -> None:
    """Move all that a conversation left to the trash."""
    await conversations.forget_conversation(tenant, repo, id)


@post("/api/repos/recall", status_code=200, opt=READS)
async def recall_memories(tenant: CurrentTenant, repo: Repo, data: JSONBody[search.Search]) -> search.Matches:
    """Search a repository and its layers."""
    return await search.search_memories(tenant, repo, data)


@post("/api/repos/memories", opt=needs(Scope.OBSERVE))
async def store_memory(
    tenant: CurrentTenant, repo: Repo, data: JSONBody[memories.AuthoredMemory]
) -> Response[memories.Stored]:
    """Store a memory. The same text again gives 200 and the first one."""
    stored = await memories.store_memory(tenant, repo, data, data.author)
    return Response(stored, status_code=200 if stored.repeat else 201)


@post("/api/repos/memories/{id:uuid}/feedback", opt=EDITS, status_code=200)
async def judge_memory(
    tenant: CurrentTenant, repo: Repo, id: FromPath[UUID], data: JSONBody[Feedback]
) -> Standing:
    """Say whether a memory was of use."""
    return await memories.judge_memory(tenant, repo, memories.Verdict(id=id, used=data.used))


@post("/api/repos/memories/{id:uuid}/forget", opt=EDITS, status_code=200)
async def forget_memory(
    tenant: CurrentTenant, repo: Repo, id: FromPath[UUID], data: JSONBody[ForgetReason]
) -> memories.Memory:
    """Move a memory to the trash."""
    return await memories.forget_memory(tenant, repo, memories.Forgetting(id=id, reason=data.reason))


@get("/api/repos/memories/{id:uuid}/history", opt=READS)
async def trace_memory(tenant: CurrentTenant, repo: Repo, id: FromPath[UUID]) -> memories.Lineage:
    """What a memory replaced, and what replaced it."""
    return await memories.trace_memory(tenant, repo, memories.MemoryId(id=id))


@get("/api/repos/intake", opt=READS)
async def get_intake_state(tenant: CurrentTenant, repo: Repo) -> IntakeState:
    """Whether automatic intake applies."""
    return IntakeState(automatic=await intake.wants_automatic_intake(tenant, repo))


@post("/api/repos/intake", opt=EDITS, status_code=200)
async def take_in_files(
    tenant: CurrentTenant, repo: Repo, data: JSONBody[intake.Intake]
) -> intake.IntakeReport:
    """Bring a repository's memories in step with the text of its files."""
    return await intake.take_in(tenant, repo, data)


@get("/api/repos/links", opt=READS)
async def list_repository_links(tenant: CurrentTenant, repo: Repo) -> Page[linked_repos.Link]:
    """List a repository's links."""
    return Page(items=await linked_repos.list_links(tenant, repo))


@post("/api/repos/links", opt=EDITS)
async def link_repository(
    tenant: CurrentTenant, repo: Repo, data: JSONBody[linked_repos.NewLink]
) -> linked_repos.Link:
    """Link a repository to another."""
    return await linked_repos.link_repository(tenant, repo, data)


@delete("/api/repos/links/{id:uuid}", opt=WRITES)
async def remove_repository_link(tenant: CurrentTenant, id: FromPath[UUID]) -> None:
    """Take a link away."""
    await linked_repos.remove_link(tenant, id)


@post("/api/repos/consolidate", opt=EDITS, status_code=200)
async def consolidate_repository(tenant: CurrentTenant, repo: Repo, data: JSONBody[upkeep.Upkeep]) -> Run:
    """Draw insights from related observations, and answer when it is done."""
    return await upkeep.consolidate(tenant, repo, data)


@post("/api/repos/maintenance", opt=EDITS, status_code=200)
async def maintain_repository(tenant: CurrentTenant, repo: Repo, data: JSONBody[upkeep.Upkeep]) -> Run:
    """Expire and fold memories, and answer when it is done."""
    return await upkeep.maintain(tenant, repo, data)


@get("/api/repos/export", opt=READS)
async def export_repository(tenant: CurrentTenant, repo: Repo) -> export.Exported:
    """A repository's memories as Markdown."""
    return await export.export_markdown(tenant, repo)


@post("/api/repos/packs/export", status_code=200, opt=READS)
async def export_pack(
    tenant: CurrentTenant, repo: Repo, data: JSONBody[export.PackChoice]
) -> export.Exported:
    """A repository's memories as an `.eidet` pack."""
    return await export.export_pack(tenant, repo, data)


@get("/api/repos/packs", opt=READS)
async def list_packs(tenant: CurrentTenant) -> Page[packs.InstalledPack]:
    """List the packs that were imported."""
    return Page(items=await packs.list_packs(tenant))


@post("/api/repos/packs", opt=EDITS, status_code=200)
async def import_pack(
    tenant: CurrentTenant, repo: Repo, data: JSONBody[packs.PackImport]
) -> packs.PackReport:
    """Mount a pack on a repository, or take it in as the repository's own memories."""
    return await packs.import_pack(tenant, repo, data)


@delete("/api/repos/packs/{id:uuid}", opt=WRITES)
async def remove_pack(tenant: CurrentTenant, id: FromPath[UUID]) -> None:
    """Erase a pack, by the id of its space."""
    await packs.remove_pack(tenant, id)


@get("/api/repos/quality", opt=READS)
async def assess_quality(tenant: CurrentTenant, repo: Repo) -> quality.Quality:
    """Score a repository's memory, with suggestions."""
    return await quality.assess_quality(tenant, repo)


@get("/api/repos/settings", opt=READS)
async def get_repository_settings(tenant: CurrentTenant, repo: Repo) -> preferences.Preferences:
    """A repository's settings."""
    return await preferences.get_preferences(tenant, repo)


@patch("/api/repos/settings", opt=EDITS)
async def change_repository_settings(
    tenant: CurrentTenant, repo: Repo, data: JSONBody[preferences.PreferenceEdit]
) -> preferences.Preferences:
    """Change a repository's settings, making the repository if it is new."""
    return await preferences.change_preferences(tenant, repo, data)


routes = [
    list_repositories,
    get_repository_context,
    brief_agent,
    keep_turns,
    list_agent_conversations,
    forget_agent_conversation,
    recall_memories,
    store_memory,
    judge_memory,
    forget_memory,
    trace_memory,
    get_intake_state,
    take_in_files,
    list_repository_links,
    link_repository,
    remove_repository_link,
    consolidate_repository,
    maintain_repository,
    export_repository,
    export_pack,
    list_packs,
    import_pack,
    remove_pack,
    assess_quality,
    get_repository_settings,
    change_repository_settings,
]
