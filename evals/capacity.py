"""What a thought and a file cost in bytes and processor time: `python -m evals.capacity locomo10.json`.

It counts processor time, not elapsed time, so that other load on the machine matters little.
"""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path

import click
import psutil

from evals.datasets.locomo import read_locomo
from evals.files.making import pdf
from evals.scale.originals import material
from evals.server import OwnServer, serve
from thoughtkeep.core.store.embedded.postmaster import find_postmaster

RECALLS = 100
FILES, PAGES, TURNS_ON_A_PAGE = 10, 10, 12
FACTS = """
    SELECT (SELECT count(*) FROM fact), (SELECT count(*) FROM succession),
        pg_total_relation_size('fact') + pg_total_relation_size('succession'), pg_total_relation_size('gist')
"""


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
    serving = psutil.Process(server.process.pid)
    readers = (each for each in serving.children() if each.pid != found.pid)
    own = sum(sum(process.cpu_times()[:4]) for process in (serving, *readers))
    return Meters(size, float(wal), postgres * 1000, own * 1000)


def backup_bytes(server: OwnServer) -> int:
    return int(json.loads(server.command("backup", "create", "--json"))["size"])


def cost(server: OwnServer, count: int, work: Callable[[], object]) -> dict[str, float]:
    """Of one of `count` operations, with all the jobs that follow but for the refresh of the communities."""
    backup, before = backup_bytes(server), read_meters(server)
    work()
    server.drain()
    used = read_meters(server).each(before, count)
    return used | {"backup_bytes": (backup_bytes(server) - backup) // count}


@click.command()
@click.argument("locomo", type=click.Path(exists=True, path_type=Path))
def main(locomo: Path) -> None:
    """Capture notes and turns one by one into one account, enrich them, recall, and upload PDFs."""
    conversations = read_locomo(locomo)
    drafts, questions, _ = material(conversations[0])
    turns = (turn.text for each in conversations[1:] for turn in each.turns)
    files = [pdf([" ".join(islice(turns, TURNS_ON_A_PAGE)) for _ in range(PAGES)]) for _ in range(FILES)]
    with serve(env={"THOUGHTKEEP_COMMUNITY_REFRESH_SECONDS": "86400"}) as server:
        server.wait_for_models()
        user = server.user("capacity")

        def capture() -> None:
            for draft in drafts:
                user.call("POST", "/api/thoughts", draft.model_dump(mode="json", exclude_unset=True))

        def upload() -> None:
            for number, file in enumerate(files):
                user.client.post("/api/files", files={"file": (f"{number}.pdf", file)}).raise_for_status()

        thought = cost(server, len(drafts), capture)
        [(facts, successions, facts_bytes, gists_bytes)] = server.sql(FACTS)
        recall = cost(
            server, RECALLS, lambda: [user.recall(each, reinforce=True) for each in questions[:RECALLS]]
        )
        page = cost(server, FILES * PAGES, upload)
    figures = {
        "thoughts": len(drafts),
        "characters": sum(len(each.text) for each in drafts) // len(drafts),
        "thought": thought
        | {"facts_bytes": facts_bytes // len(drafts), "gists_bytes": gists_bytes // len(drafts)},
        "facts": facts,
        "successions": successions,
        "recall": recall,
        "page": page | {"file_bytes": sum(map(len, files)) // (FILES * PAGES)},
    }
    click.echo(json.dumps(figures, indent=2))


if __name__ == "__main__":
    main()
