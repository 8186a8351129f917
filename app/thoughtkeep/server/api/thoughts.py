"""Capture, list, read, edit and forget thoughts."""

from typing import Annotated, Any, cast
from uuid import UUID

from litestar import Response, delete, get, patch, post
from litestar.di import NamedDependency
from litestar.openapi import ResponseSpec
from litestar.params import FromPath, FromQuery, JSONBody, QueryParameter
from litestar.response import Stream
from pydantic import SkipValidation, ValidationError

from thoughtkeep.core.errors import Invalid, Problem, TooLarge
from thoughtkeep.core.fields import Input, Output, Page
from thoughtkeep.core.tenant import Scope
from thoughtkeep.memory.capture import edit, forget, write
from thoughtkeep.memory.enrich.progress import NDJSON, stage_lines
from thoughtkeep.memory.thoughts import browse, read
from thoughtkeep.memory.thoughts.schemas import Draft, Thought
from thoughtkeep.server.admission.access import EDITS, READS, WRITES, CurrentTenant, HttpRequest, needs
from thoughtkeep.server.admission.problems import ProblemDetails, as_problem, details_of
from thoughtkeep.server.admission.queries import QueryModel


class Batch(Input):
    # Each is validated alone, so that a bad one fails in its own place.
    thoughts: SkipValidation[list[Draft]]


class BatchResult(Output):
    """Has `id` or `error`, never both."""

    id: UUID | None = None
    created: bool | None = None
    error: ProblemDetails | None = None


class BatchResults(Output):
    results: list[BatchResult]


class TagList(Output):
    items: list[browse.TagCount]


@post(
    "/api/thoughts",
    opt=needs(Scope.OBSERVE),
    responses={200: ResponseSpec(Thought, description="It was kept before.", generate_examples=False)},
)
async def capture_thought(
    request: HttpRequest, tenant: CurrentTenant, data: JSONBody[Draft]
) -> Response[Thought]:
    """Keep a thought. A repeated `client_id` gives 200 and the same thought.

    With `Accept: application/x-ndjson`, the reply is instead a line for each stage, as it finishes.
    """
    streams = NDJSON in request.headers.get("accept", "")
    if streams:
        tenant.require(Scope.READ)
    captured = await write.capture(tenant, data)
    status = 201 if captured.created else 200
    if streams:
        return cast(
            Response[Thought],
            Stream(stage_lines(tenant, captured.thought.id), media_type=NDJSON, status_code=status),
        )
    return Response(captured.thought, status_code=status)


@post("/api/thoughts/batch", status_code=200, opt=needs(Scope.OBSERVE))
async def capture_batch(tenant: CurrentTenant, data: JSONBody[Batch]) -> Response[BatchResults]:
    """Keep many thoughts. The results are in the same order, and a refused one stops no other."""
    sent: Any = data.thoughts
    if not isinstance(sent, list):
        raise Invalid("thoughts: give a list.")
    if len(sent) > tenant.settings.max_batch:
        raise TooLarge(
            f"A batch holds at most {tenant.settings.max_batch} thoughts. Split it.", code="batch_too_large"
        )
    parsed = [_parse(each) for each in sent]
    outcomes = iter(await write.capture_many(tenant, [each for each in parsed if isinstance(each, Draft)]))
    results = [
        BatchResult(error=details_of(outcome))
        if isinstance(outcome, Problem)
        else BatchResult(id=outcome.thought.id, created=outcome.created)
        for outcome in (next(outcomes) if isinstance(each, Draft) else each for each in parsed)
    ]
    return Response(
        BatchResults(results=results),
        type_encoders={BatchResults: lambda reply: reply.model_dump(mode="json", exclude_none=True)},
    )


@get("/api/thoughts", opt=READS, dependencies={"wanted": QueryModel(browse.ThoughtFilter)})
async def list_thoughts(
    tenant: CurrentTenant, wanted: NamedDependency[browse.ThoughtFilter]
) -> Page[Thought]:
    """List thoughts, newest first."""
    return await browse.list_thoughts(tenant, wanted)


@get("/api/thoughts/{id:uuid}", opt=READS)
async def get_thought(tenant: CurrentTenant, id: FromPath[UUID]) -> Thought:
    """Read one thought, also from the trash."""
    return await read.get_thought(tenant, id)


@get("/api/thoughts/{id:uuid}/history", opt=READS)
async def get_history(
    tenant: CurrentTenant,
    id: FromPath[UUID],
    limit: Annotated[int | None, QueryParameter(ge=1)] = None,
    cursor: FromQuery[str | None] = None,
) -> read.History:
    """A thought's versions, the latest page first, and the thoughts that it replaced or was replaced by."""
    return await read.get_history(tenant, id, browse.page_size(tenant.settings, limit), cursor)


@patch("/api/thoughts/{id:uuid}", opt=EDITS)
async def edit_thought(tenant: CurrentTenant, id: FromPath[UUID], data: JSONBody[edit.Change]) -> Thought:
    """Change a thought. A new text makes a version."""
    return await edit.edit_thought(tenant, id, data)


@delete("/api/thoughts/{id:uuid}", opt=WRITES)
async def delete_thought(
    tenant: CurrentTenant,
    id: FromPath[UUID],
    purge: FromQuery[bool] = False,
    reason: Annotated[str | None, QueryParameter(max_length=2_000)] = None,
    version: FromQuery[int | None] = None,
    if_trashed: FromQuery[bool] = False,
) -> None:
    """Move a thought to the trash, or with `purge` erase it for good.

    It is a 409 if the thought has left the `version` given, or with `if_trashed` the trash.
    """
    await forget.forget_thought(
        tenant, id, purge=purge, reason=reason, version=version, if_trashed=if_trashed
    )


@post("/api/thoughts/{id:uuid}/restore", opt=EDITS, status_code=200)
async def restore_thought(tenant: CurrentTenant, id: FromPath[UUID]) -> Thought:
    """Bring a thought back from the trash."""
    return await forget.restore_thought(tenant, id)


@get("/api/tags", opt=READS)
async def list_tags(
    tenant: CurrentTenant, limit: Annotated[int, QueryParameter(ge=1, le=1_000)] = 100
) -> TagList:
    """The commonest tags."""
    return TagList(items=await browse.list_tags(tenant, limit))


def _parse(sent: Any) -> Draft | Problem:
    try:
        return Draft.model_validate(sent)
    except ValidationError as error:
        return as_problem(error)


routes = [
    capture_thought,
    capture_batch,
    list_thoughts,
    get_thought,
    get_history,
    edit_thought,
    delete_thought,
    restore_thought,
    list_tags,
]
