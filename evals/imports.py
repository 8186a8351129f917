"""`python -m evals.imports`: the speed and memory of importing a large ChatGPT export.

The export is generated. As in a real one, most of its bytes are replies and metadata, which are read and
left out. The baseline stores the same messages through `/api/thoughts/batch`.
"""

import json
import random
import tempfile
import threading
import time
from collections.abc import Iterator
from itertools import accumulate, islice
from pathlib import Path
from typing import Any

import click

from evals.measure import machine, memory_mb, wait_until
from evals.server import serve

TURNS_IN_A_CHAT = 10
USER_WORDS = 30
REPLY_CHARACTERS = 7_000
VOCABULARY = 20_000
BASELINE_THOUGHTS = 5_000
SAMPLE_SECONDS = 0.05
IMPORT_SECONDS = 3_600


def messages() -> Iterator[str]:
    """Made-up words, with a natural language's skew."""
    chance = random.Random(0)
    words = ["".join(chance.choices("etaoinshrdlucm", k=chance.randint(2, 9))) for _ in range(VOCABULARY)]
    weights = list(accumulate(1 / rank for rank in range(1, VOCABULARY + 1)))
    while True:
        yield " ".join(chance.choices(words, cum_weights=weights, k=USER_WORDS))


def conversation(number: int, said: Iterator[str]) -> dict[str, Any]:
    """One chat in ChatGPT's shape."""
    mapping: dict[str, Any] = {}
    parent = None
    for turn, text in enumerate(islice(said, TURNS_IN_A_CHAT)):
        for role, part in (("user", text), ("assistant", f"{text} " * (REPLY_CHARACTERS // len(text)))):
            node = f"{number}-{turn}-{role}"
            message = {
                "id": node,
                "author": {"role": role, "name": None, "metadata": {}},
                "create_time": 1_680_000_000 + number * 3_600 + turn,
                "content": {"content_type": "text", "parts": [part]},
                "status": "finished_successfully",
                "recipient": "all",
                "metadata": {"model_slug": "model", "request_id": node},
            }
            mapping[node] = {"id": node, "parent": parent, "children": [], "message": message}
            parent = node
    return {"id": f"chat-{number}", "title": f"Chat {number}", "current_node": parent, "mapping": mapping}


def write_export(path: Path, megabytes: int) -> None:
    """A `conversations.json` of that size."""
    said, number = messages(), 0
    with path.open("w") as file:
        while file.tell() < megabytes * 1_000_000:
            file.write(("," if number else "[") + json.dumps(conversation(number, said)))
            number += 1
        file.write("]")


@click.command()
@click.option("--megabytes", default=500, show_default=True)
@click.option("--baseline/--no-baseline", default=True)
def main(megabytes: int, baseline: bool) -> None:
    """Print the figures as JSON."""
    with tempfile.TemporaryDirectory(prefix="evals-") as scratch, serve() as server:
        export = Path(scratch, "conversations.json")
        write_export(export, megabytes)
        server.wait_for_models()
        user, pid = server.user("imports"), server.process.pid
        user.capture_many([{"text": text} for text in islice(messages(), 100)])
        user.drain()  # The models' working memory is not the import's.

        samples, done = [memory_mb(pid)], threading.Event()

        def sample() -> None:
            while not done.wait(SAMPLE_SECONDS):
                samples.append(memory_mb(pid))

        threading.Thread(target=sample, daemon=True).start()
        start = time.perf_counter()
        with export.open("rb") as file:
            path = f"/api/imports/{user.client.post('/api/imports', files={'file': file}).json()['id']}"
        uploaded = time.perf_counter()
        wait_until(
            lambda: user.call("GET", path)["state"] != "running", "the import", IMPORT_SECONDS, every=1
        )
        seconds = time.perf_counter() - start
        done.set()
        report = user.call("GET", path)
        if report["state"] != "done" or report["errors"]:
            raise RuntimeError(report["errors"])
        figures = {
            "megabytes": megabytes,
            "thoughts": report["imported"],
            "upload_seconds": round(uploaded - start, 1),
            "seconds": round(seconds, 1),
            "thoughts_a_second": round(report["imported"] / seconds),
            "added_memory_mb": round(max(samples) - samples[0]),
        }
        if baseline:
            other, start = server.user("baseline"), time.perf_counter()
            other.capture_many([{"text": text} for text in islice(messages(), BASELINE_THOUGHTS)])
            figures["batch_route_thoughts_a_second"] = round(
                BASELINE_THOUGHTS / (time.perf_counter() - start)
            )
    click.echo(json.dumps(figures | machine(), indent=2))


if __name__ == "__main__":
    main()
