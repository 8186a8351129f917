"""A connection to a provider through the `openai` SDK, with every failure put in our own words.

A provider's own messages may repeat a prompt or a key, so they are never stored, shown or logged.
"""

import asyncio
import importlib
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any

import httpx2

from thoughtkeep.errors import Problem, Unavailable
from thoughtkeep.llm.providers import Provider
from thoughtkeep.outbound import UrlRefused, open_client

if TYPE_CHECKING:
    from openai import AsyncOpenAI

MAX_REPLY_BYTES = 16 * 2**20
BUSY_SECONDS = 30
LONGEST_RETRY_SECONDS = 3_600

# The SDK adds details of this machine, and headers from OPENAI_* variables meant for another server.
_SENT_HEADERS = frozenset(
    ["host", "accept", "accept-encoding", "authorization", "content-length", "content-type", "user-agent"]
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


class Refused(LlmError):
    """The provider did not take the request as it was put. `complaint` is only for choosing another form."""

    def __init__(self, status: int, complaint: str) -> None:
        self.complaint = complaint.lower()
        self.too_long = "context" in self.complaint
        cause = "The text is too long for its context" if self.too_long else "Check the model, and its log"
        super().__init__(f"The provider refused the request (HTTP {status}). {cause}.")


@asynccontextmanager
async def connect(provider: Provider, seconds: float) -> AsyncIterator["AsyncOpenAI"]:
    """A client that waits `seconds` at most for each part of a reply. A failure becomes an LlmError."""
    # The SDK takes a second and 25 MB to import, which a server with no LLM never pays.
    await asyncio.to_thread(importlib.import_module, "openai.resources.chat")
    import openai

    http = open_client(max_bytes=MAX_REPLY_BYTES, seconds=seconds, allow_private=provider.allow_private)
    http.event_hooks["request"].append(_drop_other_headers)
    key = provider.api_key or "none"
    try:
        async with openai.AsyncOpenAI(
            base_url=provider.url,
            api_key=key,
            default_headers={"Authorization": f"Bearer {key}"},
            http_client=http,
            timeout=http.timeout,
            max_retries=0,  # The queue owns retries.
        ) as client:
            yield client
    except LlmError:
        raise
    except openai.APIStatusError as error:
        raise _status_error(error.response) from None
    except (openai.APITimeoutError, httpx2.TimeoutException, TimeoutError):
        raise LlmError(f"The provider took over {seconds:g} seconds.", retry_after=BUSY_SECONDS) from None
    except (openai.APIConnectionError, httpx2.HTTPError, Problem) as error:
        raise _connection_error(error) from None
    except openai.APIError:
        raise reported_error() from None
    except (ValueError, RecursionError):
        raise LlmError("The provider's reply is not in OpenAI's format. Check the URL.") from None


def reported_error() -> LlmError:
    """For an error inside a reply whose status was 200."""
    return LlmError("The provider reported an error in its reply. Try again later.", retry_after=BUSY_SECONDS)


def well_formed(value: Any) -> bytes:
    """JSON in which half an emoji, which has no UTF-8 form, has become a question mark."""
    return json.dumps(value, ensure_ascii=False).encode(errors="replace")


async def _drop_other_headers(request: httpx2.Request) -> None:
    for name in set(request.headers) - _SENT_HEADERS:
        if not name.startswith("x-stainless-raw"):  # The SDK reads this one back.
            del request.headers[name]


def _status_error(response: httpx2.Response) -> LlmError:
    status = response.status_code
    if status in (400, 422):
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
    guard = error if isinstance(error, Problem) else error.__cause__
    if isinstance(guard, Problem):
        return LlmError(guard.detail, retry_after=None if isinstance(guard, UrlRefused) else BUSY_SECONDS)
    return LlmError(
        "The connection to the provider failed. Check its URL, and that it runs.", retry_after=BUSY_SECONDS
    )
