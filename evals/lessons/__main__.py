"""Play pairs of conversations through the hooks, and count what reaches the second one."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path
from typing import Any

import click

from evals.server import THOUGHTKEEP, serve
from thoughtkeep.cli.hooks import events

CROWDED = "crowded"
TIMED_RUNS = 9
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


def time_hook(folder: Path, name: str, **fields: str) -> dict[str, int]:
    """The median milliseconds of the whole process, and of the processor time that it took."""
    walls, cpus = [], []
    for run in range(TIMED_RUNS):
        event = json.dumps(
            {"hook_event_name": name, "session_id": f"{name}{run}", "cwd": str(folder), **fields}
        )
        start, before = time.perf_counter(), os.times()
        subprocess.run([*THOUGHTKEEP, "hook"], input=event.encode(), stdout=subprocess.DEVNULL, check=True)
        walls.append(time.perf_counter() - start)
        cpus.append(sum(os.times()[2:4]) - sum(before[2:4]))
    return {"ms": round(1000 * statistics.median(walls)), "cpu_ms": round(1000 * statistics.median(cpus))}


@click.command()
@click.option(
    "--tuning", is_flag=True, help="Use the pairs on which the threshold was chosen, and list misses."
)
def main(tuning: bool) -> None:
    """Each pair in a repository of its own, and all of them in one."""
    text = Path(__file__).with_name("tuning.txt" if tuning else "held_out.txt").read_text()
    lines = [line.split("|") for line in text.splitlines()[1:]]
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
        reached = dict.fromkeys(("alone", "crowded", "crowded_by_prompt"), 0)
        opened = len(told(home / CROWDED, "opening", "SessionStart"))
        for number, (words, prompt, *_) in enumerate(pairs):
            alone = told(home / f"pair{number}", "second", "SessionStart")
            alone += "\n" + told(home / f"pair{number}", "second", "UserPromptSubmit", prompt=prompt)
            opening = told(home / CROWDED, "opening", "SessionStart")
            recalled = told(home / CROWDED, f"second {number}", "UserPromptSubmit", prompt=prompt)
            for name, given in zip(reached, (alone, f"{opening}\n{recalled}", recalled), strict=True):
                reached[name] += reaches(words, given)
                if tuning and not reaches(words, given):
                    print(f"Missed, {name}: {words}", file=sys.stderr)
        disturbed = sum(
            bool(told(home / CROWDED, each, "UserPromptSubmit", prompt=each)) for each in unrelated
        )
        figures: dict[str, Any] = {
            "pairs": len(pairs),
            "reached": reached,
            "unrelated_prompts": len(unrelated),
            "unrelated_with_a_memory": disturbed,
            "opening_characters": opened,
            "requests_kept": sum(
                user.call("POST", "/api/repos/conversations", as_turns(each), repo="requests")["added"] > 0
                for each in [*(pair[1] for pair in pairs), *unrelated]
            ),
            "memories_a_conversation": round(left / len(pairs), 2),
        }
        print(json.dumps(figures), flush=True)
        events.deliver()
        figures = {}
        figures["start"] = time_hook(home / CROWDED, "SessionStart")
        figures["stop"] = time_hook(home / CROWDED, "Stop", last_assistant_message=pairs[0][3])
        figures["prompt"] = time_hook(home / CROWDED, "UserPromptSubmit", prompt=pairs[0][1])
        print(json.dumps(figures | {"load": round(os.getloadavg()[0], 1)}))


if __name__ == "__main__":
    main()
