"""Settings of running the server."""

from typing import Literal

from pydantic import BaseModel, Field

from thoughtkeep.core.settings.core import Folder


class OpsSettings(BaseModel):
    """Backups and logs."""

    backup_dir: Folder | None = Field(
        None, description="Where backups go, best on another disk. `backups` in the data folder by default."
    )
    nightly_backup: bool = Field(True, description="Whether the worker makes a backup every night.")
    backup_hour: int = Field(3, ge=0, le=23, description="The hour of the nightly backup, in server time.")
    backups_kept: int = Field(10, ge=1, description="How many backups to keep.")
    log_level: Literal["debug", "info", "warning", "error"] = Field(
        "info", description="The least severe messages that are logged."
    )
