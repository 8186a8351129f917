"""Keep a file, and give it back."""

import re
from typing import Annotated, Any
from urllib.parse import quote
from uuid import UUID

from litestar import Response, get, post
from litestar.openapi import ResponseSpec
from litestar.openapi.spec import OpenAPIType, Schema
from litestar.params import FromPath, FromQuery, QueryParameter
from litestar.response import Stream

from thoughtkeep.core.errors import Invalid, Problem
from thoughtkeep.core.turns import Turns
from thoughtkeep.features.files import contents
from thoughtkeep.features.files.chunks import Uploads, read_bytes
from thoughtkeep.features.files.keep import keep_file
from thoughtkeep.features.files.media_types import UNKNOWN
from thoughtkeep.memory.thoughts.schemas import Draft, FileInfo, Thought
from thoughtkeep.server.admission.access import EDITS, READS, WRITES, CurrentTenant, HttpRequest
from thoughtkeep.server.admission.bodies import STREAMS_BODY
from thoughtkeep.server.admission.uploads import FORM_BYTES, StreamedForm, TakesFile

FIELDS = ("text", "space", "tags", "client_id", "captured_at", "category")
BYTES_A_CHARACTER = 4

# A browser shows these without running anything in them. All else is only ever a download.
_SHOWN = re.compile(r"image/(?:jpeg|png|gif|webp|avif|heic)|(?:audio|video)/.+|application/pdf|text/plain")
_POLICY = "default-src 'none'; img-src 'self'; media-src 'self'; frame-ancestors 'none'"
_RANGE = re.compile(r"bytes=(\d{0,18})-(\d{0,18})")
# Bounds the memory, and the room on the disk, that an account's unfinished uploads take.
_uploading = Turns(4)


class RangeNotSatisfiable(Problem):
    status = 416
    code = "range_not_satisfiable"


class TakesFileAndFields(TakesFile):
    fields = {name: Schema(type=OpenAPIType.STRING) for name in FIELDS}


@post(
    "/api/files",
    operation_class=TakesFileAndFields,
    opt={**STREAMS_BODY, **WRITES},
    request_max_body_size=None,
    responses={200: ResponseSpec(Thought, description="It was kept before.", generate_examples=False)},
)
async def capture_file(request: HttpRequest, tenant: CurrentTenant) -> Response[Thought]:
    """Keep the multipart field `file` as a thought, with `text` as its caption. It is read in the background.

    A repeated `client_id` gives 200 and the same thought.
    """
    longest = BYTES_A_CHARACTER * tenant.settings.max_text_length + FORM_BYTES
    form = StreamedForm(request, longest)
    async with _uploading.of(tenant.id), Uploads(tenant) as uploads:
        upload = await uploads.receive(form.file(), (request.content_length or 0) - longest - FORM_BYTES)
        captured = await keep_file(tenant, upload, form.file_name, _draft(form))
    return Response(captured.thought, status_code=201 if captured.created else 200)


@get("/api/thoughts/{id:uuid}/file", opt=READS, media_type=UNKNOWN)
async def get_file(
    request: HttpRequest, tenant: CurrentTenant, id: FromPath[UUID], download: FromQuery[bool] = False
) -> Stream:
    """A thought's file as it was sent, or with `Range` a part of it."""
    file = await contents.get_file(tenant, id)
    media_type = file.media_type if _SHOWN.fullmatch(file.media_type) else UNKNOWN
    headers = _headers(file, inline=media_type != UNKNOWN and not download)
    is_current = request.headers.get("if-range", headers["ETag"]) == headers["ETag"]
    part = _range(request.headers.get("range", ""), file.size) if is_current else None
    start, stop = part or (0, file.size)
    headers["Content-Length"] = str(stop - start)
    if part:
        headers["Content-Range"] = f"bytes {start}-{stop - 1}/{file.size}"
    data = read_bytes(tenant, id, start, stop)
    return Stream(data, media_type=media_type, headers=headers, status_code=206 if part else 200)


@get("/api/thoughts/{id:uuid}/thumbnail", opt=READS, media_type="image/jpeg")
async def get_thumbnail(tenant: CurrentTenant, id: FromPath[UUID]) -> Response[bytes]:
    """A small JPEG of a picture, or of a document's first page."""
    headers = {"Content-Security-Policy": f"{_POLICY}; sandbox"}
    return Response(await contents.get_thumbnail(tenant, id), media_type="image/jpeg", headers=headers)


@get("/api/thoughts/{id:uuid}/contents", opt=READS)
async def get_file_contents(
    tenant: CurrentTenant,
    id: FromPath[UUID],
    section: Annotated[int | None, QueryParameter(ge=1)] = None,
    limit: Annotated[int | None, QueryParameter(ge=1, le=100)] = None,
) -> contents.Contents:
    """How far a thought's file has been read, and its text from this `section` on."""
    return await contents.get_contents(tenant, id, section or 1, limit)


@post("/api/thoughts/{id:uuid}/read", opt=EDITS, status_code=202)
async def read_file_again(tenant: CurrentTenant, id: FromPath[UUID]) -> Thought:
    """Have a thought's file read again, after a limit was raised, say."""
    return await contents.read_again(tenant, id)


def _draft(form: StreamedForm) -> Draft:
    if unknown := [name[:60] for name in form.fields if name not in FIELDS]:
        raise Invalid(f"{unknown[0]}: there is no such field. Send `file`, and any of {', '.join(FIELDS)}.")
    fields: dict[str, Any] = {name: value for name, value in form.fields.items() if value.strip()}
    if len(tags := [tag for tag in form.values.get("tags", ()) if tag.strip()]) > 1:
        fields["tags"] = tags
    # A browser's form ends each line with a carriage return.
    return Draft.model_validate(fields | {"text": fields.get("text", "").replace("\r\n", "\n")})


def _headers(file: FileInfo, *, inline: bool) -> dict[str, str]:
    plain = re.sub(r"[^\w .()-]", "_", file.name, flags=re.ASCII)
    names = f"filename=\"{plain}\"; filename*=UTF-8''{quote(file.name, safe='')}"
    # Browsers do not start their viewer of PDFs in a sandbox. It runs apart from the page's origin anyway.
    is_viewed = inline and file.media_type == "application/pdf"
    return {
        "Content-Disposition": f"{'inline' if inline else 'attachment'}; {names}",
        "Content-Security-Policy": f"{_POLICY}; object-src 'self'" if is_viewed else f"{_POLICY}; sandbox",
        "Cross-Origin-Resource-Policy": "same-origin",
        "Accept-Ranges": "bytes",
        "ETag": f'"{file.sha256}"',
    }


def _range(header: str, size: int) -> tuple[int, int] | None:
    """The start and the stop of a single range. Any other kind is answered with the whole, as HTTP allows."""
    found = _RANGE.fullmatch(header.strip())
    first, last = found.groups() if found else ("", "")
    if not (first or last) or (first and last and int(last) < int(first)):
        return None
    start = int(first) if first else max(0, size - int(last))
    if start >= size:
        raise RangeNotSatisfiable(f"The file has {size:,} bytes. Ask for a range within them.")
    return start, min(int(last) + 1, size) if first and last else size


routes = [capture_file, get_file, get_thumbnail, get_file_contents, read_file_again]
