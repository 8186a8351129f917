"""A model that says what it is told to, in the wire formats of Anthropic, OpenAI and Google."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple
from uuid import uuid4

from thoughtkeep.cli.hooks.asking import FOR_SUMMARY

Event = dict[str, Any]


class Call(NamedTuple):
    tool: str
    arguments: dict[str, Any]


Step = str | Call


class Model(ThreadingHTTPServer):
    """Each request that offers tools takes the next step. The others ask for titles and the like."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.steps: list[Step] = []
        self.requests: list[str] = []
        self.summary = ""
        """Its reply to a request that asks for lessons in a summary."""

    def next_step(self, request: dict[str, Any]) -> Step:
        prompts = [each for each in request.get("messages", []) if each["role"] == "user"]
        if FOR_SUMMARY in json.dumps(prompts[-1:], ensure_ascii=False):
            return self.summary
        if not request.get("tools"):
            return "Untitled"
        self.requests.append(json.dumps(request, ensure_ascii=False))
        return self.steps.pop(0) if self.steps else "Done."


@contextmanager
def scripted_model() -> Iterator[Model]:
    with Model() as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        yield model
        model.shutdown()


class _Handler(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        dialect = next((each for end, each in _DIALECTS.items() if path.endswith(end)), None)
        if dialect is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in dialect(self.server.next_step(request), uuid4().hex):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, format: str, *args: Any) -> None:
        pass


def _anthropic(step: Step, key: str) -> Iterator[Event]:
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{key}", "type": "message", "role": "assistant", "model": "scripted", "content": []}
    yield {"type": "message_start", "message": message | {"usage": usage}}
    if isinstance(step, Call):
        block = {"type": "tool_use", "id": f"toolu_{key}", "name": step.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    reason = "tool_use" if isinstance(step, Call) else "end_turn"
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


def _responses(step: Step, key: str) -> Iterator[Event]:
    item: Event
    if isinstance(step, Call):
        item = {"type": "function_call", "call_id": key, "name": step.tool}
        item["arguments"] = json.dumps(step.arguments)
    else:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step}]}
    yield {"type": "response.created", "response": {"id": key}}
    yield {"type": "response.output_item.done", "item": item | {"id": f"item_{key}"}}
    yield {"type": "response.completed", "response": {"id": key}}


def _chat(step: Step, key: str) -> Iterator[Event]:
    delta: Event = {"role": "assistant", "content": step}
    if isinstance(step, Call):
        function = {"name": step.tool, "arguments": json.dumps(step.arguments)}
        delta |= {"content": None, "tool_calls": [{"index": 0, "id": key, "type": "function"}]}
        delta["tool_calls"][0]["function"] = function
    chunk = {"id": key, "object": "chat.completion.chunk", "created": 1, "model": "scripted"}
    yield chunk | {"choices": [{"index": 0, "delta": delta}]}
    reason = "tool_calls" if isinstance(step, Call) else "stop"
    yield chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]}


def _gemini(step: Step, key: str) -> Iterator[Event]:
    part: Event = {"text": step}
    if isinstance(step, Call):
        part = {"functionCall": {"name": step.tool, "args": step.arguments}}
    yield {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}


_DIALECTS = {
    "/messages": _anthropic,
    "/responses": _responses,
    "/chat/completions": _chat,
    ":streamGenerateContent": _gemini,
}
