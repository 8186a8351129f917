"""Settings of coding agents' memory."""

from pydantic import BaseModel


class RepoSettings(BaseModel):
    """Coding agents' memory."""
