"""Settings of the LLM gateway."""

from pydantic import BaseModel


class LlmSettings(BaseModel):
    """The LLM gateway."""
