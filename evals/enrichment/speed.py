"""Time enrichment, and captures during a backlog: `python -m evals.enrichment.speed`."""

import json
import time
from collections.abc import Iterator
from itertools import count, cycle, islice

import click
import psutil

from evals.enrichment.notes import PARTS, read_notes
from evals.measure import Timings, machine
from evals.server import serve
from evals.user import User
from thoughtkeep.core.inference.models import Models
from thoughtkeep.core.settings import Settings

# Captures come at a pace, so that they sample the backlog and do not replace it as the load.
CAPTURE_PAUSE = 0.05
BASELINE_TEXTS = 128


def texts() -> Iterator[str]:
    """Yield texts without end, each two English notes long, and none like another."""
    notes = [note.text for part in PARTS for note in read_notes(part) if note.language == "en"]
    for number, note in zip(count(), cycle(notes)):
        yield f"{note} {notes[(number + 1 + number // len(notes)) % len(notes)]}"


def bare_tagger_rate() -> float:
    """Texts a second that the tagger reads with nothing round it."""
    models = Models(Settings())
    models.start()
    models.wait()
    tagger = models.tagger()
    if tagger is None:
        raise click.ClickException("The entity model did not load.")
    start = time.perf_counter()
    tagger.tag(list(islice(texts(), BASELINE_TEXTS)))
    return BASELINE_TEXTS / (time.perf_counter() - start)


def time_captures(user: User, source: Iterator[str], captures: int) -> Timings:
    """Capture one thought at a time."""
    timings = Timings()
    for text in islice(source, captures):
        with timings.timing():
            user.capture(text)
        time.sleep(CAPTURE_PAUSE)
    return timings


def cpu_seconds(pid: int) -> float:
    """The processor time of a server and its Postgres so far. Other load hardly changes it."""
    server = psutil.Process(pid)
    return sum(sum(each.cpu_times()[:2]) for each in (server, *server.children(recursive=True)))


@click.command()
@click.option("--backlog", default=5_000, show_default=True)
@click.option("--captures", default=200, show_default=True, help="How many to time, idle and again busy.")
def main(backlog: int, captures: int) -> None:
    """Print the figures as JSON."""
    figures: dict[str, object] = {**machine(), "bare_tagger_a_second": round(bare_tagger_rate(), 1)}
    source = texts()
    with serve() as server:
        server.wait_for_models()
        user = server.user("enrichment")
        figures |= time_captures(user, source, captures).figures("idle_capture")
        user.drain()

        start, cpu = time.perf_counter(), cpu_seconds(server.process.pid)
        user.capture_many([{"text": text} for text in islice(source, backlog)])
        figures |= time_captures(user, source, captures).figures("backlog_capture")
        figures["pending_after_captures"] = user.status()["pending"]
        user.drain()
        figures["enriched_a_second"] = round((backlog + captures) / (time.perf_counter() - start), 1)
        spent = cpu_seconds(server.process.pid) - cpu
        figures["cpu_ms_a_thought"] = round(1000 * spent / (backlog + captures), 1)
    click.echo(json.dumps(figures, indent=2))


if __name__ == "__main__":
    main()
