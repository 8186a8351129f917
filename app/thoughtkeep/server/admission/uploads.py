"""Read a multipart form as it arrives, so that its file is never held in memory or written to disk."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any

from litestar.exceptions import InternalServerException
from litestar.openapi.spec import OpenAPIMediaType, OpenAPIType, Operation, RequestBody, Schema
from multipart import MultipartError, MultipartSegment, PushMultipartParser

from thoughtkeep.core.errors import Invalid, Problem
from thoughtkeep.server.admission.access import HttpRequest
from thoughtkeep.server.admission.bodies import SILENCE_SECONDS

# Room for the form around a file. The file itself is measured as it arrives.
FORM_BYTES = 64 * 1024
MAX_FIELDS = 100
_HOW = "Send multipart/form-data, with one file in the field `file`."


class TakesFile(Operation):
    """Litestar cannot tell the body of a route that reads its own stream."""

    fields: dict[str, Schema] = {}

    def __init__(self, **given: Any) -> None:
        file = Schema(type=OpenAPIType.STRING, content_media_type="application/octet-stream")
        form = Schema(type=OpenAPIType.OBJECT, properties={"file": file, **self.fields}, required=["file"])
        body = RequestBody(content={"multipart/form-data": OpenAPIMediaType(schema=form)}, required=True)
        super().__init__(**given)
        self.request_body = body


class StreamedForm:
    """`file_name` and `fields` are complete once `file()` has ended."""

    def __init__(self, request: HttpRequest, most_bytes: int = FORM_BYTES) -> None:
        self._request, self._most_bytes = request, most_bytes
        self.file_name = ""
        self.values: dict[str, list[str]] = {}

    @property
    def fields(self) -> dict[str, str]:
        """The last value of each."""
        return {name: values[-1] for name, values in self.values.items()}

    async def file(self) -> AsyncIterator[bytes]:
        """The bytes of the field `file`."""
        name, value, size = "", bytearray(), 0
        async for event in self._events():
            if isinstance(event, MultipartSegment):
                name, value = event.name or "", bytearray()
                if name == "file" and self.file_name:
                    raise Invalid(f"file: there is more than one. {_HOW}")
                if name == "file":
                    self.file_name = (event.filename or "upload")[-400:]
            elif event and name == "file":
                yield bytes(event)
            elif event:
                value += event
                if (size := size + len(event)) > self._most_bytes:
                    raise Invalid(f"The fields other than `file` are over {self._most_bytes:,} bytes. {_HOW}")
            elif event is None and value:
                self.values.setdefault(name, []).append(value.decode(errors="replace"))
        if not self.file_name:
            raise Invalid(f"file: it is missing. {_HOW}", code="missing_file")

    async def _events(self) -> AsyncIterator[MultipartSegment | bytes | bytearray | None]:
        media_type, parameters = self._request.content_type
        if media_type != "multipart/form-data" or not parameters.get("boundary"):
            raise Invalid(_HOW)
        chunks = self._request.stream()
        try:
            with PushMultipartParser(parameters["boundary"], max_segment_count=MAX_FIELDS) as parser:
                while chunk := await _next(chunks):
                    for event in parser.parse(chunk):
                        yield event
        except MultipartError:
            raise Invalid(f"The form is cut off or malformed. {_HOW}") from None


async def _next(chunks: AsyncIterator[bytes]) -> bytes:
    try:
        async with asyncio.timeout(SILENCE_SECONDS):
            return await anext(chunks, b"")
    except TimeoutError:
        raise Problem(f"No more of the body came for {SILENCE_SECONDS} s. Send it again.") from None
    except InternalServerException:  # Litestar's word for a sender that has gone.
        raise Problem("The connection closed before the body was complete.") from None
