"""Settings of the web app."""

from pydantic import BaseModel


class WebSettings(BaseModel):
    """The web app."""
