"""Settings of the web app."""

from pydantic import BaseModel, Field


class WebSettings(BaseModel):
    """The web app."""

    open_sign_up: bool = Field(False, description="Let anyone who reaches the server make an account.")
    session_days: int = Field(
        90, ge=2, le=400, description="Days without a visit that end a browser's sign-in."
    )
