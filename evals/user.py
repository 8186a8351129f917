"""One account's side of the public API."""

from collections.abc import Sequence
from typing import Any

import httpx2

from evals.measure import wait_until

# Below the limit, so that the server can embed one batch while it takes the next.
BATCH = 100
REPLY_SECONDS = 1800
DRAIN_SECONDS = 4 * 3600


class Refused(Exception):
    """The server answered with an error, which no benchmark may count as a result."""


class User:
    """Calls the API with one key. `client` is there for what needs more than JSON."""

    def __init__(self, url: str, id: str, api_key: str) -> None:
        self.id = id
        self.api_key = api_key
        headers = {"Authorization": f"Bearer {api_key}"}
        self.client = httpx2.Client(base_url=url, headers=headers, timeout=REPLY_SECONDS, trust_env=False)

    def call(self, method: str, path: str, body: Any = None, **params: Any) -> Any:
        """The JSON reply to a request that must succeed."""
        reply = self.client.request(method, path, json=body, params=params)
        if reply.is_error:
            raise Refused(f"{method} {path} gave {reply.status_code}: {reply.text}")
        return reply.json() if reply.content else None

    def capture(self, text: str, **fields: Any) -> str:
        """Capture one thought, and give its id."""
        return str(self.call("POST", "/api/thoughts", {"text": text, **fields})["id"])

    def capture_many(self, drafts: Sequence[dict[str, Any]]) -> list[str | None]:
        """Capture in batches, and give the ids in order: None where a gate refused the text."""
        batches = (drafts[start : start + BATCH] for start in range(0, len(drafts), BATCH))
        replies = (self.call("POST", "/api/thoughts/batch", {"thoughts": batch}) for batch in batches)
        return [result.get("id") for reply in replies for result in reply["results"]]

    def recall(self, query: str, **options: Any) -> dict[str, Any]:
        """Recall, without reinforcing unless asked to."""
        return dict(self.call("POST", "/api/recall", {"query": query, "reinforce": False, **options}))

    def tool(self, name: str, **arguments: object) -> dict[str, Any]:
        """The result of an MCP tool that must not refuse."""
        params = {"name": name, "arguments": arguments}
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        reply = self.client.post(
            "/api/mcp", json=call, headers={"Accept": "application/json, text/event-stream"}
        )
        result = reply.raise_for_status().json()["result"]
        if result.get("isError"):
            raise Refused(f"{name} refused: {result['content']}")
        return dict(result["structuredContent"])

    def status(self) -> dict[str, Any]:
        """The account's counts and backlog."""
        return dict(self.call("GET", "/api/status"))

    def drain(self, backlog: str = "pending", *, every: float = 0.5, seconds: float = DRAIN_SECONDS) -> float:
        """Wait until `pending` or `pending_embedding` is zero, and give the seconds that it took."""

        def drained() -> bool:
            status = self.status()
            if status["failed"]:
                raise Refused(f"Jobs failed, so the backlog cannot drain: {status}")
            return not status[backlog]

        return wait_until(drained, f"{backlog} to reach zero", seconds, every)
