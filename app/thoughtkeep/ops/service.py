"""Run the server under systemd: as a system service for root, else as a service of the user."""

import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from thoughtkeep.core.errors import Invalid, NotFound, Unavailable
from thoughtkeep.core.sealing.master import config_home
from thoughtkeep.core.settings import Settings, variable_name
from thoughtkeep.ops.config import is_secret

UNIT = "thoughtkeep.service"
SYSTEMD_IS_RUNNING = Path("/run/systemd/system")
SYSTEM_UNITS = Path("/etc/systemd/system")

_TEMPLATE = """\
[Unit]
Description=Thoughtkeep
After=network.target

[Service]
ExecStart={command}
{environment}
Restart=always
RestartSec=5
# Only the server gets SIGTERM: it finishes its requests, and then stops its Postgres.
KillMode=mixed
TimeoutStopSec=120
# If the kernel kills a child for want of memory, the server starts it again.
OOMPolicy=continue

[Install]
WantedBy={target}
"""


def unit_text(settings: Settings, host: str, port: int, environment: Mapping[str, str]) -> str:
    """A unit that serves the same folders, with the settings that are in the environment now."""
    names = {variable_name(field) for field in Settings.model_fields if not is_secret(settings, field)}
    variables = {
        **{name: value for name, value in environment.items() if name in names},
        variable_name("data_dir"): str(settings.data_dir),
        variable_name("cache_dir"): str(settings.cache_dir),
        "XDG_CONFIG_HOME": str(config_home()),  # The master key is there.
    }
    command = (sys.executable, "-P", "-m", "thoughtkeep", "serve", "--host", host, "--port", str(port))
    return _TEMPLATE.format(
        command=" ".join(_quoted(word) for word in command),
        environment="\n".join(f"Environment={_quoted(f'{k}={v}')}" for k, v in sorted(variables.items())),
        target="multi-user.target" if _is_root() else "default.target",
    )


def install_service(settings: Settings, host: str, port: int) -> Path:
    """Write the unit, and start it now and at every boot."""
    if not SYSTEMD_IS_RUNNING.exists():
        raise Unavailable(
            "This machine does not run systemd. Install with Docker instead, whose restart policy keeps "
            "Thoughtkeep running, or give `thoughtkeep serve` to your own supervisor."
        )
    _refuse_secrets_in_environment(settings)
    path = _unit_path()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(unit_text(settings, host, port, os.environ))
    _systemctl("daemon-reload")
    _systemctl("enable", UNIT)
    _systemctl("restart", UNIT)
    return path


def uninstall_service() -> None:
    """Stop the service and remove its unit. The data stays."""
    if not _unit_path().exists():
        raise NotFound(f"No service is installed: there is no {_unit_path()}.")
    _systemctl("disable", "--now", UNIT)
    _unit_path().unlink()
    _systemctl("daemon-reload")


def _refuse_secrets_in_environment(settings: Settings) -> None:
    secrets = (variable_name(field) for field in Settings.model_fields if is_secret(settings, field))
    if exposed := [name for name in secrets if os.environ.get(name)]:
        raise Invalid(
            f"systemd shows a service's environment to every user, so it cannot carry {', '.join(exposed)}. "
            "Use `thoughtkeep config set` instead, or TENANT_MASTER_KEY_FILE for the master key."
        )


def _is_root() -> bool:
    return os.geteuid() == 0


def _unit_path() -> Path:
    if _is_root():
        return SYSTEM_UNITS / UNIT
    return config_home() / "systemd/user" / UNIT


def _systemctl(*arguments: str) -> None:
    command = ["systemctl", *([] if _is_root() else ["--user"]), *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise Unavailable(f"`{' '.join(command)}` failed: {done.stderr.strip()}")


def _quoted(word: str) -> str:
    for special, escaped in (("\\", "\\\\"), ('"', '\\"'), ("%", "%%"), ("\n", "\\n")):
        word = word.replace(special, escaped)
    return f'"{word}"'
