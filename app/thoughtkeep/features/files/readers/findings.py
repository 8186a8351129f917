"""What a reader is asked, and what it gives back. These cross the pipe as lines of JSON."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict


class Unreadable(Exception):
    """The file can be read no further. What was found so far is kept. Name the cause and the remedy."""


class NotReady(Exception):
    """A model or a program is missing. The file is read again later, and the status shows the message."""


class Stopped(Exception):
    """A program that the reader called was ended from outside, which says nothing about the file."""


class _Line(BaseModel):
    model_config = ConfigDict(
        ser_json_bytes="base64", val_json_bytes="base64", hide_input_in_errors=True, allow_inf_nan=False
    )


class Request(_Line):
    name: str
    media_type: str
    size: int
    language: str
    """The account's."""
    cache_dir: Path
    speech_model: str
    max_pages: int
    max_pixels: int
    max_seconds: int
    max_characters: int


class Text(_Line):
    """Some of the file's text, in order, with its place."""

    kind: Literal["text"] = "text"
    text: str
    page: int | None = None
    seconds: float | None = None
    """When it begins. A file with only such texts, and no parts, is a spoken note."""
    part: str | None = None
    """The attachment or the message that it is in."""


class About(_Line):
    """What is known of the file as a whole. A later one adds to an earlier."""

    kind: Literal["about"] = "about"
    title: str | None = None
    pages: int | None = None
    seconds: float | None = None


class Thumbnail(_Line):
    kind: Literal["thumbnail"] = "thumbnail"
    jpeg: bytes


class Progress(_Line):
    """From 0 to 1. A reader that gives nothing for too long is ended."""

    kind: Literal["progress"] = "progress"
    share: float


class End(_Line):
    """The process sends this, and no reader."""

    kind: Literal["end"] = "end"
    problem: str | None = None
    passing: bool = False
    stopped: bool = False
    """Its process died. The file need not be the cause: the machine may have been short of memory."""


Finding = Text | About | Thumbnail | Progress
