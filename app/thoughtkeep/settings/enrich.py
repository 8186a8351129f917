"""Settings of enrichment."""

from pydantic import BaseModel


class EnrichSettings(BaseModel):
    """Enrichment."""
