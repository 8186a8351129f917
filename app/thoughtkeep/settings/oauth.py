"""Settings of OAuth and single sign-on."""

from pydantic import BaseModel


class OAuthSettings(BaseModel):
    """OAuth and single sign-on."""
