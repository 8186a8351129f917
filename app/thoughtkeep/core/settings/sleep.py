"""Settings of nightly consolidation."""

from pydantic import BaseModel, Field


class SleepSettings(BaseModel):
    """Nightly consolidation."""

    sleep_hour: int = Field(
        3, ge=0, le=23, description="The hour at which a user's night comes, in their zone."
    )
    insight_interval_hours: int = Field(
        6, ge=1, le=8_760, description="Hours between searches for insights in a repository's space."
    )
    community_refresh_seconds: int = Field(
        120, ge=0, description="How long changes gather before the communities that they touch are refreshed."
    )
    observation_idle_days: int = Field(
        90,
        ge=0,
        le=36_500,
        description="Days unused after which an agent's observation in a repository expires; 0 keeps them.",
    )
