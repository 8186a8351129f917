"""A limit on a request's line and headers, which uvicorn's httptools protocol does not have."""

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

# Room for the longest query, in a script that takes twelve bytes a character in a URL.
MAX_HEAD_BYTES = 64 * 1024
_STEP = 8 * 1024


class BoundedHeads(HttpToolsProtocol):
    _bytes_of_no_body = 0

    def data_received(self, data: bytes) -> None:
        # In steps, so that the parser never gets far past the limit.
        for start in range(0, len(data), _STEP):
            step = data[start : start + _STEP]
            self._bytes_of_no_body += len(step)
            super().data_received(step)
            if self.transport.is_closing():
                return
            if self._bytes_of_no_body >= MAX_HEAD_BYTES:
                self.send_400_response(f"The URL and headers are over the limit of {MAX_HEAD_BYTES:,} bytes.")
                return

    def on_body(self, body: bytes) -> None:
        self._bytes_of_no_body = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._bytes_of_no_body = 0
        super().on_message_complete()
