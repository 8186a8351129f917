"""The readers. Each is a module with `read(stream, request)`, which only their process imports."""

from collections.abc import Iterator
from importlib import import_module
from typing import BinaryIO

from thoughtkeep.features.files.readers.findings import Finding, Request

READERS = {
    "text/plain": "plain_text",
    "application/pdf": "pdf",
}
"""For each media type that `sniff` gives, the module here that reads it."""


def has_reader(media_type: str) -> bool:
    return media_type in READERS


def read(stream: BinaryIO, request: Request) -> Iterator[Finding]:
    """What its reader finds in a file. One that has none gives nothing."""
    if has_reader(request.media_type):
        yield from import_module(f"{__name__}.{READERS[request.media_type]}").read(stream, request)
