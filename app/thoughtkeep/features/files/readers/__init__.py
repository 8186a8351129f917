"""The readers. Each is a module with `read(stream, request)`, which only their process imports."""

import os
from collections.abc import Iterator
from importlib import import_module
from typing import BinaryIO

from thoughtkeep.features.files.media_types import DOCX
from thoughtkeep.features.files.readers.findings import Finding, Request

# For a reader's model. Its threads spin while they wait for each other, so with all cores it would slow
# recall, and crawl on a busy machine.
THREADS = min(max((os.cpu_count() or 1) // 2, 1), 8)

READERS = {
    "text/plain": "plain_text",
    "text/html": "web_page",
    "application/pdf": "pdf",
    DOCX: "docx",
    "message/rfc822": "mail",
    "application/mbox": "mail",
    **{f"image/{kind}": "picture" for kind in ("jpeg", "png", "webp", "gif", "tiff", "avif", "heic")},
    **{f"audio/{kind}": "sound" for kind in ("webm", "mp4", "mpeg", "ogg", "wav", "flac", "aac", "amr")},
    "video/webm": "sound",
    "video/mp4": "sound",
}
"""For each media type that `sniff` gives, the module here that reads it."""


def has_reader(media_type: str) -> bool:
    return media_type in READERS


def read(stream: BinaryIO, request: Request) -> Iterator[Finding]:
    """What its reader finds in a file. One that has none gives nothing."""
    if has_reader(request.media_type):
        yield from import_module(f"{__name__}.{READERS[request.media_type]}").read(stream, request)
