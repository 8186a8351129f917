"""Files within a file. One that cannot be read does not keep the others from it."""

import hashlib
import io
from collections.abc import Iterator
from contextlib import contextmanager

from thoughtkeep.features.files import readers
from thoughtkeep.features.files.media_types import sniff
from thoughtkeep.features.files.readers.findings import (
    Finding,
    NotReady,
    Progress,
    Request,
    Stopped,
    Text,
    Unreadable,
)

LONGEST_NAME = 80


class Parts:
    """Reads the parts of one file, and keeps what went wrong for `finish`."""

    def __init__(self, request: Request) -> None:
        self.share = 0.0
        self._request = request
        self._seen: set[bytes] = set()
        self._problems: list[str] = []
        self._not_ready: NotReady | None = None

    def read(self, name: str, data: bytes) -> Iterator[Finding]:
        """The text of a part, unless the same bytes came before, as a signature's logo does."""
        digest = hashlib.sha256(data).digest()
        if not data or digest in self._seen:
            return
        self._seen.add(digest)
        own = {"name": name, "media_type": sniff(data, name), "size": len(data)}
        with self.trying(name):
            for found in readers.read(io.BytesIO(data), self._request.model_copy(update=own)):
                if isinstance(found, Text):
                    yield found.model_copy(update={"part": name})
                elif isinstance(found, Progress):
                    yield Progress(share=self.share)

    @contextmanager
    def trying(self, name: str) -> Iterator[None]:
        try:
            yield
        except Stopped:
            raise
        except NotReady as error:
            self._not_ready = error
        except Exception as error:  # Parsers raise all kinds for a damaged file.
            cause = error if isinstance(error, Unreadable) else f"It seems damaged ({type(error).__name__})."
            self._problems.append(f"“{name[:LONGEST_NAME]}”: {cause}")

    def finish(self) -> None:
        if self._not_ready:
            raise self._not_ready
        if self._problems:
            first, *others = self._problems
            if others:
                raise Unreadable(f"All was read but one part and {len(others):,} more. {first}")
            raise Unreadable(f"All was read but one part. {first}")
