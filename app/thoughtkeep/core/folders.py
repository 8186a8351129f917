"""Where Thoughtkeep keeps its files. It imports nothing heavy, since agents' hooks start through it."""

import os
from pathlib import Path


def default_data_dir() -> Path:
    return _default_folder("/var/lib", "XDG_DATA_HOME", ".local/share")


def default_cache_dir() -> Path:
    return _default_folder("/var/cache", "XDG_CACHE_HOME", ".cache")


def config_file() -> Path:
    return Path(os.environ.get("THOUGHTKEEP_DATA_DIR") or default_data_dir()).expanduser() / "config.toml"


def _default_folder(system: str, xdg_variable: str, in_home: str) -> Path:
    # Root's home is closed to the system user that Postgres runs as.
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        return Path(system, "thoughtkeep")
    return Path(os.environ.get(xdg_variable) or Path.home() / in_home, "thoughtkeep")
