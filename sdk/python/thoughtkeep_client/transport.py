"""Sending a request, and sending it again where that is safe."""

import json
import time
from collections.abc import Mapping
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote, urlencode
from urllib.request import Request, urlopen
from uuid import uuid4

CAPTURE, CAPTURE_BATCH = "/api/thoughts", "/api/thoughts/batch"
PASSING_STATUSES = (429, 502, 503, 504)
FIRST_PAUSE_SECONDS = 0.25
LONGEST_PAUSE_SECONDS = 60


class ThoughtkeepError(Exception):
    """The server refused or failed. `code` is stable, and `detail` names the cause and the remedy."""

    def __init__(self, status: int, code: str, detail: str, retry_after: int = 0) -> None:
        super().__init__(status, code, detail, retry_after)
        self.status, self.code, self.detail, self.retry_after = status, code, detail, retry_after

    def __str__(self) -> str:
        return f"{self.detail} ({self.status} {self.code})"


class Transport:
    """A server and a key. A read or a capture gets `retries` more tries if the network or server fails."""

    def __init__(self, url: str, api_key: str, *, timeout: float = 60, retries: int = 4) -> None:
        self._url, self._api_key, self._timeout, self._retries = url.rstrip("/"), api_key, timeout, retries

    def call(
        self, method: str, path: str, *, body: Any = None, query: Mapping[str, Any] | None = None
    ) -> Any:
        """The JSON reply of any route."""
        captures = method == "POST" and path in (CAPTURE, CAPTURE_BATCH)
        request = self._request(method, path, _identified(path, body) if captures else body, query or {})
        for attempt in range(self._retries if captures or method == "GET" else 0):
            pause = FIRST_PAUSE_SECONDS * 2**attempt
            try:
                return self._send(request)
            except ThoughtkeepError as error:
                if error.status not in PASSING_STATUSES:
                    raise
                pause = max(pause, error.retry_after)
            except (OSError, HTTPException):
                pass
            time.sleep(min(pause, LONGEST_PAUSE_SECONDS))
        return self._send(request)

    def _request(self, method: str, path: str, body: Any, query: Mapping[str, Any]) -> Request:
        given = {
            name: str(v).lower() if isinstance(v, bool) else v for name, v in query.items() if v is not None
        }
        request = Request(
            self._url + path + (f"?{urlencode(given, doseq=True)}" if given else ""), method=method
        )
        # A redirect must not carry the key to another host.
        request.add_unredirected_header("Authorization", f"Bearer {self._api_key}")
        if body is not None:
            request.data = json.dumps(body).encode()
            request.add_header("Content-Type", "application/json")
        return request

    def _send(self, request: Request) -> Any:
        try:
            with urlopen(request, timeout=self._timeout) as reply:
                return None if reply.status == 204 else json.load(reply)
        except HTTPError as reply:
            with reply:
                raise _error(reply) from None


def segment(value: str | int) -> str:
    """A value as one segment of a path."""
    return quote(str(value), safe="")


def _identified(path: str, body: Any) -> Any:
    """Give each thought a `client_id`, by which the server knows a second try from a second thought."""
    if path == CAPTURE_BATCH:
        return {**body, "thoughts": [_identified(CAPTURE, draft) for draft in body["thoughts"]]}
    return {**body, "client_id": body.get("client_id") or str(uuid4())}


def _error(reply: HTTPError) -> ThoughtkeepError:
    wait = reply.headers.get("Retry-After", "")
    # A proxy in between answers in a form of its own.
    ours = reply.headers.get_content_type() == "application/problem+json"
    problem = json.load(reply) if ours else {}
    code, detail = problem.get("code", "http_error"), problem.get("detail", reply.reason)
    return ThoughtkeepError(reply.code, code, detail, int(wait) if wait.isdecimal() else 0)
