"""Play pairs of conversations through the hooks, and count what reaches the second one."""

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import click

from evals.server import THOUGHTKEEP, serve
from evals.user import User
from thoughtkeep.cli.hooks import events
from training.remarks import read_lines

CROWDED = "crowded"
TIMED_RUNS = 15
MANY = 200
UNUSED_MODELS = {"THOUGHTKEEP_ENTITY_MODEL": "off", "THOUGHTKEEP_RERANK_MODEL": "off"}


def told(folder: Path, session: str, name: str, **fields: str) -> str:
    """What a hook gives the agent for this event."""
    folder.mkdir(exist_ok=True)
    event = {"hook_event_name": name, "session_id": f"{folder.name} {session}", "cwd": str(folder), **fields}
    return str(events.handle("evals", event).get("hookSpecificOutput", {}).get("additionalContext", ""))


def converse(folder: Path, session: str, turns: list[str]) -> None:
    for prompt, answer in zip(turns[::2], turns[1::2], strict=True):
        told(folder, session, "UserPromptSubmit", prompt=prompt)
        told(folder, session, "Stop", last_assistant_message=answer.replace("\\n", "\n"))


def as_turns(prompt: str) -> dict[str, Any]:
    return {"agent": "evals", "session": "requests", "turns": [{"role": "user", "text": prompt}]}


def reaches(words: str, text: str) -> bool:
    """An account of where work stopped does not count, although it may repeat the lesson."""
    return any(words in line and " stopped at: " not in line for line in text.splitlines())


def read_cases(name: str) -> list[list[str]]:
    return [line.split("|") for line in Path(__file__).with_name(name).read_text().splitlines()[1:]]


def fill(user: User, count: int) -> None:
    """Add older lessons on other matters. Some of them bear on a prompt that counts as unrelated."""
    lessons = read_lines("fit.txt", "rule")[0][::2][:count]
    shared = {"space": f"repo:{CROWDED}", "captured_at": "2020-01-01T10:00:00Z", "category": "heuristic"}
    user.call("POST", "/api/thoughts/batch", {"thoughts": [{"text": each, **shared} for each in lessons]})
    user.drain()


def recall_figures(
    folder: Path, round_: str, pairs: list[list[str]], unrelated: list[str], *, tuning: bool
) -> dict[str, int]:
    opening = told(folder, round_, "SessionStart")
    figures = dict.fromkeys(("by_opening_or_prompt", "by_prompt", "unrelated_with_a_memory"), 0)
    for words, prompt in [*(pair[:2] for pair in pairs), *(("", each) for each in unrelated)]:
        given = told(folder, f"{round_} {prompt}", "UserPromptSubmit", prompt=prompt)
        if words:
            figures["by_prompt"] += reaches(words, given)
            figures["by_opening_or_prompt"] += reaches(words, f"{opening}\n{given}")
        else:
            figures["unrelated_with_a_memory"] += bool(given)
        if tuning and (not reaches(words, given) if words else given):
            print(f"Wrong: {prompt} {given.splitlines()[1:2]}", file=sys.stderr)
    return figures


def judge_changes(user: User, home: Path, cases: list[list[str]], *, tuning: bool) -> dict[str, str]:
    """Two conversations state a rule each. The third must open with the later one, or with both."""
    for number, (_, *rules) in enumerate(cases):
        for rule in rules:
            told(home / f"change{number}", rule, "UserPromptSubmit", prompt=rule)
    events.deliver()
    user.drain()
    right: Counter[str] = Counter()
    for number, (kind, *_) in enumerate(cases):
        items = user.call("GET", "/api/thoughts", space=f"repo:change{number}")["items"]
        opening = told(home / f"change{number}", "third", "SessionStart")
        holds = [each["id"] in opening for each in items] == [True, kind == "="]
        right[kind] += holds
        right[f"kept{kind}"] += len(items) == 2
        if tuning and not holds:
            print(f"Wrong, with {len(items)} kept: {cases[number]}", file=sys.stderr)
    total = Counter(case[0] for case in cases)
    return {
        name: f"{right[kind]} of {total[kind]}, and both were kept in {right[f'kept{kind}']}"
        for kind, name in ((">", "gave_way"), ("=", "both_stayed"))
    }


def time_command(command: Sequence[str], folder: Path, name: str, **fields: str) -> dict[str, int]:
    """The median milliseconds of the whole process, and of the processor time that it took."""
    walls, cpus = [], []
    for run in range(TIMED_RUNS):
        event = json.dumps(
            {"hook_event_name": name, "session_id": f"timed {run}", "cwd": str(folder), **fields}
        )
        start, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(command, input=event.encode(), stdout=subprocess.DEVNULL, check=True)
        walls.append(time.perf_counter() - start)
        cpus.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2]))
    return {"ms": round(1000 * statistics.median(walls)), "cpu_ms": round(1000 * statistics.median(cpus))}


@click.command()
@click.option(
    "--tuning", is_flag=True, help="Use the pairs on which the threshold was chosen, and list misses."
)
def main(tuning: bool) -> None:
    """Each pair in a repository of its own, and all of them in one."""
    part = "tuning.txt" if tuning else "held_out.txt"
    lines = read_cases(part)
    pairs, unrelated = [each for each in lines if each[0]], [each[1] for each in lines if not each[0]]
    events.PATIENCE_SECONDS = 60  # Quality is measured apart from speed.
    events.find_checkout = cache(events.find_checkout)
    with serve(env=UNUSED_MODELS) as server, tempfile.TemporaryDirectory() as temporary:
        home, user = Path(temporary), server.user("lessons")
        server.wait_for_models()
        login = {"THOUGHTKEEP_URL": server.url, "THOUGHTKEEP_API_KEY": user.api_key}
        os.environ.update(login, XDG_STATE_HOME=str(home / "state"))
        for number, (_, _, *turns) in enumerate(pairs):
            for repo in (f"pair{number}", CROWDED):
                converse(home / repo, f"first {number}", turns)
        user.drain()
        left = sum(sum(each["counts"].values()) for each in user.call("GET", "/api/repos")["items"]) / 2
        figures: dict[str, Any] = {"pairs": len(pairs), "unrelated_prompts": len(unrelated)}
        figures["memories_a_conversation"] = round(left / len(pairs), 2)
        figures["alone"] = sum(
            reaches(words, told(home / f"pair{number}", "second", "SessionStart"))
            for number, (words, *_) in enumerate(pairs)
        )
        figures["together"] = recall_figures(home / CROWDED, "together", pairs, unrelated, tuning=False)
        fill(user, MANY - len(pairs))
        figures["among_many"] = recall_figures(home / CROWDED, "many", pairs, unrelated, tuning=tuning)
        figures["requests_kept"] = sum(
            user.call("POST", "/api/repos/conversations", as_turns(each), repo="requests")["added"] > 0
            for each in [*(pair[1] for pair in pairs), *unrelated]
        )
        figures |= judge_changes(user, home, read_cases(f"changes_{part}"), tuning=tuning)
        print(json.dumps(figures), flush=True)
        hook, folder = [*THOUGHTKEEP, "hook"], home / CROWDED
        subprocess.run(["git", "init", "--quiet", folder], check=True)
        times = {
            "bare_python": time_command([sys.executable, "-c", ""], folder, ""),
            "start": time_command(hook, folder, "SessionStart"),
            "prompt": time_command(hook, folder, "UserPromptSubmit", prompt=pairs[0][1]),
            "stop": time_command(hook, folder, "Stop", last_assistant_message=pairs[0][3]),
        }
        print(json.dumps(times | {"load": round(os.getloadavg()[0], 1)}))


if __name__ == "__main__":
    main()
