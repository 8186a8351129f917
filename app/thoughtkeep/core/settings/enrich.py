"""Settings of enrichment."""

from typing import Literal

from pydantic import BaseModel, Field


class EnrichSettings(BaseModel):
    """Enrichment."""

    compression: Literal["off", "lite", "full", "ultra"] = Field(
        "lite", description="How much filler is dropped from a text before it is embedded."
    )
