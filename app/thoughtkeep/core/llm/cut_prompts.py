"""Notices that a provider read only part of a prompt. Ollama cuts one to fit, and says nothing."""

import json
import re
from collections.abc import Iterator
from typing import Any

from thoughtkeep.core.llm.connection import Json, Recurring
from thoughtkeep.core.llm.replies import Envelope
from thoughtkeep.core.tenant import Tenant

OLLAMA = "fp_ollama"
# A count of tokens below this range is a placeholder, and above it no prompt of ours is cut.
CONTEXTS = range(1_000, 300_000)
# What Ollama reads of a prompt that overflows: the whole context, or half of it and a little.
FILLED = {2**power + beside for power in range(10, 18) for beside in (-1, 0, 2)}
# Tokenizers cut text into about these pieces first, and make at least one token of each.
_PIECE = re.compile(r"[^\r\n\w]?[^\W\d]+|\d{1,3}| ?[^\s\w]+")
LEAST_TOKENS_A_PIECE = 0.85
CHARACTERS_A_TOKEN = 4


class PromptCut(Recurring):
    code = "llm_prompt_cut"


async def refuse_cut_prompt(tenant: Tenant, request: Json, reply: Envelope | None) -> None:
    """Raise if the reply's count of tokens read is too low for the request."""
    read = (reply and reply.usage and reply.usage.prompt_tokens) or 0
    if reply and read in CONTEXTS:
        at_ollama = reply.system_fingerprint == OLLAMA
        if await tenant.runtime.in_background(_too_few, request, read, at_ollama):
            raise PromptCut(
                f"The model read only {read:,} tokens, and the rest of the prompt was cut off. "
                "Give it a longer context: for Ollama, set OLLAMA_CONTEXT_LENGTH=16384."
            )


def _too_few(request: Json, read: int, at_ollama: bool) -> bool:
    texts = [text for message in request["messages"] for text in texts_of(message.get("content"))]
    if at_ollama:  # Only Ollama counts the tools as we send them; others shorten them first.
        texts.append(json.dumps(request.get("tools") or "", separators=(",", ":"), ensure_ascii=False))
        if read in FILLED and sum(map(len, texts)) > read * CHARACTERS_A_TOKEN:
            return True
    pieces = sum(1 for text in texts for _ in _PIECE.finditer(text))
    return pieces * LEAST_TOKENS_A_PIECE > read


def texts_of(content: Any) -> Iterator[str]:
    """The text of a message's content, which is a string or a list of parts."""
    for part in content if isinstance(content, list) else [{"text": content}]:
        if isinstance(part, dict) and isinstance(part.get("text"), str):
            yield part["text"]
