"""What hooks keep on this machine: turns that wait for the server, and a little about each conversation."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

SESSION_SECONDS = 30 * 86_400


def state_folder() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state", "thoughtkeep")


def add_waiting(parcel: dict[str, Any]) -> None:
    _write(state_folder() / "waiting" / f"{time.time_ns()}-{os.getpid()}.json", parcel | {"key": _key()})


def waiting(repo: str) -> Iterator[tuple[Path, dict[str, Any]]]:
    """Oldest first. One that another hook has delivered meanwhile is passed over.

    So is one of another repository that has a key of its own, which may be for another server or account.
    """
    for path in sorted(state_folder().glob("waiting/*.json")):
        if (parcel := _read(path)) and (parcel.pop("key", None) == _key() or parcel["repo"] == repo):
            yield path, parcel


def load_session(session: str) -> dict[str, Any]:
    return _read(_session_file(session))


def save_session(session: str, state: dict[str, Any]) -> None:
    _write(_session_file(session), state)


def drop_old_sessions() -> None:
    for path in state_folder().glob("sessions/*"):
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < time.time() - SESSION_SECONDS:
                path.unlink()


def _key() -> str:
    return _digest(os.environ.get("THOUGHTKEEP_API_KEY", ""))


def _session_file(session: str) -> Path:
    return state_folder() / "sessions" / f"{_digest(session)}.json"


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:32]


def _read(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError):
        return {}


def _write(path: Path, content: dict[str, Any]) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = path.with_suffix(f".{os.getpid()}")
    draft.touch(mode=0o600)
    draft.write_text(json.dumps(content))
    draft.replace(path)
