"""Any file of text, in whatever encoding."""

from collections.abc import Iterator
from typing import BinaryIO

from charset_normalizer import from_fp

from thoughtkeep.features.files.readers.findings import Finding, Request, Text, Unreadable


def read(stream: BinaryIO, request: Request) -> Iterator[Finding]:
    decoded = from_fp(stream).best()
    if decoded is None:
        raise Unreadable("Its encoding cannot be told. Save it as UTF-8, and send that.")
    yield Text(text=str(decoded))
