"""Tools to capture, read, edit and delete a thought."""

from collections.abc import Mapping
from datetime import datetime
from typing import Literal
from uuid import UUID

from thoughtkeep.core.errors import Invalid
from thoughtkeep.core.fields import AnyCase, Input, Moment, Name, Reason, Tags
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.tools.tool import EDITS, OBSERVES, READS, WRITES, CamelOutput, Tool
from thoughtkeep.memory.capture import edit, forget, write
from thoughtkeep.memory.capture.requests import change_for
from thoughtkeep.memory.facts.related import Related, related_to
from thoughtkeep.memory.spaces.spaces import claim_personal
from thoughtkeep.memory.thoughts import read
from thoughtkeep.memory.thoughts.schemas import Author, Draft, Enrichment, Status, Thought

NOT_LOOKED_FOR = "It is kept, but related thoughts could not be looked for just now."


class ShownThought(CamelOutput):
    id: UUID
    text: str
    category: str | None
    tags: list[str]
    status: Status
    author: Author
    space: str
    created_at: datetime
    version: int
    enrichment: Enrichment
    superseded_by: UUID | None = None
    outdated_by: UUID | None = None
    finished_by: UUID | None = None
    trashed_at: datetime | None = None


def shown(thought: Thought) -> ShownThought:
    return ShownThought.model_validate({**vars(thought), "created_at": thought.captured_at})


class CaptureArguments(Input):
    raw: str
    """Complete in itself: name who and what."""
    captured_at: Moment | None = None
    """When it was said, if not now."""
    as_user: bool = False
    """These are the user's own words."""
    tags: Tags = []
    category: Name | None = None
    """Such as task or decision. By default it is classified."""
    space: Name | None = None
    """Only if the user names one."""
    supersedes: UUID | None = None
    """The thought that this replaces."""
    forget_after: Moment | None = None
    """When it stops being true or useful."""
    client_id: Name | None = None
    """Makes a retry safe."""


class CaptureResult(CamelOutput):
    thought_id: UUID
    status: Literal["captured", "already_captured"]
    thought: ShownThought
    related: list[Related]
    """Earlier thoughts that it may outdate or repeat."""
    note: str | None = None


async def capture_thought(tenant: Tenant, arguments: CaptureArguments) -> CaptureResult:
    fields = arguments.model_dump(exclude={"raw", "as_user"})
    draft = Draft(text=arguments.raw, author="user" if arguments.as_user else "agent", **fields)
    await claim_personal(tenant, draft.space)
    captured = await write.capture(tenant, draft)
    related = await related_to(tenant, captured.thought)
    return CaptureResult(
        thought_id=captured.thought.id,
        status="captured" if captured.created else "already_captured",
        thought=shown(captured.thought),
        related=related or [],
        note=NOT_LOOKED_FOR if related is None else None,
    )


class GetArguments(Input):
    thought_id: UUID
    cursor: str | None = None
    """A `nextCursor`, for earlier versions."""


class ShownVersion(CamelOutput):
    version: int
    text: str
    written_at: datetime


class GetResult(CamelOutput):
    thought_id: UUID
    thought: ShownThought
    raw_text: str
    history: list[ShownVersion]
    """Its latest versions, oldest first."""
    next_cursor: str | None = None
    chain: list[ShownThought]
    """The other thoughts that it replaced or was replaced by, oldest first."""
    outdated_by: ShownThought | None = None


async def get_thought(tenant: Tenant, arguments: GetArguments) -> GetResult:
    history = await read.get_history(tenant, arguments.thought_id, cursor=arguments.cursor)
    thought = next(each for each in history.chain if each.id == arguments.thought_id)
    successor = await read.get_thought(tenant, thought.outdated_by) if thought.outdated_by else None
    return GetResult(
        thought_id=thought.id,
        thought=shown(thought),
        raw_text=thought.raw_text,
        history=[ShownVersion.model_validate(vars(version)) for version in history.versions],
        next_cursor=history.next_cursor,
        chain=[shown(each) for each in history.chain if each is not thought],
        outdated_by=successor and shown(successor),
    )


class Base(Input):
    tags: Tags | None = None
    status: AnyCase[Status] | None = None


class EditArguments(Input):
    thought_id: UUID
    raw_text: str | None = None
    """The whole new text."""
    edit_request: Reason | None = None
    """Such as "mark done", or a change in words."""
    tags: Tags | None = None
    """Replaces its tags."""
    status: AnyCase[Status] | None = None
    version: int | None = None
    """The one that you read."""
    base: Base | None = None
    """What you read, so that later changes are kept."""


class EditResult(CamelOutput):
    thought_id: UUID
    thought: ShownThought
    summary: str
    before: ShownThought
    after: ShownThought


async def pin_edit(tenant: Tenant, arguments: EditArguments, seen: Mapping[UUID, Thought]) -> EditArguments:
    """The same edit with its request worked out, and with all that it is based on."""
    thought = seen.get(arguments.thought_id) or await read.get_thought(tenant, arguments.thought_id)
    wanted = arguments.model_dump(include={"raw_text", "tags", "status"}, exclude_none=True)
    version = thought.version if arguments.version is None else arguments.version
    if arguments.edit_request:
        asked = await change_for(
            tenant, thought, arguments.edit_request, may_rewrite="raw_text" not in wanted
        )
        if asked.text not in (None, thought.text):
            wanted["raw_text"], version = asked.text, thought.version
        if asked.status and (asked.text is None or asked.status != thought.status):
            wanted.setdefault("status", asked.status)
    elif not wanted:
        raise Invalid("Give raw_text, edit_request, tags or status: there is nothing to change.")
    base = {name: getattr(thought, name) for name in wanted.keys() & Base.model_fields.keys()}
    base |= arguments.base.model_dump(exclude_none=True) if arguments.base else {}
    return EditArguments(thought_id=thought.id, version=version, base=Base(**base), **wanted)


async def edit_thought(tenant: Tenant, arguments: EditArguments) -> EditResult:
    before = await read.get_thought(tenant, arguments.thought_id)
    pinned = await pin_edit(tenant, arguments, {before.id: before})
    wanted = pinned.model_dump(exclude={"thought_id"}, exclude_none=True)
    if "raw_text" in wanted:
        wanted["text"] = wanted.pop("raw_text")
    after = await edit.edit_thought(tenant, before.id, edit.Change.model_validate(wanted))
    changed = [name for name in ("text", "status", "tags") if getattr(before, name) != getattr(after, name)]
    return EditResult(
        thought_id=after.id,
        thought=shown(after),
        summary=f"Changed its {' and '.join(changed)}. It is {after.status}."
        if changed
        else "Nothing changed.",
        before=shown(before),
        after=shown(after),
    )


class DeleteArguments(Input):
    thought_id: UUID
    reason: Reason | None = None
    version: int | None = None
    """The one that you read."""


class DeleteResult(CamelOutput):
    deleted: bool
    thought_id: UUID


async def pin_delete(
    tenant: Tenant, arguments: DeleteArguments, seen: Mapping[UUID, Thought]
) -> DeleteArguments:
    thought = seen.get(arguments.thought_id) or await read.get_thought(tenant, arguments.thought_id)
    return arguments.model_copy(update={"version": arguments.version or thought.version})


async def delete_thought(tenant: Tenant, arguments: DeleteArguments) -> DeleteResult:
    await forget.forget_thought(
        tenant, arguments.thought_id, reason=arguments.reason, version=arguments.version
    )
    return DeleteResult(deleted=True, thought_id=arguments.thought_id)


TOOLS = [
    Tool(
        name="capture_thought",
        title="Remember something",
        description="Keep one fact, preference, decision, plan or task in the user's long-term memory, when"
        " they ask or when it will matter later.",
        arguments=CaptureArguments,
        result=CaptureResult,
        run=capture_thought,
        reach=OBSERVES,
    ),
    Tool(
        name="get_thought",
        title="Read a thought",
        description="Read a thought in full, with its earlier versions.",
        arguments=GetArguments,
        result=GetResult,
        run=get_thought,
        reach=READS,
    ),
    Tool(
        name="edit_thought",
        title="Edit a thought",
        description="Correct a thought, or mark it done. If a fact has changed, capture the new one with "
        "`supersedes` instead.",
        arguments=EditArguments,
        result=EditResult,
        run=edit_thought,
        pin=pin_edit,
        reach=EDITS,
        destructive=True,
    ),
    Tool(
        name="delete_thought",
        title="Forget a thought",
        description="Move a thought to the trash, only when the user asks.",
        arguments=DeleteArguments,
        result=DeleteResult,
        run=delete_thought,
        pin=pin_delete,
        reach=WRITES,
        destructive=True,
        idempotent=True,
    ),
]
