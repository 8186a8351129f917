"""The one way to embed for a tenant: with the local model for its language, or the operator's remote one."""

import asyncio
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from pydantic import BaseModel, FiniteFloat

from thoughtkeep.core.inference.embedder import Embedder, Embedding
from thoughtkeep.core.inference.encoder import unit
from thoughtkeep.core.inference.passages import Range, passage_ranges
from thoughtkeep.core.llm.connection import LlmError, post
from thoughtkeep.core.llm.ledger import EMBEDDING, metered
from thoughtkeep.core.llm.providers import Provider
from thoughtkeep.core.llm.replies import Envelope
from thoughtkeep.core.tenant import Tenant

REMOTE_BATCH = 32
REMOTE_QUERY_SECONDS = 10
# llama.cpp takes 512 tokens an input by default, and our count of them is only a guess.
REMOTE_MAX_TOKENS = 400
_GUESSED_TOKEN = re.compile(r"[A-Za-z]{1,5}|\S")


class TenantEmbedder(Protocol):
    """Gives unit vectors, not yet rotated. Call it with no transaction open."""

    @property
    def name(self) -> str: ...

    async def query(self, text: str, *, tokens: bool = False) -> Embedding:
        """Embed a question, without waiting for any backlog. A remote model gives no tokens."""

    async def passages(self, texts: Sequence[str], *, tokens: bool = False) -> list[Embedding]:
        """Embed stored texts, at low priority."""

    async def split(self, texts: Sequence[str], size: int, overlap: int = 0) -> list[list[Range]]:
        """For each text, the start and end of passages of at most `size` tokens."""


def embedding_name(tenant: Tenant) -> str:
    """The name of the tenant's embedding model, known before it has loaded."""
    if model := tenant.settings.remote_embedding_model:
        return f"remote:{model}"
    return tenant.runtime.models.embedder_name(tenant.language)


def embedder_for(tenant: Tenant) -> TenantEmbedder | None:
    """The tenant's embedder, or None while a local one has not loaded. A remote one raises LlmError."""
    settings = tenant.settings
    if settings.remote_embedding_model:
        key = settings.remote_embedding_api_key
        provider = Provider(
            str(settings.remote_embedding_url),
            settings.remote_embedding_model,
            key.get_secret_value() if key else None,
            input_price=settings.remote_embedding_price,
        )
        return _Remote(embedding_name(tenant), tenant, provider)
    model = tenant.runtime.models.embedder(tenant.language)
    return _Local(model.name, tenant, model) if model else None


@dataclass(frozen=True)
class _Local:
    name: str
    tenant: Tenant
    model: Embedder

    async def query(self, text: str, *, tokens: bool = False) -> Embedding:
        return await asyncio.to_thread(self.model.embed_query, text, tokens=tokens)

    async def passages(self, texts: Sequence[str], *, tokens: bool = False) -> list[Embedding]:
        return await self.tenant.runtime.in_background(self.model.embed_passages, texts, tokens=tokens)

    async def split(self, texts: Sequence[str], size: int, overlap: int = 0) -> list[list[Range]]:
        return await self.tenant.runtime.in_background(
            lambda: [self.model.split(text, size, overlap) for text in texts]
        )


class _Vector(BaseModel):
    index: int = 0
    embedding: list[FiniteFloat]


class _Vectors(Envelope):
    data: list[_Vector]


@dataclass(frozen=True)
class _Remote:
    name: str
    tenant: Tenant
    provider: Provider

    async def query(self, text: str, *, tokens: bool = False) -> Embedding:
        return (await self._embed([text], REMOTE_QUERY_SECONDS))[0]

    async def passages(self, texts: Sequence[str], *, tokens: bool = False) -> list[Embedding]:
        embeddings = []
        for start in range(0, len(texts), REMOTE_BATCH):
            embeddings += await self._embed(
                texts[start : start + REMOTE_BATCH], self.tenant.settings.llm_timeout
            )
        return embeddings

    async def split(self, texts: Sequence[str], size: int, overlap: int = 0) -> list[list[Range]]:
        return await self.tenant.runtime.in_background(
            lambda: [_guess_passages(text, min(size, REMOTE_MAX_TOKENS), overlap) for text in texts]
        )

    async def _embed(self, texts: Sequence[str], seconds: float) -> list[Embedding]:
        # OpenAI refuses an empty input.
        openings = [
            text[: _guess_passages(text, REMOTE_MAX_TOKENS, 0)[0][1]].strip() or "." for text in texts
        ]
        async with metered(self.tenant, self.provider, EMBEDDING) as meter:
            deadline = asyncio.get_running_loop().time() + seconds
            request = {"input": openings, "encoding_format": "float"}
            async with post(self.provider, "embeddings", request, seconds, deadline) as response:
                reply = _Vectors.read(json.loads(await response.aread()))
            meter.add(reply.usage, sum(map(len, openings)), 0)
            rows = [each.embedding for each in sorted(reply.data, key=lambda each: each.index)]
            if len(rows) != len(texts) or len(set(map(len, rows))) != 1 or not all(map(any, rows)):
                raise LlmError(
                    "The provider did not give one vector of one size for each text. Check the model."
                )
        return [Embedding(vector) for vector in unit(np.array(rows, np.float32))]


def _guess_passages(text: str, size: int, overlap: int) -> list[Range]:
    return passage_ranges(text, [match.span() for match in _GUESSED_TOKEN.finditer(text)], size, overlap)
