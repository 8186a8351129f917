"""Asks an MCP client which folder it has open. An editor starts a user-wide server outside the project."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

REQUEST_ID = "thoughtkeep-roots"
ANSWER_SECONDS = 10
_TIMES_TO_ASK = ("notifications/initialized", "notifications/roots/list_changed")


class Roots:
    """Sees each message from the client, in order. `send` writes a request to it."""

    def __init__(self, send: Callable[[object, dict[str, Any]], None]) -> None:
        self._send = send
        self._offered = False
        self._folder: Path | None = None
        self._answered = threading.Event()
        self._answered.set()

    def see(self, message: dict[str, Any]) -> None:
        match message:
            case {"method": "initialize", "params": {"capabilities": {"roots": {}}}}:
                self._offered = True
            case {"method": method} if method in _TIMES_TO_ASK and self._offered:
                self._answered.clear()
                self._send(REQUEST_ID, {"method": "roots/list"})
            case {"id": answered} if answered == REQUEST_ID and "method" not in message:
                self._folder = _first_folder(message)
                self._answered.set()

    def folder(self) -> Path | None:
        """The client's first folder, if it has one on this machine."""
        if not self._answered.wait(ANSWER_SECONDS):
            self._answered.set()
        return self._folder


def _first_folder(answer: dict[str, Any]) -> Path | None:
    match answer:
        case {"result": {"roots": [{"uri": str(uri)}, *_]}} if uri.startswith("file:///"):
            folder = Path(url2pathname(urlsplit(uri).path))
            return folder if folder.is_dir() else None
    return None
