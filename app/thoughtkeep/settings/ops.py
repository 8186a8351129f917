"""Settings of running the server."""

from pydantic import BaseModel


class OpsSettings(BaseModel):
    """Running the server."""
