"""Runs enrichment, the rerank, the chat and a tool call through a real llama-server.

python -m evals.real_llm PATH/TO/llama-server [MODEL.gguf]

The default model is tiny, so it proves only the wiring.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx2

from evals import smol_gguf
from evals.measure import wait_until
from evals.server import START_SECONDS, free_port, serve
from evals.user import User

ENRICHED = "Maria Keller has the spare key to the flat in Bristol."
OTHERS = ("The spare tyre is in the shed.", "I lost the key to the bike lock.", "The flat has a spare room.")
QUESTION = "Who has the spare key?"
TINY_OPTIONS = (
    *("-c", "3072", "-t", "1", "--chat-template-file", str(Path(__file__).with_name("smol_tools.jinja"))),
    # Without a penalty, so small a model repeats itself up to the cap.
    *("--dry-multiplier", "0.8", "--dry-penalty-last-n", "128", "--dry-allowed-length", "4"),
)
CITY = {"type": "object", "properties": {"city": {"enum": ["Bristol", "Leeds"]}}, "required": ["city"]}
WEATHER = {"name": "get_weather", "description": "The weather in a city.", "parameters": CITY}


@contextmanager
def llama_server(program: str, model: str | None) -> Iterator[str]:
    """Serve the model, or else SmolLM2, on loopback, and give its base URL."""
    port = free_port()

    def ready() -> bool:
        try:
            return httpx2.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
        except httpx2.TransportError:
            return False

    with tempfile.TemporaryDirectory() as folder:
        tiny = Path(folder, "smol.gguf")
        if not model:
            smol_gguf.convert(tiny)
        options = ["-m", model, "-c", "16384"] if model else ["-m", str(tiny), *TINY_OPTIONS]
        command = [program, *options, "--host", "127.0.0.1", "--port", str(port), "-np", "1"]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
            try:
                wait_until(ready, "llama-server", START_SECONDS, every=0.5)
                yield f"http://127.0.0.1:{port}/v1"
            finally:
                process.terminate()


def enrich(user: User) -> None:
    thought_id = user.capture(ENRICHED)
    wait_until(lambda: not user.status()["pending"], "the LLM's enrichment", START_SECONDS, every=0.5)
    print("enrichment:", user.call("GET", f"/api/thoughts/{thought_id}/understanding"))


def rerank(user: User) -> None:
    for text in OTHERS:
        user.capture(text)
    wait_until(lambda: not user.status()["pending"], "the other notes", START_SECONDS, every=0.5)
    # The rerank runs only when the first ranking is in doubt, so one question has no clear answer.
    for question in (QUESTION, "Where did I put the spare?"):
        found = user.recall(question)
        print("rerank:", question, [each["text"] for each in found["results"]], found["degraded"])


def chat(user: User) -> None:
    reply = user.client.post("/api/chat", json={"message": QUESTION}).raise_for_status()
    *events, done = map(json.loads, reply.text.splitlines())
    tools = [each["text"] for each in events if each["event"] == "tool"]
    print(f"chat, in {len(events) - 1} pieces, with the tools {tools}:", done["exchange"]["answer"])


def call_a_tool(user: User) -> bool:
    """As a chat app does: the model must call its tool, and is then given the result."""

    def answer(messages: list[Any], choice: str) -> Any:
        tools = [{"type": "function", "function": WEATHER}]
        request = {"messages": messages, "tools": tools, "tool_choice": choice, "temperature": 0}
        request |= {"max_tokens": 120, "parallel_tool_calls": False}
        message = user.call("POST", "/v1/chat/completions", request)["choices"][0]["message"]
        print("chat app:", message)
        return message

    messages = [{"role": "user", "content": "What is the weather in Bristol?"}]
    calling = answer(messages, "required")
    results = [
        {"role": "tool", "tool_call_id": call["id"], "content": "Rain, 9 degrees."}
        for call in calling.get("tool_calls", ())
    ]
    return bool(results and answer([*messages, calling, *results], "none")["content"])


def check(user: User) -> bool:
    """Print how each use went, and say whether each reached the model."""
    trial = user.call("POST", "/api/llm/test")
    print("test call:", trial)
    for purpose, use in (("enrich", enrich), ("rerank", rerank), ("chat", chat)):
        user.call("PUT", "/api/llm", {"purposes": [purpose]})  # One at a time, or a bad reply is retried.
        use(user)
        print("degraded:", user.status()["degraded"])
    called = call_a_tool(user)
    usage = user.call("GET", "/api/llm/usage")["items"]
    print("ledger:", *usage, sep="\n  ")
    used = {item["purpose"] for item in usage if item["output_tokens"]}
    return bool(trial["ok"] and called and used >= {"enrich", "rerank", "chat"})


def main(program: str, model: str | None = None) -> bool:
    """Start both servers, and run the check."""
    with llama_server(program, model) as url:
        llm = {"URL": url, "MODEL": "local", "PURPOSES": "enrich,rerank,chat"}
        llm |= {"TIMEOUT": str(START_SECONDS), "RERANK_DEADLINE": str(START_SECONDS)}
        with serve(env={f"THOUGHTKEEP_LLM_{name}": value for name, value in llm.items()}) as server:
            server.wait_for_models()
            return check(server.user("llm"))


if __name__ == "__main__":
    sys.exit(0 if main(*sys.argv[1:]) else "The wiring is broken: see above.")
