"""Keeping runs in Postgres, through a server's /api/admin/evals, and comparing two of them."""

import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evals.figures import Figure, number
from evals.measure import machine
from evals.server import serve
from evals.user import Refused, User

ROUTE = "/api/admin/evals"
# A server that only keeps runs has no use for these.
NO_EXTRA_MODELS = {"THOUGHTKEEP_RERANK_MODEL": "off", "THOUGHTKEEP_ENTITY_MODEL": "off"}


@dataclass(frozen=True)
class Run:
    """A stored run."""

    id: str
    created_at: str
    benchmark: str
    label: str | None
    setup: dict[str, str]
    figures: list[Figure]

    @property
    def name(self) -> str:
        """What a table or a plot calls it."""
        return self.label or self.id[:8]


class Archive:
    """The runs of one admin."""

    def __init__(self, admin: User) -> None:
        self._admin = admin

    def keep(
        self, benchmark: str, label: str | None, setup: dict[str, str], figures: Sequence[Figure]
    ) -> Run:
        """Store a run."""
        body = {"benchmark": benchmark, "label": label, "setup": setup}
        return _run(self._admin.call("POST", ROUTE, body | {"figures": [each._asdict() for each in figures]}))

    def runs(self) -> Iterator[Run]:
        """Every run, newest first."""
        page = self._admin.call("GET", ROUTE)
        yield from map(_run, page["items"])
        while page["next_cursor"]:
            page = self._admin.call("GET", ROUTE, cursor=page["next_cursor"])
            yield from map(_run, page["items"])

    def find(self, name: str) -> Run:
        """The newest run that has this label, or else whose id starts so."""
        runs = list(self.runs())
        if not runs:
            raise Refused("The archive holds no run yet. `python -m evals smoke` makes one.")
        for run in sorted(runs, key=lambda run: run.label != name):
            if run.label == name or run.id.startswith(name):
                return run
        raise Refused(f"No run is called {name!r}. `python -m evals runs` lists them.")


@contextmanager
def open_archive(place: str, api_key: str | None) -> Iterator[Archive]:
    """The runs at a server's URL, or in a data folder on which a server is started for the purpose."""
    if "://" in place:
        if not api_key:
            raise Refused("An archive on a server needs --archive-key, an admin's API key.")
        yield Archive(User(place, "", api_key))
        return
    with serve(Path(place).absolute(), NO_EXTRA_MODELS) as server:
        (server.data_dir / ".gitignore").write_text("*\n")
        yield Archive(server.admin())


def present_setup() -> dict[str, str]:
    """The machine, and the commit if this is a checkout."""
    describe = ["git", "describe", "--always", "--dirty"]
    commit = subprocess.run(
        describe, cwd=Path(__file__).parent, capture_output=True, text=True
    ).stdout.strip()
    return {"commit": commit or "unknown"} | machine()


def comparison(before: Run, after: Run) -> Iterator[list[str]]:
    """A row for each figure of either run: what it is, both values and the change."""
    old, new = ({figure[:3]: figure.value for figure in run.figures} for run in (before, after))
    for key in old | new:
        values = [number(run[key]) if key in run else "" for run in (old, new)]
        yield [*key, *values, f"{new[key] - old[key]:+.3f}" if key in old and key in new else ""]


def _run(reply: dict[str, Any]) -> Run:
    figures = [Figure(**figure) for figure in reply["figures"]]
    return Run(reply["id"], reply["created_at"], reply["benchmark"], reply["label"], reply["setup"], figures)
