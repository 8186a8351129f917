"""Each real agent: its package, how it is pointed at the scripted model, and how it is given a prompt."""

import json
import platform
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from evals.agents.model import Call

CPU = {"x86_64": "x64", "aarch64": "arm64"}[platform.machine()]


class Program(NamedTuple):
    package: str
    path: str
    """Under `node_modules`. The native programs are named directly, so no install script has to run."""
    set_up: Callable[[Path, str], dict[str, str]]
    """Writes its settings into a home folder, for a model at a URL, and gives its environment."""
    arguments: tuple[str, ...]
    shell: Callable[[str], Call]
    """The call with which its model runs a command."""
    attended: tuple[str, ...] | None = None
    """Its arguments in a terminal, if a hook asks it for lessons there."""
    compacts: bool = False
    """Whether a hook asks it for lessons at `/compact` too."""
    imported: bool = False
    """Whether its transcripts can be imported."""


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def _claude(home: Path, url: str) -> dict[str, str]:
    _write(home / ".claude/settings.json", "{}")
    met = {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": ["scripted"]}}
    trusted = {"projects": {str(home / "shop"): {"hasTrustDialogAccepted": True}}}
    _write(home / ".claude.json", json.dumps(met | trusted))
    quiet = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    return {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "scripted", **quiet}


def _codex(home: Path, url: str) -> dict[str, str]:
    _write(
        home / ".codex/config.toml",
        'model = "scripted"\nmodel_provider = "scripted"\ncheck_for_update_on_startup = false\n\n'
        f'[model_providers.scripted]\nname = "scripted"\nbase_url = "{url}/v1"\nwire_api = "responses"\n\n'
        "[analytics]\nenabled = false\n\n[features]\nplugins = false\n\n"
        f'[projects."{home / "shop"}"]\ntrust_level = "trusted"\n',
    )
    return {}


def _gemini(home: Path, url: str) -> dict[str, str]:
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    }
    _write(home / ".gemini/settings.json", json.dumps(settings))
    _write(home / ".gemini/trustedFolders.json", json.dumps({str(home): "TRUST_FOLDER"}))
    return {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "scripted", "GEMINI_CLI_NO_RELAUNCH": "true"}


def _opencode(home: Path, url: str) -> dict[str, str]:
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": "scripted"},
        "models": {"scripted": {}},
    }
    settings = {"provider": {"scripted": provider}, "model": "scripted/scripted", "autoupdate": False}
    _write(home / ".config/opencode/opencode.json", json.dumps(settings))
    return {"OPENCODE_DISABLE_MODELS_FETCH": "1", "npm_config_offline": "true"}


PROGRAMS = {
    "claude-code": Program(
        "@anthropic-ai/claude-code@2.1.358",
        f"@anthropic-ai/claude-code-linux-{CPU}/claude",
        _claude,
        ("--allowedTools", "Bash(cat:*)", "--print"),
        lambda command: Call("Bash", {"command": command}),
        ("--allowedTools", "Bash(cat:*)", "--"),
        compacts=True,
        imported=True,
    ),
    "codex": Program(
        "@openai/codex@0.177.3",
        ".bin/codex",
        _codex,
        ("exec",),
        lambda command: Call("exec_command", {"cmd": command}),
        (),
        imported=True,
    ),
    "gemini": Program(
        "@google/gemini-cli@0.72.0",
        ".bin/gemini",
        _gemini,
        ("--model", "gemini-2.5-flash", "--allowed-tools", "run_shell_command(cat)", "--prompt"),
        lambda command: Call("run_shell_command", {"command": command}),
    ),
    "opencode": Program(
        "opencode-ai@1.19.5",
        f"opencode-linux-{CPU}/bin/opencode",
        _opencode,
        ("run",),
        lambda command: Call("bash", {"command": command, "description": "Read a file"}),
        ("--prompt",),
        compacts=True,
    ),
}
