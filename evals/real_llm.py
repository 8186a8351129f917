"""Runs the gateway and the chat against a real llama-server. The model is tiny, so this proves only wiring.

python -m evals.real_llm PATH/TO/llama-server
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx2

from evals import smol_gguf
from evals.measure import wait_until
from evals.server import START_SECONDS, free_port, serve
from evals.user import User

THOUGHT = "Maria Keller has the spare key to the flat in Bristol."
# Little more than the longest prompt, so that a reply which rambles is soon cut off.
CONTEXT_TOKENS = 1_600


@contextmanager
def llama_server(program: str) -> Iterator[str]:
    """Serve SmolLM2 on loopback, and give its base URL."""
    port = free_port()

    def ready() -> bool:
        try:
            return httpx2.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
        except httpx2.TransportError:
            return False

    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "smol.gguf")
        smol_gguf.convert(model)
        options = [
            "--host",
            "127.0.0.1",
            "--port",
            str(port),
            "-c",
            str(CONTEXT_TOKENS),
            "-np",
            "1",
            "-t",
            "1",
        ]
        options += ["--repeat-penalty", "1.3"]  # Or so small a model repeats itself up to the cap.
        with subprocess.Popen([program, "-m", model, *options], stderr=subprocess.DEVNULL) as process:
            try:
                wait_until(ready, "llama-server", START_SECONDS, every=0.5)
                yield f"http://127.0.0.1:{port}/v1"
            finally:
                process.terminate()


def check(user: User) -> bool:
    """Print how a test call, an enrichment and a chat went, and say whether each reached the model."""
    trial = user.call("POST", "/api/llm/test")
    print("test call:", trial)

    def usage() -> dict[str, dict[str, float]]:
        return {item["purpose"]: item for item in user.call("GET", "/api/llm/usage")["items"]}

    thought_id = user.capture(THOUGHT)
    wait_until(lambda: not user.status()["pending"], "the LLM's enrichment", START_SECONDS, every=0.5)
    print("enrichment:", user.call("GET", f"/api/thoughts/{thought_id}/understanding"))
    print("degraded:", user.status()["degraded"])
    user.call("PUT", "/api/llm", {"purposes": ["chat"]})  # Or a bad reply is asked for again.
    reply = user.client.post("/api/chat", json={"message": "Who has the spare key?"}).raise_for_status()
    *pieces, done = map(json.loads, reply.text.splitlines())
    answer = done["exchange"]["answer"]
    print(f"chat, in {len(pieces) - 1} pieces:", answer)
    print("ledger:", *usage().values(), sep="\n  ")
    print("degraded:", user.status()["degraded"])
    used = {purpose for purpose, item in usage().items() if item["output_tokens"]}
    return bool(trial["ok"] and answer["text"] and used >= {"enrich", "chat"})


def main(program: str) -> bool:
    """Start both servers, and run the check."""
    with llama_server(program) as url:
        llm = {"URL": url, "MODEL": "smol", "TIMEOUT": str(START_SECONDS)}
        with serve(env={f"THOUGHTKEEP_LLM_{name}": value for name, value in llm.items()}) as server:
            server.wait_for_models()
            return check(server.user("llm"))


if __name__ == "__main__":
    sys.exit(0 if main(sys.argv[1]) else "The wiring is broken: see above.")
