"""For commands that talk to a server over HTTP. It stays light, since hooks start through it."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from thoughtkeep.core.errors import Problem, Unauthorized, Unavailable
from thoughtkeep.core.folders import config_file

if TYPE_CHECKING:
    import httpx2

DEFAULT_URL = "http://127.0.0.1:8421"
ADDRESS_FILE = "address"
"""In the data folder: where `serve` last listened."""
TIMEOUT_SECONDS = 120


class Login:
    def __init__(self, url: str, api_key: str) -> None:
        if not (api_key.isascii() and api_key.isprintable()):
            raise Unauthorized("That is not a valid key, which is tk_ and 43 letters, digits, - or _.")
        self.url, self.api_key = url, api_key


def login_file() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "thoughtkeep", "login.json")


def write_private(path: Path, text: str) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.touch(mode=0o600)
    path.write_text(text)


def save_login(login: Login) -> None:
    write_private(login_file(), json.dumps(vars(login)))


def local_address(data_dir: Path) -> str:
    path = data_dir / ADDRESS_FILE
    return path.read_text() if path.exists() else DEFAULT_URL


def current_login() -> Login:
    """From the environment, else from `thoughtkeep login`, else this machine's server if it has one user."""
    url, key = chosen_server()
    return Login(url, key or _terminal_key(config_file().parent))


def chosen_server() -> tuple[str, str]:
    """The address that commands use, and its key. That is empty if this machine's server is to give one."""
    saved = json.loads(login_file().read_text()) if login_file().exists() else {}
    url, key = (
        os.environ.get("THOUGHTKEEP_URL", "").rstrip("/"),
        os.environ.get("THOUGHTKEEP_API_KEY", "").strip(),
    )
    if key and url:
        return url, key
    if saved and url in ("", saved["url"]):  # A saved key goes only to the server that it was saved for.
        return saved["url"], key or saved["api_key"]
    if url:
        raise Unauthorized("Set THOUGHTKEEP_API_KEY too, or run `thoughtkeep login URL`.")
    data_dir = config_file().parent
    if not (key or (data_dir / ADDRESS_FILE).exists()):
        raise Unauthorized("No server is known yet. Run `thoughtkeep login URL`, or `thoughtkeep serve`.")
    return local_address(data_dir), key


@contextmanager
def connect(login: Login | None = None) -> Iterator["httpx2.Client"]:
    """A client for the server, on which a refusal or a lost connection raises a Problem."""
    import httpx2  # A hook needs the login too, and has no time for this import.

    login = login or current_login()
    try:
        with httpx2.Client(
            base_url=login.url,
            headers={"Authorization": f"Bearer {login.api_key}"},
            timeout=TIMEOUT_SECONDS,
            event_hooks={"response": [_raise_refusal]},
        ) as client:
            yield client
    except (httpx2.TransportError, httpx2.InvalidURL) as error:
        raise Unavailable(
            f"Cannot reach {login.url} ({type(error).__name__}). Start it with `thoughtkeep serve`, or name "
            "another with `thoughtkeep login URL`."
        ) from None


def call(method: str, path: str, body: Any = None, **params: Any) -> Any:
    """One request. Fields and parameters that are None are left out."""
    if isinstance(body, dict):
        body = {name: value for name, value in body.items() if value is not None}
    query = {name: value for name, value in params.items() if value is not None}
    content = None if body is None else json.dumps(body)
    with connect() as client:
        reply = client.request(
            method, path, content=content, params=query, headers={"Content-Type": "application/json"}
        )
    return reply.json() if reply.content else None


def printable(text: str) -> str:
    """Stored text without the control characters that a terminal would obey."""
    return "".join(" " if (ord(c) < 32 and c not in "\n\t") or 127 <= ord(c) < 160 else c for c in text)


def _raise_refusal(reply: "httpx2.Response") -> None:
    if reply.is_success:
        return
    reply.read()
    if reply.status_code == Unauthorized.status:
        raise Unauthorized(
            f"{reply.url.host} refused the key: it is wrong, revoked or expired. Make a valid key with "
            "`thoughtkeep key add EMAIL` or in Settings, and give it to `thoughtkeep login URL`."
        )
    if reply.headers.get("content-type", "").startswith("application/problem+json"):
        problem = Problem(reply.json()["detail"], code=reply.json()["code"])
    else:
        problem = Problem(f"{reply.url.host} answered {reply.status_code}. Is that Thoughtkeep's address?")
    problem.status = reply.status_code
    raise problem


def terminal_key_file(data_dir: Path) -> Path:
    """It lies beside the login, so that a copy of the data folder opens nothing. The folder only names it."""
    name, old = data_dir / "terminal.name", data_dir / "terminal.key"
    if not name.exists():
        write_private(name, os.urandom(8).hex())
    path = login_file().with_name(f"terminal-{name.read_text()}.key")
    if old.exists():
        write_private(path, old.read_text())
        old.unlink()
    return path


def _terminal_key(data_dir: Path) -> str:
    path = terminal_key_file(data_dir)
    if not path.exists():
        from thoughtkeep.cli.key import key_of_only_user

        write_private(path, key_of_only_user())
    return path.read_text()
