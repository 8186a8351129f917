"""Settings of recall."""

from pydantic import BaseModel


class RecallSettings(BaseModel):
    """Recall."""
