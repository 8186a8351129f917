"""A request to an OpenAI-compatible provider, with every failure put in our own words.

A provider's own messages may repeat a prompt or a key, so they are never stored, shown or logged.
"""

import asyncio
import json
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import httpx2

from thoughtkeep.core.errors import Problem, Unavailable
from thoughtkeep.core.llm.providers import Provider
from thoughtkeep.core.outbound import UrlRefused, open_client

Json = dict[str, Any]

MAX_REPLY_BYTES = 16 * 2**20
BUSY_SECONDS = 30
LONGEST_RETRY_SECONDS = 3_600
COMPLAINT_CHARACTERS = 4_000

# What providers say, in lower case, of a prompt that does not fit, and of a model that takes no tools.
TOO_LONG = re.compile(r"context|prompt is too long|maximum number of tokens")
NO_TOOLS = re.compile(
    r"support (tool|function)|--jinja|--enable-auto-tool-choice"
    r"|(tools?|tool.use|(tool|function).calling).? (is|are) not (supported|enabled)"
)

_STATUS_CAUSES = {
    401: "refused the key. Check it",
    402: "wants payment. Add credit there",
    403: "refused the key. Check it",
    404: "knows no such model or path. Check the model's name, and that the URL ends in /v1",
    429: "is busy, or its quota is spent. Try again later",
}


class LlmError(Unavailable):
    """A call to a provider failed. `retry_after` is set when trying again later may help."""

    code = "llm_failed"


class Recurring(LlmError):
    """The same request would be paid for again, and end the same way."""


class Refused(LlmError):
    """The provider did not take the request as it was put. `complaint` is only for choosing another form."""

    def __init__(self, status: int, complaint: str) -> None:
        self.complaint = complaint[:COMPLAINT_CHARACTERS].lower()
        self.too_long = status == 413 or bool(TOO_LONG.search(self.complaint))
        cause = "Check the model, and its log"
        if self.too_long:
            cause = "The text is too long for its context"
        elif NO_TOOLS.search(self.complaint):
            cause = "The model takes no tools: choose another"
        super().__init__(f"The provider refused the request (HTTP {status}). {cause}.")


@asynccontextmanager
async def post(
    provider: Provider, path: str, request: Json, seconds: float, deadline: float | None = None
) -> AsyncIterator[httpx2.Response]:
    """The provider's reply, not yet read, waiting `seconds` at most for each part of it.

    The whole exchange ends at `deadline` on the loop's clock, if there is one. A failure, here or inside
    the block, becomes an LlmError. Nothing is retried: the queue does that.
    """
    headers = {"Authorization": f"Bearer {provider.api_key or 'none'}", "Content-Type": "application/json"}
    body = well_formed({"model": provider.model, **request})
    try:
        base = httpx2.URL(provider.url)
        url = base.copy_with(path=f"{base.path.rstrip('/')}/{path}")
        async with (
            asyncio.timeout_at(deadline),
            open_client(
                max_bytes=MAX_REPLY_BYTES, seconds=seconds, allow_private=provider.allow_private
            ) as client,
            client.stream("POST", url, headers=headers, content=body) as response,
        ):
            if not response.is_success:
                await response.aread()
                raise _status_error(response)
            yield response
    except LlmError:
        raise
    except (httpx2.TimeoutException, TimeoutError):
        raise LlmError(f"The provider took over {seconds:g} seconds.", retry_after=BUSY_SECONDS) from None
    except (ValueError, RecursionError, httpx2.SSEError):
        raise LlmError("The provider's reply is not in OpenAI's format. Check the URL.") from None
    except (httpx2.HTTPError, Problem) as error:
        raise _connection_error(error) from None


def reported_error() -> LlmError:
    """For an error inside a reply whose status was 200."""
    return LlmError("The provider reported an error in its reply. Try again later.", retry_after=BUSY_SECONDS)


def well_formed(value: Any) -> bytes:
    """JSON in which half an emoji, which has no UTF-8 form, has become a question mark."""
    return json.dumps(value, ensure_ascii=False).encode(errors="replace")


def _status_error(response: httpx2.Response) -> LlmError:
    status = response.status_code
    # OpenRouter says 404 when none of a model's hosts takes tools.
    if status in (400, 413, 422) or (status == 404 and NO_TOOLS.search(response.text.lower())):
        return Refused(status, response.text)
    cause = _STATUS_CAUSES.get(status, "failed. See its log, or try again later")
    if response.is_redirect:
        cause = "redirects, which is not followed. Give the final URL"
    wait = None
    if status == 429 or status >= 500:
        asked = response.headers.get("Retry-After", "")[:9]
        wait = max(1, min(int(asked), LONGEST_RETRY_SECONDS)) if asked.isdecimal() else BUSY_SECONDS
    return LlmError(f"The provider {cause} (HTTP {status}).", retry_after=wait)


def _connection_error(error: Exception) -> LlmError:
    if isinstance(error, Problem):
        return LlmError(error.detail, retry_after=None if isinstance(error, UrlRefused) else BUSY_SECONDS)
    return LlmError(
        "The connection to the provider failed. Check its URL, and that it runs.", retry_after=BUSY_SECONDS
    )
