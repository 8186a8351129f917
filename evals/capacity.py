"""What one thought costs in bytes and processor time: `python -m evals.capacity locomo10.json`.

It counts processor time, not elapsed time, so that other load on the machine matters little.
"""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import click
import psutil

from evals.datasets.locomo import read_locomo
from evals.server import OwnServer, serve
from thoughtkeep.core.store.embedded.postmaster import find_postmaster

RECALLS = 100


@dataclass(frozen=True)
class Meters:
    database_bytes: float
    wal_bytes: float
    postgres_cpu_ms: float
    server_cpu_ms: float

    def each(self, before: "Meters", count: int) -> dict[str, float]:
        """The growth since `before`, for one of `count` operations."""
        return {name: round((now - getattr(before, name)) / count, 1) for name, now in asdict(self).items()}


def read_meters(server: OwnServer) -> Meters:
    [(size, wal)] = server.sql("SELECT pg_database_size(current_database()), pg_current_wal_lsn() - '0/0'")
    found = find_postmaster(server.data_dir / "postgres")
    assert found
    postmaster = psutil.Process(found.pid)
    # The first four times include those of the backends that have ended.
    postgres = sum(sum(process.cpu_times()[:4]) for process in (postmaster, *postmaster.children()))
    own = sum(psutil.Process(server.process.pid).cpu_times()[:2])
    return Meters(size, float(wal), postgres * 1000, own * 1000)


@click.command()
@click.argument("locomo", type=click.Path(exists=True, path_type=Path))
@click.option("--thoughts", default=1000, show_default=True)
def main(locomo: Path, thoughts: int) -> None:
    """Capture conversation turns one by one into one account, enrich them, recall, and back up."""
    conversations = read_locomo(locomo)
    turns = [turn for conversation in conversations for turn in conversation.turns][:thoughts]
    questions = conversations[0].questions[:RECALLS]
    with serve() as server:
        server.wait_for_models()
        user = server.user("capacity")
        empty_backup = json.loads(server.command("backup", "create", "--json"))["size"]
        start = read_meters(server)
        for turn in turns:
            user.capture(turn.text, captured_at=turn.captured_at.isoformat())
        user.drain(every=2)
        stored = read_meters(server)
        for question in questions:
            user.recall(question.text, reinforce=True)
        recalled = read_meters(server)
        backup = json.loads(server.command("backup", "create", "--json"))["size"]
    figures = {
        "thoughts": len(turns),
        "characters": round(sum(len(turn.text) for turn in turns) / len(turns)),
        "thought": stored.each(start, len(turns)) | {"backup_bytes": (backup - empty_backup) // len(turns)},
        "recall": recalled.each(stored, len(questions)),
    }
    click.echo(json.dumps(figures, indent=2))


if __name__ == "__main__":
    main()
