"""Settings of the LLM gateway."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field, HttpUrl, SecretStr, ValidationInfo, field_validator
from pydantic_settings import NoDecode

Purposes = Annotated[
    list[Literal["enrich", "rerank", "summaries", "chat"]],
    NoDecode,
    BeforeValidator(lambda value: value.replace(",", " ").split() if isinstance(value, str) else value),
]


class LlmSettings(BaseModel):
    """The LLM gateway."""

    llm_url: HttpUrl | None = Field(
        None,
        description="An OpenAI-compatible endpoint for every account, such as `http://localhost:11434/v1`.",
    )
    llm_model: str | None = Field(None, validate_default=True, description="The model to ask there.")
    llm_api_key: SecretStr | None = Field(None, description="Its key, if it needs one.")
    llm_purposes: Purposes = Field(
        ["enrich", "summaries", "chat"],
        description="What it is used for. Add `rerank` if it is quick enough for a search to wait on.",
    )
    llm_timeout: float = Field(120, gt=0, description="Seconds that a provider may take over a reply.")
    llm_input_price: float = Field(0, ge=0, description="The cost of a million tokens read, for the ledger.")
    llm_output_price: float = Field(0, ge=0, description="The cost of a million tokens written.")
    llm_monthly_tokens: int | None = Field(
        None, ge=0, description="Tokens that each account may use a month."
    )
    llm_monthly_cost: float | None = Field(None, ge=0, description="What each account may spend a month.")
    llm_allow_private: bool = Field(
        False, description="Let every user's own provider be at a private address, not only an admin's."
    )
    remote_embedding_url: HttpUrl | None = Field(
        None, description="An OpenAI-compatible endpoint that embeds in place of the local models."
    )
    remote_embedding_model: str | None = Field(
        None, validate_default=True, description="The model to embed with there."
    )
    remote_embedding_api_key: SecretStr | None = Field(None, description="Its key, if it needs one.")
    remote_embedding_price: float = Field(0, ge=0, description="The cost of a million tokens embedded.")

    @field_validator("llm_model", "remote_embedding_model")
    @classmethod
    def _paired_with_its_url(cls, model: str | None, info: ValidationInfo) -> str | None:
        url = str(info.field_name).replace("_model", "_url")
        if url in info.data and bool(model) != bool(info.data[url]):
            raise ValueError(f"set both this and THOUGHTKEEP_{url.upper()}, or neither")
        return model
