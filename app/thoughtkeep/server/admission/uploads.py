"""Read a multipart form as it arrives, so that its file is never held in memory or written to disk."""

from collections.abc import AsyncIterator

from multipart import MultipartError, MultipartSegment, PushMultipartParser

from thoughtkeep.core.errors import Invalid
from thoughtkeep.server.admission.access import HttpRequest

MAX_FIELDS = 20
MAX_FIELD_BYTES = 4_000
_HOW = "Send multipart/form-data, with one file in the field `file`."


class StreamedForm:
    """`file_name` and `fields` are complete once `file()` has ended."""

    def __init__(self, request: HttpRequest) -> None:
        self._request = request
        self.file_name = ""
        self.fields: dict[str, str] = {}

    async def file(self) -> AsyncIterator[bytes]:
        """The bytes of the field `file`."""
        name, value = "", b""
        async for event in self._events():
            if isinstance(event, MultipartSegment):
                name, value = event.name or "", b""
                if name == "file" and self.file_name:
                    raise Invalid(f"file: there is more than one. {_HOW}")
                if name == "file":
                    self.file_name = (event.filename or "upload")[-400:]
            elif event and name == "file":
                yield bytes(event)
            elif event:
                value += event
                if len(value) > MAX_FIELD_BYTES:
                    raise Invalid(f"A field other than `file` is over {MAX_FIELD_BYTES:,} bytes. {_HOW}")
                self.fields[name] = value.decode(errors="replace")
        if not self.file_name:
            raise Invalid(f"file: it is missing. {_HOW}")

    async def _events(self) -> AsyncIterator[MultipartSegment | bytes | bytearray | None]:
        media_type, parameters = self._request.content_type
        if media_type != "multipart/form-data" or not parameters.get("boundary"):
            raise Invalid(_HOW)
        try:
            with PushMultipartParser(parameters["boundary"], max_segment_count=MAX_FIELDS) as parser:
                async for chunk in self._request.stream():
                    for event in parser.parse(chunk):
                        yield event
        except MultipartError:
            raise Invalid(f"The form is cut off or malformed. {_HOW}") from None
