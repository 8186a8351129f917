"""Fuzzing through a running server: what clients send, and what a provider or a linked site answers."""

import gzip
import io
import json
import random
import socketserver
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Thread
from typing import Any

import httpx2
from click.testing import CliRunner

from evals.faults import samples
from evals.faults.findings import Findings
from evals.faults.formats import mutated_export
from evals.faults.mutations import as_bytes, mutated, mutated_bytes, mutated_json, mutated_text
from evals.faults.traffic import drain
from evals.faults.tries import Tries, Wrong
from evals.faults.victims import LIGHT
from evals.files.making import web_page
from evals.measure import wait_until
from evals.releases import RELEASES
from evals.server import serve
from evals.user import User
from thoughtkeep.cli.commands import main
from thoughtkeep.core.errors import Invalid

PATIENCE_SECONDS = 300
# A page that cannot be read ends its reader, and the next takes a second to start.
EXAMPLES_A_LINK = 3
_CALL = {"index": 0, "id": "c", "type": "function", "function": {"name": "weather", "arguments": "{}"}}
CHAT = {
    "model": "any",
    "stream_options": {"include_usage": True},
    "tools": [{"type": "function", "function": {"name": "weather", "parameters": {"type": "object"}}}],
    "messages": [
        {"role": "system", "content": "Be brief."},
        {"role": "assistant", "content": None, "tool_calls": [_CALL]},
        {"role": "user", "content": [{"type": "text", "text": "I live in Ghent. Will it rain?"}]},
    ],
}
_SAID = {"content": "<think>Hm</think>No.", "tool_calls": [_CALL]}
COMPLETION = {
    "choices": [{"message": _SAID, "delta": _SAID, "finish_reason": "stop"}],
    "usage": {"prompt_tokens": 2048, "completion_tokens": 2, "cost": 0.1},
}
PROMPT, ANSWER = (
    "No, always use pnpm here.",
    "The build failed on a stale lock file.\nLesson: delete it first.",
)


class Peer(socketserver.StreamRequestHandler):
    """A provider and a site on loopback, which says `reply` to anything. No reply names another address."""

    reply = b""

    def handle(self) -> None:
        head = b"".join(iter(lambda: self.rfile.readline().rstrip(b"\r\n").replace(b" ", b"") + b"\n", b"\n"))
        self.rfile.read(int(head.lower().partition(b"content-length:")[2].partition(b"\n")[0] or 0))
        with suppress(ConnectionError):
            self.wfile.write(b"HTTP/1.1 200 OK\r\nConnection: close\r\n" + self.reply)


def bodies(examples: int, seed: int) -> Findings:
    """So many mutations of each kind of body, reply, page, hook event and transcript."""
    findings = Findings()
    env = LIGHT | {"THOUGHTKEEP_LLM_ALLOW_PRIVATE": "true", "THOUGHTKEEP_LINK_ALLOW_PRIVATE": "true"}
    with serve(env=env) as server:
        server.wait_for_models()
        fuzz(findings, server.user("fuzzed", "--timezone", "Pacific/Apia"), examples, seed)
        drain(server)
        findings.at_most("failed_jobs", server.sql("SELECT count(dead_at) FROM job")[0][0], 0)
    return findings


def fuzz(findings: Findings, user: User, examples: int, seed: int) -> None:
    """The server must allow a provider and links on loopback."""
    tries, chance = Tries(findings), random.Random(seed)
    with _peer() as url, tempfile.TemporaryDirectory(prefix="evals-") as folder:
        user.call("PUT", "/api/llm", {"url": url, "model": "own", "purposes": ["chat"]})
        export = _own_export()
        for number in range(examples):
            _chat(tries, chance, user)
            _sync(tries, chance, user, number)
            _agents(tries, chance, user, Path(folder))
            if number % EXAMPLES_A_LINK == 0:
                tries.run("link", _link, user, f"{url}/{number}", _page(chance))
            tries.run(
                "import", _import, user, *mutated_export(chance, chance.choice([*samples.EXPORTS.values()]))
            )
            tries.run("own export", _import, user, *mutated_export(chance, _some_of(chance, export)))


def _chat(tries: Tries, chance: random.Random, user: User) -> None:
    def ask(body: bytes, reply: bytes, stream: bool) -> None:
        kind, content = (
            ("text/event-stream", b"data: %b\n\n" % reply) if stream else ("application/json", reply)
        )
        Peer.reply = f"Content-Type: {kind}\r\n\r\n".encode() + content
        _post(user, "/v1/chat/completions", body)

    request = CHAT | {"stream": (stream := chance.random() < 0.5)}
    tries.run("chat request", ask, mutated(chance, "", request), as_bytes("", COMPLETION), stream)
    tries.run("provider's reply", ask, as_bytes("", request), mutated(chance, "", COMPLETION), stream)


def _sync(tries: Tries, chance: random.Random, user: User, number: int) -> None:
    folder = {"folder": "vault", "place": "here"}
    form = folder | {"path": f"{number % 5}.md", "modified": samples.WHEN, "space": "notes"}
    odd = form | {(field := chance.choice(list(form))): mutated_text(chance, form[field])}
    for fields, data in ((form, mutated(chance, "", samples.NOTE)), (odd, samples.NOTE.encode())):
        tries.run("synced note", _post, user, "/api/sync/file", _form(fields, "file", data), True)
    listing = folder | {"files": f"{'a' * 64} 1.md\n- 2.md\n"}
    tries.run("listing", _post, user, "/api/sync/plan", mutated(chance, "", listing))
    for known in user.call("POST", "/api/sync/plan", folder | {"files": ""})["missing"][:1]:
        move = {"folder": "vault", "id": known["id"], "path": f"moved-{number}.md"}
        tries.run("move", _post, user, "/api/sync/move", mutated(chance, "", move))
    upload = _form({"tags": "a,b", "captured_at": samples.WHEN}, mutated_text(chance, "a.bin"), bytes(9))
    tries.run("form", _post, user, "/api/files", chance.choice((upload, mutated_bytes(chance, upload))), True)


def _agents(tries: Tries, chance: random.Random, user: User, folder: Path) -> None:
    transcript = folder / "transcript.jsonl"
    env = {
        "THOUGHTKEEP_URL": str(user.client.base_url),
        "THOUGHTKEEP_API_KEY": user.api_key,
        "THOUGHTKEEP_AGENT_HOOKS": "on",
        **dict.fromkeys(("XDG_STATE_HOME", "XDG_CONFIG_HOME"), str(folder)),
    }

    def command(arguments: list[str], event: Any, records: bytes, *, must_work: bool = False) -> bool:
        transcript.write_bytes(records)
        result = CliRunner().invoke(main, arguments, json.dumps(event), env)
        if result.exception and not isinstance(result.exception, SystemExit):
            raise result.exception
        if must_work and "hook failed" in result.output:
            raise Wrong(result.output.strip())
        return result.exit_code == 0 and "hook failed" not in result.output

    records = mutated(chance, transcript.name, chance.choice(_transcripts(str(folder))))
    tries.run("transcript", command, ["import-conversations", str(transcript)], None, records)
    places = {"cwd": str(folder), "transcript_path": str(transcript)}
    event = {"session_id": f"s{chance.getrandbits(8)}", "prompt": PROMPT, "last_assistant_message": ANSWER}
    stop = places | event | {"hook_event_name": "Stop", "last_assistant_message": "The build works again."}
    # An odd line in the transcript is no reason to lose the turn.
    tries.run(
        "hook's transcript", lambda each: command(["hook", "codex"], stop, each, must_work=True), records
    )
    odd = mutated_json(
        chance, event | {"hook_event_name": chance.choice(("SessionStart", "UserPromptSubmit", "Stop"))}
    )
    tries.run("hook's event", command, ["hook", "codex"], odd | places if isinstance(odd, dict) else odd, b"")
    turns = {"agent": "a", "session": "s", "turns": [{"role": "agent", "text": ANSWER, "at": samples.WHEN}]}
    tries.run("turns", _post, user, "/api/repos/conversations?repo=a/b", mutated(chance, "", turns))


def _transcripts(folder: str) -> list[list[Any]]:
    line, output = {"sessionId": "s", "cwd": folder, "timestamp": samples.WHEN}, "stale lock file"
    claude = [
        line | {"type": "user", "message": {"content": PROMPT}},
        line | {"type": "user", "message": {"content": [{"type": "tool_result", "content": output}]}},
        line | {"type": "assistant", "message": {"content": [{"type": "text", "text": ANSWER}]}},
    ]
    items = [
        {"type": "message", "role": "user", "content": [{"type": "input_text", "text": PROMPT}]},
        *[{"type": "function_call_output", "output": output}] * 3,
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": ANSWER}]},
    ]
    meta = {"id": "s", "cwd": folder, "git": {"repository_url": "https://example.org/a/b.git"}}
    codex = [{"type": "session_meta", "payload": meta}]
    return [claude, codex + [{"type": "response_item", "payload": each} for each in items]]


def _page(chance: random.Random) -> bytes:
    """The headers and the body of a site's reply."""
    body, charset = (
        web_page(samples.TEXT),
        chance.choice(("utf-8", "utf-16", "latin1", "iso-2022-jp", "utf-7")),
    )
    data, head = mutated(chance, "", body), f"Content-Type: text/html; charset={charset}"
    if chance.random() < 0.3:
        data, head = mutated_bytes(chance, gzip.compress(data, mtime=0)), f"{head}\r\nContent-Encoding: gzip"
    head += f"\r\nContent-Length: {len(data)}"
    return f"{mutated_text(chance, head) if chance.random() < 0.4 else head}\r\n\r\n".encode() + data


def _link(user: User, url: str, reply: bytes) -> bool:
    Peer.reply = reply
    path = f"/api/thoughts/{user.call('POST', '/api/links', {'url': url})['id']}"

    def has_ended() -> bool:
        if user.call("GET", "/api/jobs/failed")["items"]:
            raise Wrong("its job failed")
        return bool(user.call("GET", path)["link"]["state"] != "fetching")

    wait_until(has_ended, "the link", PATIENCE_SECONDS, 0.1)
    return bool(user.call("GET", path)["link"]["state"] == "fetched")


def _import(user: User, name: str, data: bytes) -> bool:
    path = f"/api/imports/{_post(user, '/api/imports', _form({}, name, data), True).json()['id']}"
    wait_until(lambda: user.call("GET", path)["state"] != "running", "the import", PATIENCE_SECONDS, 0.1)
    causes = [error["cause"] for error in user.call("GET", path)["errors"]]
    if crashes := [each for each in causes if "Reading it failed" in each]:
        raise Wrong(crashes[0])
    return not causes


def _own_export() -> dict[str, Any]:
    with zipfile.ZipFile(io.BytesIO((RELEASES[0] / "export.zip").read_bytes())) as export:
        tables = {
            name: export.read(name).splitlines() for name in export.namelist() if name.endswith(".jsonl")
        }
        lines = {name: [json.loads(each) for each in rows[:2]] for name, rows in tables.items() if rows}
        return {"manifest.json": export.read("manifest.json"), **lines}


def _some_of(chance: random.Random, export: dict[str, Any]) -> dict[str, Any]:
    names = ("manifest.json", "thoughts.jsonl", chance.choice(list(export)))
    return {name: export[name] for name in names}


def _form(fields: dict[str, str], name: str, data: bytes) -> bytes:
    headers = {"Content-Type": "multipart/form-data; boundary=cut-here"}
    return httpx2.Request("POST", "/", data=fields, files={"file": (name, data)}, headers=headers).read()


def _post(user: User, path: str, body: bytes, is_form: bool = False) -> httpx2.Response:
    kind = "multipart/form-data; boundary=cut-here" if is_form else "application/json"
    reply = user.client.post(path, content=body, headers={"Content-Type": kind})
    if reply.status_code == 500 or '"internal"' in reply.text:
        raise Wrong("an internal error")
    if reply.is_error:
        raise Invalid(reply.text)
    return reply


@contextmanager
def _peer() -> Iterator[str]:
    with socketserver.TCPServer(("127.0.0.1", 0), Peer) as peer:
        Thread(target=peer.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{peer.server_address[1]}"
        finally:
            peer.shutdown()
