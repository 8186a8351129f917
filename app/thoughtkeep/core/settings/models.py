"""Which local models run. Each is a name on Hugging Face, or a folder that begins with `/`, `.` or `~`."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field

OFF = "off"
OrOff = Annotated[str, AfterValidator(lambda name: OFF if name.strip().lower() in ("", OFF) else name)]


class ModelSettings(BaseModel):
    """The local models."""

    embedding_model: str = Field(
        "intfloat/e5-small-v2",
        min_length=1,
        description="The sentence model for English accounts: a Hugging Face name or a local folder.",
    )
    multilingual_model: str = Field(
        "ibm-granite/granite-embedding-97m-multilingual-r2",
        min_length=1,
        description="The sentence model for accounts in other languages, loaded when one needs it.",
    )
    rerank_model: OrOff = Field(
        "cross-encoder/ms-marco-MiniLM-L6-v2",
        description="The cross-encoder that reranks English results. `off` turns it off.",
    )
    entity_model: OrOff = Field(
        "dslim/bert-base-NER",
        description="The model that finds names in English thoughts. `off` turns it off.",
    )
    gist_model: OrOff = Field(
        "sentence-transformers/all-MiniLM-L6-v2",
        description="Where to find this very model, which tells what English thoughts state and outdate. "
        "`off` turns it off.",
    )
    multilingual_gist_model: OrOff = Field(
        "ibm-granite/granite-embedding-97m-multilingual-r2",
        description="The same, for accounts in other languages. `off` turns it off.",
    )
