"""One run: moves first, then contents, and deletions last. It can be stopped between any two requests."""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

import click
import httpx2

from thoughtkeep.cli.client import printable
from thoughtkeep.cli.sync.likeness import Gist, gist_of, pair_up
from thoughtkeep.cli.sync.listing import Folder, Listing
from thoughtkeep.core.errors import Conflict, Problem, TooMany
from thoughtkeep.features.transfer.folder import needs_packing

Json = dict[str, Any]

COMPARED_CHARACTERS = 100_000
PAUSE_SECONDS = 5
# These may concern only one file. Any other refusal would meet the next one too.
_ABOUT_THE_FILE = (403, 413, 422, 500)
_EXPLAINED = {
    "conflict": "It was edited on the server too. That text stays as a note, tagged sync-conflict.",
    "kept": "It was edited on the server, so its note stays out of the trash.",
}


class AnotherFolder(Conflict):
    """Too little of what the server knows under its name is in it."""


@dataclass
class Sync:
    folder: Folder
    name: str
    place: str
    space: str | None = None
    force: bool = False
    finished: bool = False
    """False if the last run left something for the next."""
    _refused: dict[str, str | None] = field(default_factory=dict)
    _counts: Counter[str] = field(default_factory=Counter)

    def run(self, client: httpx2.Client, listing: Listing) -> Counter[str]:
        """Gives how many files had each outcome."""
        self._counts, self.finished = Counter(), True
        for path, trouble in listing.troubles.items():
            self._fail(path, trouble)
        files = "".join(f"{sha256 or '-'} {path}\n" for path, sha256 in listing.hashes.items())
        plan = self._post(client, "plan", place=self.place, files=files)
        missing = {each["id"]: each["thought_id"] for each in plan["missing"]}
        edited = self._moved_and_edited(client, missing, plan["new"])
        self._refuse_another_folder(plan, lost=len(missing) - len(edited))
        for key, path in [*((each["id"], each["path"]) for each in plan["moved"]), *edited.items()]:
            self._step(path, partial(self._post, client, "move", id=key, path=path))
        for path in (*plan["changed"], *plan["new"]):
            if self._refused.get(path) != listing.hashes[path] and not self._step(
                path, partial(self._send, client, path)
            ):
                self._refused[path] = listing.hashes[path]
        if (deleted := missing.keys() - edited.keys()) and listing.is_whole:
            # A disk that went away, or a folder that was being moved, shows as a difference.
            again = self.folder.listing()
            self.finished = again.is_whole and again.hashes.keys() == listing.hashes.keys()
            for key in deleted if self.finished else ():
                self._step("", partial(self._post, client, "delete", id=key))
        self._counts["unchanged"] += plan["unchanged"]
        return self._counts

    def _refuse_another_folder(self, plan: Json, lost: int) -> None:
        """In its usual place one known file is enough. In a new one, most must be as they were."""
        differing = lost + len(plan["changed"]) if plan["elsewhere"] else lost
        is_other = 2 * differing > plan["known"] if plan["elsewhere"] else differing == plan["known"]
        if differing and is_other and not self.force:
            raise AnotherFolder(
                f"{differing:,} of the {plan['known']:,} files that {self.name} had are not in "
                f"{self.folder.root}, so nothing was changed. If it is another folder, give it a --name of "
                "its own. If it is the same, use --force."
            )

    def _moved_and_edited(
        self, client: httpx2.Client, missing: dict[str, str], new: list[str]
    ) -> dict[str, str]:
        if not (missing and new):
            return {}
        old = {}
        for key, thought_id in missing.items():
            thought = _patiently(partial(client.get, f"/api/thoughts/{thought_id}")).json()
            old[key] = gist_of(
                thought["source"] or "", thought["text"] if thought["form"] == "note" else None
            )
        return pair_up(old, {path: _gist(self.folder.root / path) for path in new})

    def _post(self, client: httpx2.Client, step: str, **fields: str) -> Json:
        body = {"folder": self.name, **fields}
        return dict(_patiently(partial(client.post, f"/api/sync/{step}", json=body)).json())

    def _send(self, client: httpx2.Client, path: str) -> Json:
        source = self.folder.root / path
        modified = datetime.fromtimestamp(source.stat().st_mtime, UTC).isoformat()
        form = {"folder": self.name, "place": self.place, "path": path, "modified": modified}
        form |= {"space": self.space} if self.space else {}
        with source.open("rb") as stream:
            request = partial(client.post, "/api/sync/file", data=form, files={"file": ("file", stream)})
            return dict(_patiently(request).json())

    def _step(self, path: str, request: Callable[[], Json]) -> bool:
        """Make a request, and say how it went. False means that the server will not take these bytes."""
        try:
            result = request()
        except OSError as error:
            self._fail(path, f"{error.strerror}.")
            return True
        except Problem as problem:
            if problem.status not in _ABOUT_THE_FILE:
                raise
            self._fail(path, problem.detail)
            return False
        outcome, path = result["outcome"], path or (result["source"] or "").removeprefix(f"{self.name}/")
        self._counts[outcome] += 1
        notes = [
            *result["notes"],
            _EXPLAINED.get(outcome),
            result["in_trash"] and "Its note is in the trash.",
        ]
        if outcome not in ("unchanged", "skipped"):
            click.echo(
                printable(
                    " ".join(filter(None, [f"{outcome:9}{path}", *(f"({each})" for each in notes if each)]))
                )
            )
        return True

    def _fail(self, path: str, cause: str) -> None:
        self._counts["failed"] += 1
        click.echo(printable(f"{'failed':9}{path}: {cause}"), err=True)


def _patiently(request: Callable[[], httpx2.Response]) -> httpx2.Response:
    """A large folder may meet the limit on requests."""
    while True:
        try:
            return request()
        except Problem as problem:
            if problem.status != TooMany.status:
                raise
        time.sleep(PAUSE_SECONDS)


def _gist(path: Path) -> Gist:
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return gist_of(path.name, file.read(COMPARED_CHARACTERS) if needs_packing(path) else None)
    except OSError:
        return gist_of("", "")
