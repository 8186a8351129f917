"""MCP over stdio, passed on message by message to a server's stateless endpoint.

It uses no SDK, so it starts at once and speaks whichever revisions the server does.
"""

import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import httpx2

from thoughtkeep.cli.bridge import files
from thoughtkeep.cli.bridge.checkout import Checkout, find_checkout, repository_meant
from thoughtkeep.cli.bridge.intake import AutomaticIntake
from thoughtkeep.cli.bridge.roots import Roots
from thoughtkeep.core.errors import Invalid, Problem, Unavailable

Json = dict[str, Any]

PARSE_ERROR, INVALID_REQUEST, SERVER_ERROR = -32700, -32600, -32000
VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
CALLS_AT_ONCE = 8
EXPORTS = ("eidet_export", "eidet_pack_export")


class Project(NamedTuple):
    """What the command line says of the repository. Without a folder, the client is asked for its own."""

    folder: Path | None
    name: str | None
    with_personal: bool


class Bridge:
    """With no project it serves the personal memory's tools, which name no files."""

    def __init__(self, client: httpx2.Client, project: Project | None) -> None:
        self._client = client
        self._project = project
        self._roots = Roots(self._write)
        self._open = cache(self._open_folder)
        self._opening = threading.Lock()
        self._negotiated: str | None = None
        self._writing = threading.Lock()

    def serve(self) -> None:
        """Answer requests until standard input ends."""
        with ThreadPoolExecutor(CALLS_AT_ONCE) as pool:
            for line in sys.stdin.buffer:
                if line.strip() and (message := self._read(line)):
                    pool.submit(self._handle, message)

    def _read(self, line: bytes) -> Json | None:
        """The request on a line, if there is one. A stateless server has no use for a notification."""
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            self._write(None, _error(PARSE_ERROR, "That line is not JSON."))
            return None
        if not isinstance(message, dict) or not isinstance(message.get("params") or {}, dict):
            self._write(None, _error(INVALID_REQUEST, "Send one JSON-RPC request on each line."))
            return None
        if self._project and not self._project.folder:
            self._roots.see(message)
        return message if "id" in message and "method" in message else None

    def _handle(self, message: Json) -> None:
        try:
            reply = self._answer(message)
        except Exception as error:  # Whatever happened, the client is waiting for an answer.
            reply = _refusal(message, self._explain(error))
        self._write(message["id"], reply)

    def _open_folder(self, folder: Path, name: str | None) -> tuple[Checkout, AutomaticIntake]:
        checkout = find_checkout(folder, name)
        return checkout, AutomaticIntake(self._client, checkout)

    def _answer(self, message: Json) -> Json:
        if message["method"] == "tools/call" and (project := self._project):
            folder = project.folder or self._roots.folder() or Path.cwd()
            with self._opening:
                checkout, intake = self._open(folder, project.name)
            return self._call_tool(message, checkout, intake)
        reply = self._forward(message)
        if message["method"] == "initialize" and "result" in reply:
            self._negotiated = reply["result"]["protocolVersion"]
        return reply

    def _call_tool(self, message: Json, checkout: Checkout, intake: AutomaticIntake) -> Json:
        name = message["params"].get("name")
        arguments = message["params"]["arguments"] = dict(message["params"].get("arguments") or {})
        output = _path(arguments, "output_path") if name in EXPORTS else None
        _read_files(name, arguments, checkout)
        if name == "eidet_link" and (target := _path(arguments, "target_repo")):
            arguments["target_repo"] = repository_meant(checkout, target)
        notes = intake.catch_up() if name in ("eidet_context", "eidet_recall") else []
        reply = self._forward(message, repo=checkout.name)
        result = reply.get("result", {"isError": True})
        if output and not result.get("isError"):
            path, exported = files.resolve(checkout.root, output), result["structuredContent"]
            files.write_export(path, exported["content"])
            exported.update(content="", path=str(path))
            result["content"] = [_text(f"Wrote {exported['memories']} memories to {path}.")]
        if notes and not result.get("isError"):
            # Claude Code shows its model only the structured result, and other clients only the text.
            note = result["structuredContent"]["intake"] = f"Intake left something out: {notes[0]}"
            result["content"].append(_text(note))
        return reply

    def _forward(self, message: Json, **query: str) -> Json:
        if self._project and self._project.with_personal:
            query["personal"] = "true"
        params = message.get("params") or {}
        headers = {
            "Accept": "application/json, text/event-stream",
            "Content-Type": "application/json",
            "MCP-Protocol-Version": (params.get("_meta") or {}).get(VERSION_KEY, self._negotiated),
            "Mcp-Method": message["method"],
            "Mcp-Name": quote(str(params.get("name", ""))),
        }
        response = self._client.post(
            "/mcp" if self._project else "/api/mcp",
            params=query,
            headers={name: value for name, value in headers.items() if value},
            content=json.dumps(message),
        )
        reply: Json = response.json() if "json" in response.headers.get("content-type", "") else {}
        if "jsonrpc" not in reply:
            raise Unavailable(reply.get("detail") or f"The server answered {response.status_code}.")
        return reply

    def _explain(self, error: Exception) -> str:
        if isinstance(error, httpx2.TransportError):
            return (
                f"Cannot reach {self._client.base_url} ({type(error).__name__}). Start the server, or name "
                "another with `thoughtkeep login URL`."
            )
        return (
            str(error)
            if isinstance(error, Problem | OSError)
            else f"The bridge could not pass this on: {error!r}"
        )

    def _write(self, request_id: object, reply: Json) -> None:
        with self._writing:
            print(json.dumps({**reply, "jsonrpc": "2.0", "id": request_id}), flush=True)


def _read_files(tool: object, arguments: Json, checkout: Checkout) -> None:
    """Put the text of the files that a call names in place of their path."""
    if tool == "eidet_pack_import" and (path := _path(arguments, "path")):
        arguments["content"] = files.read_text(files.resolve(checkout.root, path), files.MAX_PACK_BYTES)
    elif tool == "eidet_intake" and arguments.get("content") is None:
        pattern = _path(arguments, "pattern") or "*.md"
        recursive = str(arguments.get("recursive")).lower() != "false"
        arguments.update(files.intake_content(checkout.root, _path(arguments, "path"), pattern, recursive))


def _path(arguments: Json, name: str) -> str | None:
    value = arguments.pop(name, None)
    if not isinstance(value, str | None):
        raise Invalid(f"{name}: give it as a string.")
    return value or None


def _refusal(request: Json, detail: str) -> Json:
    if request["method"] != "tools/call":
        return _error(SERVER_ERROR, detail)
    return {"result": {"resultType": "complete", "isError": True, "content": [_text(detail)]}}


def _error(code: int, message: str) -> Json:
    return {"error": {"code": code, "message": message}}


def _text(text: str) -> Json:
    return {"type": "text", "text": text}
