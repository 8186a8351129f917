"""Store, judge, forget and trace one memory of a repository."""

from datetime import datetime
from uuid import UUID

from pydantic import AliasChoices, Field

from thoughtkeep.core.fields import AnyCase, Input, Moment, Output, Reason, Share, Tags
from thoughtkeep.core.tenant import Scope, Tenant
from thoughtkeep.features.coding.repository import (
    GivenType,
    MemoryType,
    Provenance,
    ensure_repository,
    own_memory,
    readable_memory,
    type_of,
)
from thoughtkeep.features.coding.similar import find_similar
from thoughtkeep.memory.capture.forget import forget_thought
from thoughtkeep.memory.capture.prepare import prepare
from thoughtkeep.memory.capture.repeats import find_same_text, strengthen, told_of
from thoughtkeep.memory.capture.store import CapturedThought
from thoughtkeep.memory.capture.write import capture
from thoughtkeep.memory.recall.feedback import Standing, give_feedback
from thoughtkeep.memory.spaces.spaces import as_repository
from thoughtkeep.memory.thoughts.read import get_history, load_thought
from thoughtkeep.memory.thoughts.schemas import (
    DEFAULT_CONFIDENCE,
    DEFAULT_IMPORTANCE,
    Author,
    FullDraft,
    Thought,
    Version,
)


class NewMemory(Input):
    content: str
    """What was learned, in words that will make sense in a later session."""
    type: GivenType
    """observation: a fact noticed. insight: a cause or decision understood. procedure: the steps for
    something. heuristic: a rule of thumb."""
    tags: Tags = Field([])
    importance: Share = DEFAULT_IMPORTANCE
    supersedes: UUID | None = None
    """The id of a memory that this one corrects or replaces."""
    provenance: Provenance = "agent_inferred"
    """user_stated if the user said it; it then starts with more confidence."""
    forget_after: Moment | None = None
    """For a fact that will stop being true: when."""


class AuthoredMemory(NewMemory):
    author: AnyCase[Author] = "agent"
    """What a `user` wrote skips the noise gate, and neither expires nor is folded."""


class MemoryId(Input):
    id: UUID


class Verdict(MemoryId):
    used: bool = Field(validation_alias=AliasChoices("used", "was_used"))
    """True if the memory helped, false if it was wrong or beside the point."""


class Forgetting(MemoryId):
    reason: Reason | None = None


class Memory(Output):
    id: UUID
    type: MemoryType
    content: str
    tags: list[str]
    importance: float
    confidence: float
    provenance: str | None
    repo: str
    """The repository, shared space or pack that holds it."""
    source: str | None
    """The file or pack that it came from."""
    created_at: datetime
    superseded_by: UUID | None
    forget_after: datetime | None
    forgotten_at: datetime | None
    forget_reason: str | None


class Stored(Memory):
    repeat: bool
    """True if this text was there already: that memory was strengthened, and nothing was added."""
    similar: Memory | None
    note: str | None


class Lineage(Output):
    chain: list[Memory]
    """The memories that superseded one another, oldest first."""
    versions: list[Version]
    """The latest edits of the one that was asked for."""
    next_cursor: str | None = None
    """Gives the earlier ones, at /api/thoughts/{id}/history."""


def memory_of(thought: Thought) -> Memory:
    """A thought, in a coding agent's terms."""
    return Memory(
        id=thought.id,
        type=type_of(thought.category),
        content=thought.text,
        tags=thought.tags,
        importance=thought.importance,
        confidence=thought.confidence,
        provenance=thought.provenance,
        repo=thought.space,
        source=thought.source,
        created_at=thought.captured_at,
        superseded_by=thought.superseded_by,
        forget_after=thought.forget_after,
        forgotten_at=thought.trashed_at,
        forget_reason=thought.trash_reason,
    )


async def store_memory(tenant: Tenant, repo: str, new: NewMemory, author: Author = "agent") -> Stored:
    """Keep a memory, and name any that it nearly repeats."""
    tenant.require(Scope.OBSERVE)
    async with tenant.transaction() as db:
        space = await ensure_repository(db, tenant, repo)
        if new.supersedes:
            await own_memory(db, tenant, repo, new.supersedes)
    draft = FullDraft(
        text=new.content,
        space=as_repository(space.name),
        category=new.type,
        tags=new.tags,
        importance=new.importance,
        confidence=DEFAULT_CONFIDENCE["user" if new.provenance == "user_stated" else "agent"],
        supersedes=new.supersedes,
        forget_after=new.forget_after,
        author=author,
        provenance=new.provenance,
    )
    # Capture keeps whatever a person repeats. Here that would be a second line for every agent to read.
    first = await _said_before(tenant, space.id, draft) if author == "user" and not new.supersedes else None
    captured = first or await capture(tenant, draft)
    similar = note = None
    if not captured.created:
        note = "This was stored already, so that memory was strengthened."
    elif tenant.grant.allows(Scope.READ) and (found := await find_similar(tenant, captured.thought)):
        similar = memory_of(found)
        note = (
            f"Stored, but {found.id} is similar. If this replaces it, forget that one; "
            "next time, pass its id as `supersedes`."
        )
    return Stored(
        **vars(memory_of(captured.thought)) | {"repo": space.name},
        repeat=not captured.created,
        similar=similar,
        note=note,
    )


async def _said_before(tenant: Tenant, space_id: UUID, draft: FullDraft) -> CapturedThought | None:
    async with tenant.transaction() as db:
        first = await find_same_text(db, tenant, space_id, draft.text, "user")
        if first is None:
            return None
        await strengthen(db, first)
        thought = await load_thought(db, tenant, first)
    return CapturedThought(told_of(tenant, prepare(tenant, draft), thought), created=False)


async def judge_memory(tenant: Tenant, repo: str, verdict: Verdict) -> Standing:
    """Record whether a recalled memory was of use."""
    async with tenant.transaction() as db:
        await readable_memory(db, tenant, repo, verdict.id)
    return await give_feedback(tenant, verdict.id, verdict.used)


async def forget_memory(tenant: Tenant, repo: str, wanted: Forgetting) -> Memory:
    """Move a memory to the trash, where its history can still be read."""
    async with tenant.transaction() as db:
        await own_memory(db, tenant, repo, wanted.id)
    await forget_thought(tenant, wanted.id, reason=wanted.reason)
    async with tenant.transaction() as db:
        return memory_of(await own_memory(db, tenant, repo, wanted.id))


async def trace_memory(tenant: Tenant, repo: str, wanted: MemoryId) -> Lineage:
    """What a memory replaced, what replaced it, and how it was edited."""
    async with tenant.transaction() as db:
        await readable_memory(db, tenant, repo, wanted.id)
    history = await get_history(tenant, wanted.id)
    return Lineage(
        chain=[memory_of(thought) for thought in history.chain],
        versions=history.versions,
        next_cursor=history.next_cursor,
    )
