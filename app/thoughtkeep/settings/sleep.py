"""Settings of nightly consolidation."""

from pydantic import BaseModel


class SleepSettings(BaseModel):
    """Nightly consolidation."""
