"""Settings of import and export."""

from pydantic import BaseModel


class TransferSettings(BaseModel):
    """Import and export."""
