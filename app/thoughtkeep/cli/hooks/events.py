"""What a hook does at the start of a conversation, at a prompt, around a compaction, and at a stop."""

import json
import os
import sys
from collections.abc import Callable
from datetime import UTC, datetime
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from pathlib import Path
from threading import Thread
from typing import Any, Literal
from urllib.parse import urlencode, urlsplit

from thoughtkeep.cli.bridge.checkout import find_checkout
from thoughtkeep.cli.client import current_login
from thoughtkeep.cli.hooks import spool
from thoughtkeep.cli.hooks.asking import (
    FOR_SUMMARY,
    is_attended,
    lessons_in_summary,
    only_lessons,
    question_for,
)
from thoughtkeep.cli.hooks.transcripts import read_ends
from thoughtkeep.cli.hooks.turns import (
    TOPIC_CHARACTERS,
    Turn,
    has_opted_out,
    sendable,
    tool_outputs,
    without_echoes,
)
from thoughtkeep.core.errors import Invalid, Problem, Unavailable
from thoughtkeep.language.prose import is_a_request

PATIENCE_SECONDS = 2.0
MOST_SHOWN = 500
# Sending it again would change nothing.
_FINAL_REFUSALS = (400, 403, 413, 422)
# A reply that is printed as it is. Before a compaction, that is added to the request for the summary.
_PLAIN = "plain"

Json = dict[str, Any]


def run_hook(agent: str) -> None:
    """Answer the event on stdin. Whatever goes wrong, the agent must go on."""
    if os.environ.get("THOUGHTKEEP_AGENT_HOOKS") == "off":
        return
    try:
        reply = handle(agent, json.load(sys.stdin.buffer))
    except Exception as error:
        reply = {"systemMessage": f"Thoughtkeep's hook failed ({type(error).__name__}), and kept nothing."}
    if reply:
        print(reply.get(_PLAIN) or json.dumps(reply))


def handle(agent: str, event: Json) -> Json:
    """The reply to an agent's event. A turn is on disk before the server is tried."""
    folder = Path(event.get("cwd") or Path.cwd())
    # What a subagent is told comes from its parent, not from the user.
    if has_opted_out(folder) or event.get("agent_id"):
        return {}
    name, repo = event["hook_event_name"], _repository(folder, event)
    reply: Json = {}
    if name == "SessionStart":
        spool.drop_old_sessions()
        # If the server misses the start, the context comes with the first prompt that it answers.
        state = spool.load_session(event["session_id"]) | {"unopened": True}
        if event.get("source") in ("resume", "fork"):
            state["resumed"] = True
        spool.save_session(event["session_id"], state)
        # What waits is sent first, so that the context holds it, but it may not use up the context's time.
        _patiently(lambda: deliver(repo))
        if trouble := _patiently(lambda: reply.update(_briefing(repo, event, None))):
            return {"systemMessage": f"Thoughtkeep: {trouble} What is learned here waits on this machine."}
    elif name in ("UserPromptSubmit", "BeforeAgent"):
        if prompt := sendable(event["prompt"]):
            _record(agent, repo, event, "user", prompt)
            _patiently(lambda: reply.update(_briefing(repo, event, prompt)))
    elif name in ("Stop", "AfterAgent"):
        reply = _stop(agent, repo, event)
        _patiently(lambda: deliver(repo))
    elif name == "PreCompact" and is_attended(agent, event, {}, resumed=False):
        reply = {_PLAIN: FOR_SUMMARY}
    elif name == "PostCompact":
        recent = read_ends(Path(event.get("transcript_path") or ""))[1]
        _keep_answer(agent, repo, event, lessons_in_summary(event.get("compact_summary", "")), recent)
        _patiently(lambda: deliver(repo))
    return dict(reply)


def _repository(folder: Path, event: Json) -> str:
    """Git is asked at a conversation's start, and again only if the agent moves to another folder."""
    state = spool.load_session(event["session_id"])
    if state.get("folder") != str(folder) or event["hook_event_name"] == "SessionStart":
        state |= {"folder": str(folder), "repo": find_checkout(folder).name}
        spool.save_session(event["session_id"], state)
    return str(state["repo"])


def deliver(repo: str = "") -> None:
    """Send the turns that wait. The server adds nothing for one that it gets twice."""
    for path, parcel in spool.waiting(repo):
        try:
            _post("conversations", parcel.pop("repo"), parcel)
        except Invalid:
            path.replace(path.with_suffix(".refused"))
        path.unlink(missing_ok=True)


def _stop(agent: str, repo: str, event: Json) -> Json:
    """Keep the answer. Once in a conversation that has offered no lesson, ask for some."""
    state = spool.load_session(event["session_id"])
    answer = event.get("last_assistant_message") or event.get("prompt_response") or ""
    first, recent = read_ends(Path(event.get("transcript_path") or ""))
    continued = event.get("stop_hook_active")
    if continued and state.get("lessons") == "asked":
        answer = only_lessons(answer)  # The work stopped at the answer before.
    reply = {}
    if only_lessons(answer) or "lessons" in state:
        spool.save_session(event["session_id"], state | {"lessons": "given"})
    elif not continued and is_attended(agent, event, first, resumed="resumed" in state):
        calls = len(event.get("tool_outputs", ())) or sum(any(tool_outputs(each)) for each in recent)
        if reply := question_for(agent, answer, calls):
            spool.save_session(event["session_id"], state | {"lessons": "asked"})
    _keep_answer(agent, repo, event, answer, recent)
    return reply


def _keep_answer(agent: str, repo: str, event: Json, answer: str, recent: list[Json]) -> None:
    if answer := sendable(without_echoes(answer, event.get("tool_outputs") or tool_outputs(recent))):
        _record(agent, repo, event, "agent", answer)


def _record(agent: str, repo: str, event: Json, role: Literal["user", "agent"], text: str) -> None:
    session = event["session_id"]
    state = spool.load_session(session)
    about = {"topic": state.get("topic", ""), "last_prompt": state.get("last_prompt", "")}
    if role == "user":
        about["topic"] = state.setdefault("topic", text[:TOPIC_CHARACTERS])
        if is_a_request(text):
            state["last_prompt"] = text[:TOPIC_CHARACTERS]
        spool.save_session(session, state)
    turn = Turn(role=role, text=text, at=datetime.now(UTC).isoformat())
    spool.add_waiting({"repo": repo, "agent": agent, "session": session, **about, "turns": [turn]})


def _briefing(repo: str, event: Json, prompt: str | None) -> Json:
    state = spool.load_session(event["session_id"])
    prompt = None if state.pop("unopened", False) else prompt
    # A start also follows a compaction, after which the agent has lost what it was shown.
    shown = state.get("shown", []) if prompt else []
    briefing = _post("briefing", repo, {"prompt": prompt, "shown": shown})
    spool.save_session(event["session_id"], state | {"shown": (shown + briefing["ids"])[-MOST_SHOWN:]})
    output = {"hookEventName": event["hook_event_name"], "additionalContext": briefing["text"]}
    reply: Json = {"hookSpecificOutput": output} if briefing["text"] else {}
    if briefing["degraded"] and not prompt:
        reply["systemMessage"] = " ".join(["Thoughtkeep:", *briefing["degraded"]])
    return reply


def _patiently(work: Callable[[], None]) -> str | None:
    """What went wrong, if anything. A socket's timeout would not cover a name lookup or a slow reply."""
    trouble: list[str | None] = ["The server did not answer in time."]

    def attempt() -> None:
        try:
            work()
            trouble[0] = None
        except Problem as problem:
            trouble[0] = problem.detail

    thread = Thread(target=attempt, daemon=True)
    thread.start()
    thread.join(PATIENCE_SECONDS)
    return trouble[0]


def _post(path: str, repo: str, body: Json) -> Any:
    login = current_login()
    url = urlsplit(login.url)
    headers = {"Authorization": f"Bearer {login.api_key}", "Content-Type": "application/json"}
    try:
        connection = (HTTPSConnection if url.scheme == "https" else HTTPConnection)(url.netloc)
        address = f"{url.path}/api/repos/{path}?{urlencode({'repo': repo})}"
        connection.request("POST", address, json.dumps(body).encode(), headers)
        with connection.getresponse() as reply:
            content = json.load(reply)
        connection.close()
    except (OSError, HTTPException, ValueError):
        raise Unavailable(f"Cannot reach {login.url}. Start it with `thoughtkeep serve`.") from None
    if reply.status != 200:
        refusal = Invalid if reply.status in _FINAL_REFUSALS else Unavailable
        raise refusal(content.get("detail", f"{login.url} answered {reply.status}."))
    return content
