"""Hindsight's own server, over HTTP, storing chunks since it has no LLM to extract facts with."""

import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

import httpx2

from evals.datasets.conversation import Turn
from evals.measure import wait_until
from evals.peers.stage import RERANK_MODEL, stage
from evals.server import START_SECONDS, free_port
from evals.systems import LIMIT, Mode

BATCH = 50


class Hindsight:
    """The `System` for Hindsight. Each owner has a bank."""

    name = "hindsight"

    def __init__(self, process: subprocess.Popen[bytes], port: int) -> None:
        self.process = process
        self._client = httpx2.Client(base_url=f"http://127.0.0.1:{port}", timeout=600, trust_env=False)
        self._modes: dict[str, Mode] = {}

    def store(self, owner: str, turn: Turn) -> None:
        self.store_all(owner, [turn])

    def store_all(self, owner: str, turns: Sequence[Turn]) -> None:
        items = [
            {"content": t.text, "timestamp": t.captured_at.isoformat(), "document_id": t.id} for t in turns
        ]
        for start in range(0, len(items), BATCH):
            self._call("POST", f"{owner}/memories", {"items": items[start : start + BATCH], "async": False})

    def settle(self, owner: str) -> None:
        """Without an LLM it does nothing in the background."""

    def search(self, owner: str, query: str, as_of: datetime, mode: Mode) -> list[str]:
        if self._modes.get(owner) != mode:
            self._call("PATCH", f"{owner}/config", {"updates": {"enable_reranking": mode == "full"}})
            self._modes[owner] = mode
        asked = {"query": query, "query_timestamp": as_of.isoformat()}
        chunks = self._call("POST", f"{owner}/memories/recall", asked)["results"]
        return list(dict.fromkeys(chunk["document_id"] for chunk in chunks))[:LIMIT]

    def healthy(self) -> bool:
        """Whether it has started."""
        try:
            return self._client.get("/health").is_success
        except httpx2.TransportError:
            return False

    def _call(self, method: str, path: str, body: dict[str, Any]) -> Any:
        return self._client.request(method, f"/v1/default/banks/{path}", json=body).raise_for_status().json()


@contextmanager
def running_hindsight(folder: Path) -> Iterator[Hindsight]:
    """Hindsight, from the folder that install.sh filled."""
    port = free_port()
    with stage(folder, "hindsight") as at, (at.scratch / "output.log").open("wb") as log:
        settings = {
            "HOST": "127.0.0.1",
            "PORT": str(port),
            "DATABASE_URL": at.database_url,
            "LLM_PROVIDER": "none",
            "RETAIN_EXTRACTION_MODE": "chunks",
            "EMBEDDINGS_LOCAL_MODEL": str(at.embedder),
            "RERANKER_LOCAL_MODEL": RERANK_MODEL,
            "RERANKER_LOCAL_BUCKET_BATCHING": "true",
        }
        env = at.env | {f"HINDSIGHT_API_{name}": value for name, value in settings.items()}
        with subprocess.Popen(
            [at.bin / "hindsight-api"], env=env, cwd=at.scratch, stdout=log, stderr=log
        ) as process:
            try:
                peer = Hindsight(process, port)
                wait_until(
                    lambda: process.poll() is not None or peer.healthy(), "Hindsight", START_SECONDS, 0.5
                )
                if process.returncode is not None:
                    raise RuntimeError(f"Hindsight did not start:\n{Path(log.name).read_text()[-3000:]}")
                yield peer
            finally:
                process.terminate()
