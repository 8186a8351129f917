"""The MCP clients that can start the bridge, and the changes to their files that make them do so."""

import json
import os
import shlex
import shutil
import sys
import tempfile
from collections.abc import MutableMapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import tomlkit

from thoughtkeep.core.errors import Invalid

SERVER = "thoughtkeep"
RULES_START = "<!-- thoughtkeep -->"
RULES = f"""{RULES_START}
## Memory
- At the start of a session call `eidet_context`, unless its result is already shown.
- Before you investigate anything, call `eidet_recall`: an earlier session may have the answer.
- When you learn what the code does not say (a cause, a decision, a procedure, a rule), `eidet_store` it.
  If it replaces a memory, pass that one's id as `supersedes`.
- Call `eidet_feedback` on a recalled memory that helped, or that misled you.
"""


class Client(NamedTuple):
    """Where a client keeps its servers, and, if it has them, its hooks and its standing instructions."""

    folder: Path
    config: Path
    section: str = "mcpServers"
    arguments: tuple[str, ...] = ()
    hooks: Path | None = None
    rules: Path | None = None

    @property
    def is_installed(self) -> bool:
        """Whether it has been run by this user."""
        return self.folder.is_dir() or self.config.is_file()


def known_clients() -> dict[str, Client]:
    """Each client, at its user-wide paths on this system."""
    home = Path.home()
    apps = {
        "darwin": home / "Library/Application Support",
        "win32": Path(os.environ.get("APPDATA", home)),
    }.get(sys.platform, Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config"))
    moved = os.environ.get("CLAUDE_CONFIG_DIR")
    claude = Path(moved or home / ".claude")
    codex = Path(os.environ.get("CODEX_HOME") or home / ".codex")
    # These editors start a user-wide server outside the project, and fill in this variable.
    workspace = ("--folder", "${workspaceFolder}")
    return {
        "claude-code": Client(
            claude,
            Path(moved or home, ".claude.json"),
            hooks=claude / "settings.json",
            rules=claude / "CLAUDE.md",
        ),
        # It has no project, so it gets the personal memory.
        "claude-desktop": Client(
            apps / "Claude", apps / "Claude/claude_desktop_config.json", arguments=("--personal",)
        ),
        "cursor": Client(home / ".cursor", home / ".cursor/mcp.json", arguments=workspace),
        "vscode": Client(apps / "Code/User", apps / "Code/User/mcp.json", "servers", workspace),
        "codex": Client(codex, codex / "config.toml", "mcp_servers", rules=codex / "AGENTS.md"),
    }


def own_command() -> list[str]:
    """This program by its full path, since desktop clients do not have the shell's PATH."""
    script = shutil.which("thoughtkeep", path=Path(sys.executable).parent)
    # Without -P, Python would import from whichever project the client has open.
    return [script] if script else [sys.executable, "-P", "-m", "thoughtkeep"]


def with_server(client: Client, text: str) -> str:
    """A client's configuration with the bridge in it, and all else as it was."""
    program, *arguments = own_command()
    entry = {"command": program, "args": [*arguments, "mcp", *client.arguments]}
    is_toml = client.config.suffix == ".toml"
    document = _parse(client.config, text)
    server = _child(client.config, _child(client.config, document, client.section), SERVER)
    if all(server.get(key) == value for key, value in entry.items()):
        return text
    for over_http in ("url", "headers", "http_headers", "bearer_token_env_var"):
        server.pop(over_http, None)
    server.update(entry if is_toml else {"type": "stdio", **entry})
    return tomlkit.dumps(document) if is_toml else _dump(document)


def with_hook(path: Path, text: str) -> str:
    """Claude Code's settings with a hook that loads the context when a session starts."""
    document = _parse(path, text)
    groups = _child(path, document, "hooks").setdefault("SessionStart", [])
    if not isinstance(groups, list):
        raise Invalid(f"SessionStart in {path} is not a list, so the file was left alone. Mend it first.")
    ours = {"hooks": [{"type": "command", "command": shlex.join([*own_command(), "repo", "context"])}]}
    if any("thoughtkeep" in str(group) and " repo context" in str(group) for group in groups):
        return text
    groups.append(ours)
    return _dump(document)


def with_rules(text: str) -> str:
    """An instructions file with the lines that tell an agent when to use its memory."""
    return text if RULES_START in text else f"{text.rstrip()}\n\n{RULES}".lstrip("\n")


def read_config(path: Path) -> str:
    """A file's text, or nothing if it is yet to be made."""
    try:
        return path.read_text(encoding="utf-8-sig") if path.exists() else ""
    except UnicodeError:
        raise Invalid(
            f"{path} is not UTF-8, so it was left alone. Use --print, and edit it by hand."
        ) from None


def replace_file(path: Path, text: str) -> Path | None:
    """Write a file in one step, keeping its mode. Returns the backup, if there was a file to back up."""
    path = path.resolve()  # Dotfile managers link these.
    path.parent.mkdir(parents=True, exist_ok=True)
    backup = None
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=path.parent, delete=False) as draft:
        draft.write(text)
    if path.exists():
        backup = path.with_name(f"{path.name}.{datetime.now(UTC):%Y%m%d-%H%M%S-%f}.bak")
        shutil.copy2(path, backup)
        shutil.copymode(path, draft.name)
    Path(draft.name).replace(path)
    return backup


def _parse(path: Path, text: str) -> MutableMapping[str, Any]:
    try:
        document = tomlkit.parse(text) if path.suffix == ".toml" else json.loads(text.strip() or "{}")
    except ValueError as error:
        raise Invalid(
            f"{path} could not be rewritten without loss ({error}), so it was left alone. "
            "Use --print, and add the entry by hand."
        ) from None
    return _mapping(path, document)


def _child(path: Path, parent: MutableMapping[str, Any], key: str) -> MutableMapping[str, Any]:
    if key not in parent:
        parent[key] = {}
    return _mapping(path, parent[key])


def _mapping(path: Path, value: object) -> MutableMapping[str, Any]:
    if not isinstance(value, MutableMapping):
        raise Invalid(
            f"{path} has an unexpected shape, so it was left alone. Use --print, and edit it by hand."
        )
    return value


def _dump(document: MutableMapping[str, Any]) -> str:
    return json.dumps(document, indent=2) + "\n"
