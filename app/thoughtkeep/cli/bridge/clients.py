"""The MCP clients that can start the bridge, and the changes to their files that make them do so."""

import json
import os
import re
import shlex
import shutil
import sys
import tempfile
from collections.abc import MutableMapping
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

import tomlkit

from thoughtkeep.core.errors import Invalid

SERVER = "thoughtkeep"
TOOL_SECONDS = 600
RULES_START = "<!-- thoughtkeep -->"
RULES = f"""{RULES_START}
## Memory
- At the start of a session call `eidet_context`, unless its result is already shown.
- Before you investigate anything, call `eidet_recall`: an earlier session may have the answer.
- When you learn what the code does not say (a cause, a decision, a procedure, a rule), `eidet_store` it.
  If it replaces a memory, pass that one's id as `supersedes`.
- Call `eidet_feedback` on a recalled memory that helped, or that misled you.
"""
# By now a formatter or the user may have been through them.
_OUR_RULES = re.compile(rf"(?m)^\n?{RULES_START}\s*(?:## Memory\s*)?(?:[-*] .*eidet_.*(?:\n  .*)*\n?)*")
_OUR_HOOK = re.compile(r"thoughtkeep(?:\.exe)?'? (?:hook [\w-]+|repo context)$")


class Client(NamedTuple):
    """Where a client keeps its servers, and, if it has them, its hooks and its standing instructions."""

    folder: Path
    config: Path
    section: str = "mcpServers"
    arguments: tuple[str, ...] = ()
    hooks: Path | None = None
    rules: Path | None = None
    events: tuple[str, ...] = ("SessionStart", "UserPromptSubmit", "Stop")
    hook_timeout: int = 10
    """In the client's own unit."""
    transcripts: tuple[Path, ...] = ()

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
    gemini = Path(os.environ.get("GEMINI_CLI_HOME") or home, ".gemini")
    opencode = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config", "opencode")
    # Cursor starts a user-wide server outside the project, and fills in this variable.
    workspace = ("--folder", "${workspaceFolder}")
    return {
        "claude-code": Client(
            claude,
            Path(moved or home, ".claude.json"),
            hooks=claude / "settings.json",
            rules=claude / "CLAUDE.md",
            events=("SessionStart", "UserPromptSubmit", "Stop", "PreCompact", "PostCompact"),
            transcripts=(claude / "projects",),
        ),
        # It has no project, so it gets the personal memory.
        "claude-desktop": Client(
            apps / "Claude", apps / "Claude/claude_desktop_config.json", arguments=("--personal",)
        ),
        "cursor": Client(home / ".cursor", home / ".cursor/mcp.json", arguments=workspace),
        # It refuses to start a server when it cannot fill in that variable, so the bridge asks it instead.
        "vscode": Client(apps / "Code/User", apps / "Code/User/mcp.json", "servers"),
        "codex": Client(
            codex,
            codex / "config.toml",
            "mcp_servers",
            hooks=codex / "hooks.json",
            rules=codex / "AGENTS.md",
            transcripts=(codex / "sessions", codex / "archived_sessions"),
        ),
        "gemini": Client(
            gemini,
            gemini / "settings.json",
            hooks=gemini / "settings.json",
            rules=gemini / "GEMINI.md",
            events=("SessionStart", "BeforeAgent", "AfterAgent"),
            hook_timeout=10_000,
        ),
        # It has no rules here, since an AGENTS.md of its own would stop it from reading the user's CLAUDE.md.
        "opencode": Client(
            opencode, opencode / "opencode.json", "mcp", hooks=opencode / "plugins/thoughtkeep.js"
        ),
    }


def own_command() -> list[str]:
    """This program by its full path, since desktop clients do not have the shell's PATH."""
    script = shutil.which("thoughtkeep", path=Path(sys.executable).parent)
    # Without -P, Python would import from whichever project the client has open.
    return [script] if script else [sys.executable, "-P", "-m", "thoughtkeep"]


def with_server(client: Client, text: str) -> str:
    """A client's configuration with the bridge in it, and all else as it was."""
    program, *arguments = own_command()
    entry: dict[str, Any] = {"command": program, "args": [*arguments, "mcp", *client.arguments]}
    if client.section == "mcp":
        entry = {"type": "local", "command": [program, *entry["args"]]}
    is_toml = client.config.suffix == ".toml"
    document = _parse(client.config, text)
    server = _child(client.config, _child(client.config, document, client.section), SERVER)
    if is_toml:  # Codex gives up on a tool sooner than consolidation may end. The user's own limit stays.
        entry["tool_timeout_sec"] = server.get("tool_timeout_sec", TOOL_SECONDS)
    if all(server.get(key) == value for key, value in entry.items()):
        return text
    for over_http in ("url", "headers", "http_headers", "bearer_token_env_var"):
        server.pop(over_http, None)
    server.update(entry if is_toml else {"type": "stdio", **entry})
    return tomlkit.dumps(document) if is_toml else _dump(document)


def without_server(client: Client, text: str) -> str:
    if SERVER not in text:  # A file that cannot be rewritten is no fault if it need not be.
        return text
    document = _parse(client.config, text)
    servers = _child(client.config, document, client.section)
    if servers.pop(SERVER, None) is None:
        return text
    if not servers:
        del document[client.section]
    return tomlkit.dumps(document) if client.config.suffix == ".toml" else _dump(document)


def with_hooks(name: str, client: Client, path: Path, text: str) -> str:
    """A client's hooks with ours among them, or the plugin that stands in for them."""
    command = [*own_command(), "hook", name]
    if path.suffix == ".js":
        plugin = files("thoughtkeep.cli.hooks").joinpath("opencode.js").read_text()
        return plugin.replace("COMMAND", json.dumps(command))
    ours = {"hooks": [{"type": "command", "command": shlex.join(command), "timeout": client.hook_timeout}]}
    present = _child(path, _parse(path, text), "hooks")
    if all(ours in _groups(path, present, event) for event in client.events):
        return text
    document = _parse(path, without_hooks(path, text))
    hooks = _child(path, document, "hooks")
    for event in client.events:
        hooks[event] = [*_groups(path, hooks, event), ours]
    return _dump(document)


def without_hooks(path: Path, text: str) -> str:
    if path.suffix == ".js":
        return ""
    if SERVER not in text:
        return text
    document = _parse(path, text)
    hooks = _child(path, document, "hooks")
    before = _dump(document)
    for event in [event for event, groups in hooks.items() if isinstance(groups, list)]:
        for group in [each for each in hooks[event] if isinstance(each, dict) and each.get("hooks")]:
            commands = [(each, str(_mapping(path, each).get("command"))) for each in group["hooks"]]
            group["hooks"] = [each for each, command in commands if not _OUR_HOOK.search(command)]
            if not group["hooks"]:
                hooks[event].remove(group)
                if not hooks[event]:
                    del hooks[event]
    if _dump(document) == before:
        return text
    if not hooks:
        del document["hooks"]
    return _dump(document)


def without_rules(text: str) -> str:
    return _OUR_RULES.sub("", text)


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


def _groups(path: Path, hooks: MutableMapping[str, Any], event: str) -> list[Any]:
    groups = hooks.get(event, [])
    if not isinstance(groups, list):
        raise Invalid(f"{event} in {path} is not a list, so the file was left alone. Mend it first.")
    return groups


def _mapping(path: Path, value: object) -> MutableMapping[str, Any]:
    if not isinstance(value, MutableMapping):
        raise Invalid(
            f"{path} has an unexpected shape, so it was left alone. Use --print, and edit it by hand."
        )
    return value


def _dump(document: MutableMapping[str, Any]) -> str:
    # The user's own letters stay as they are. Only half an emoji, which UTF-8 cannot hold, is escaped.
    text = json.dumps(document, indent=2, ensure_ascii=False)
    return text.encode(errors="backslashreplace").decode() + "\n"
