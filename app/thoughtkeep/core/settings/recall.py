"""Settings of recall."""

from pydantic import BaseModel, Field


class RecallSettings(BaseModel):
    """Recall."""

    rerank_deadline: float = Field(
        1.5, gt=0, description="Seconds that the local rerank may take before recall answers without it."
    )
    llm_rerank_deadline: float = Field(8, gt=0, description="The same, for a rerank by an LLM.")
