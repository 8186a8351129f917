"""Logging: plain lines on the terminal, JSON lines in a rotated file, and no user's text in either."""

import json
import logging
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime
from logging.handlers import RotatingFileHandler
from typing import Any

from thoughtkeep.core.settings import Settings

LOG_BYTES = 10_000_000
LOGS_KEPT = 5

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)
"""Set while a request is served, so that every line that it causes can be found."""


def configure_logging(settings: Settings, name: str = "server") -> None:
    """Log to the terminal and to `logs/NAME.log`. A record's `extra={"fields": {...}}` become JSON keys."""
    folder = settings.data_dir / "logs"
    settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    file = RotatingFileHandler(folder / f"{name}.log", "a", LOG_BYTES, LOGS_KEPT, "utf-8")
    file.setFormatter(JsonFormatter())
    terminal = logging.StreamHandler()
    terminal.setFormatter(TerminalFormatter())
    # Routine lines, such as one for each request, would bury the few that a person should read.
    terminal.addFilter(lambda record: record.levelno > logging.INFO or not hasattr(record, "fields"))
    logging.basicConfig(level=logging.WARNING, handlers=[file, terminal], force=True)
    logging.getLogger("thoughtkeep").setLevel(settings.log_level.upper())
    logging.captureWarnings(True)
    # Otherwise a full disk would print each record, with its arguments, once more.
    logging.raiseExceptions = False


class JsonFormatter(logging.Formatter):
    """One JSON object for each record."""

    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": _message(record),
            "request_id": request_id.get(),
            **getattr(record, "fields", {}),
            "trace": _trace(record) or None,
        }
        return json.dumps({key: value for key, value in line.items() if value is not None}, default=str)


class TerminalFormatter(logging.Formatter):
    """The time and the message, for a person."""

    def format(self, record: logging.LogRecord) -> str:
        level = f"{record.levelname.lower()}: " if record.levelno > logging.INFO else ""
        request = f" (request {request_id.get()})" if request_id.get() else ""
        head = f"{self.formatTime(record, '%H:%M:%S')} {level}{_message(record)}{request}"
        return "\n  ".join([head, *_trace(record)])


def _message(record: logging.LogRecord) -> str:
    if record.name.startswith("thoughtkeep"):
        return record.getMessage()
    # A library may quote what it was given: a URL, an argument, a row.
    return f"{record.name} reported something at {record.filename}:{record.lineno}"


def _trace(record: logging.LogRecord) -> list[str]:
    return _describe(record.exc_info[1], set()) if record.exc_info and record.exc_info[1] else []


def _describe(error: BaseException, seen: set[int]) -> list[str]:
    """Where an error and its causes came from, and their classes. Their messages may quote a user."""
    seen.add(id(error))
    causes = [error.__cause__ or error.__context__, *getattr(error, "exceptions", ())]
    earlier = [line for cause in causes if cause and id(cause) not in seen for line in _describe(cause, seen)]
    frames = traceback.walk_tb(error.__traceback__)
    places = [f"{frame.f_code.co_filename}:{line} in {frame.f_code.co_name}" for frame, line in frames]
    code = getattr(error, "sqlstate", None) or getattr(error, "errno", None)
    return [*earlier, *places, type(error).__name__ + (f" ({code})" if code else "")]
