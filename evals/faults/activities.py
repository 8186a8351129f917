"""What people do while things break. Each client repeats a request until it is acknowledged."""

import hashlib
import io
import json
import random
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from threading import Event
from typing import Any, ClassVar

import httpx2

from evals.faults.traffic import NO_REPLY, Reply, Writer
from evals.files.making import pdf, zipped
from evals.user import Refused, User
from thoughtkeep.cli.client import Login, connect
from thoughtkeep.cli.sync.listing import Folder
from thoughtkeep.cli.sync.steps import Sync
from thoughtkeep.core.errors import Problem
from thoughtkeep.core.jobs.kinds import Job
from thoughtkeep.features.files.chunks import CHUNK_BYTES
from thoughtkeep.features.transfer.run import BATCH_RECORDS
from thoughtkeep.memory.sleep.steps import ROUTINES

RETRY_SECONDS = 0.2
PATIENCE_SECONDS = 600
PAGES = 2
PIECE_BYTES = CHUNK_BYTES // 4
INDEXING = (Job.EMBED, Job.CONCLUDE, Job.ENRICH)


class Activity(Writer):
    """One account, and one piece of work at a time."""

    name: ClassVar[str]
    jobs: ClassVar[tuple[Job, ...]]
    """The kinds of job that carry this work on."""

    def __init__(self, user: User, chance: random.Random, folder: Path) -> None:
        super().__init__(user)
        self.chance, self.folder = chance, folder
        self.requesting = False
        self.calm = Event()
        """Cleared while something is down. A client then waits, at times in the middle of an upload."""
        self.calm.set()
        self.files: dict[str, str] = {}
        """The hash of each acknowledged file, by its name."""
        self.wrong: Counter[str] = Counter()

    def work(self) -> None:
        raise NotImplementedError

    def check(self) -> Counter[str]:
        wrong = super().check()
        wrong.update(self.wrong, files_changed=0, files_not_read=0)
        for thought in self.thoughts():
            if file := thought["file"]:
                data = self.user.client.get(f"/api/thoughts/{thought['id']}/file").content
                wrong["files_changed"] += hashlib.sha256(data).hexdigest() != self.files.get(file["name"])
                wrong["files_not_read"] += (file["state"], file["sections"]) != ("read", PAGES)
        return wrong

    def _note(self) -> str:
        return next(self._notes)

    def _new_file(self) -> tuple[str, bytes]:
        """A PDF of several chunks and few words."""
        name, body = f"scan-{len(self.files)}.pdf", pdf([self._note() for _ in range(PAGES)])
        comment = self.chance.randbytes(self.chance.randint(CHUNK_BYTES // 2, CHUNK_BYTES)).hex()
        data = body + f"%{comment}\n".encode() + body[body.rindex(b"startxref") :]
        self.files[name] = hashlib.sha256(data).hexdigest()
        return name, data

    def _insist(self, path: str, **content: Any) -> Any:
        request = self.user.client.build_request("POST", path, **content)
        body, headers = request.read(), request.headers
        for _ in self._tries():
            with self._request():
                reply = self.post(path, content=self._in_pieces(body), headers=headers)
            if reply:
                return reply
            if 400 <= self.replies[-1].status < 500:
                break
        raise Refused(f"POST {path} gave {self.replies[-1].status}.")

    def _in_pieces(self, body: bytes) -> Iterator[bytes]:
        """As on a slow line, on which an upload outlasts a restart of Postgres."""
        for start in range(0, len(body), PIECE_BYTES):
            if start:
                time.sleep(0.01)
                self.calm.wait()
            yield body[start : start + PIECE_BYTES]

    def _tries(self) -> Iterator[None]:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            self.calm.wait()
            yield
            time.sleep(RETRY_SECONDS)

    @contextmanager
    def _request(self) -> Iterator[None]:
        self.requesting = True
        try:
            yield
        finally:
            self.requesting = False


class Capturing(Activity):
    name, jobs = "capture", INDEXING

    def work(self) -> None:
        drafts = [{"text": text, "client_id": text} for text in (self._note() for _ in range(3))]
        self._insist("/api/thoughts", json=drafts[0])
        self._insist("/api/thoughts/batch", json={"thoughts": drafts[1:]})
        self.acknowledged.update(each["text"] for each in drafts)


class Uploading(Activity):
    name, jobs = "upload", (Job.READ_FILE,)

    def work(self) -> None:
        name, data = self._new_file()
        self._insist("/api/files", files={"file": (name, data)}, data={"client_id": name})
        self.acknowledged.add(name)


class Importing(Activity):
    name, jobs = "import", (Job.IMPORT, Job.READ_FILE)

    def __init__(self, user: User, chance: random.Random, folder: Path) -> None:
        super().__init__(user, chance, folder)
        self._started: list[str] = []

    def work(self) -> None:
        """An archive with a file, and records in two batches. The repeats between them need no enrichment."""
        first, last = self._note(), self._note()
        records = [{"id": text, "memory": text} for text in (*[first] * BATCH_RECORDS, last)]
        name, data = self._new_file()
        # Hex would pack to half its size, and so to a single chunk.
        ballast = self.chance.randbytes(CHUNK_BYTES // 2)
        note = f"{self._note()} ![[{name}]]"
        archive = zipped(
            {"memories.json": json.dumps(records), f"{name}.md": note, name: data, ".DS_Store": ballast}
        )
        self._started.append(self._insist("/api/imports", files={"file": ("export.zip", archive)})["id"])
        self.acknowledged.update((first, last, note, name))

    def check(self) -> Counter[str]:
        wrong = super().check()
        reports = [self.user.call("GET", f"/api/imports/{each}") for each in self._started]
        wrong["imports_not_done"] = sum((each["state"], each["errors"]) != ("done", []) for each in reports)
        return wrong


class Syncing(Activity):
    name, jobs = "sync", (Job.READ_FILE,)

    def __init__(self, user: User, chance: random.Random, folder: Path) -> None:
        super().__init__(user, chance, folder)
        folder.mkdir()
        self._sync = Sync(Folder(folder), "vault", "trial")
        self._versions: dict[Path, int] = {}
        self._steps: Counter[tuple[str, str, str]] = Counter()

    def work(self) -> None:
        """A new note, a new file, and an edit, a move or a deletion, through the real client."""
        if len(self._versions) > 1:
            self._change(self.chance.choice(list(self._versions)))
        self._write(self.folder / f"note-{len(self.files)}.md")
        name, data = self._new_file()
        (self.folder / name).write_bytes(data)
        self._steps.clear()
        self._run()
        # A second run would quietly make up for what was lost, so no step may have been needed twice.
        self.wrong["lost"] += self._steps.total() - len(self._steps)
        self._steps.clear()
        self._run()
        self.wrong["lost"] += self._steps.total()
        self.acknowledged = {*self.files, *(path.read_text() for path in self._versions)}

    def check(self) -> Counter[str]:
        wrong = super().check()
        notes = {(each["source"], each["version"]) for each in self.thoughts() if not each["file"]}
        wrong["notes_out_of_step"] = len(
            notes ^ {(f"vault/{path.name}", version) for path, version in self._versions.items()}
        )
        return wrong

    def _write(self, path: Path) -> None:
        path.write_text(self._note())
        self._versions[path] = self._versions.get(path, 0) + 1

    def _change(self, path: Path) -> None:
        match self.chance.choice(("edit", "move", "delete")):
            case "edit":
                self._write(path)
            case "move":
                moved = path.rename(self.folder / f"moved-{len(self.files)}.md")
                self._versions[moved] = self._versions.pop(path) + 1  # Its title follows its name.
            case _:
                path.unlink()
                del self._versions[path]

    def _run(self) -> None:
        login = Login(str(self.user.client.base_url), self.user.api_key)
        for _ in self._tries():
            start = time.perf_counter()
            try:
                with connect(login) as client, redirect_stdout(io.StringIO()), self._request():
                    client.event_hooks["response"].append(self._count_step)
                    self.wrong["replies_500"] += self._sync.run(client, self._sync.folder.listing())["failed"]
                return
            except Problem as problem:
                self.replies.append(Reply(problem.status or NO_REPLY, time.perf_counter() - start))
        raise Refused("The folder could not be synced.")

    def _count_step(self, reply: httpx2.Response) -> None:
        if "outcome" in (step := json.loads(reply.read())):
            self._steps[reply.url.path, step["outcome"], step["source"]] += 1


class Sleeping(Activity):
    name, jobs = "sleep", (Job.SLEEP,)

    def work(self) -> None:
        text = self._note()
        self._insist("/api/thoughts", json={"text": text, "client_id": text})
        self.acknowledged.add(text)
        self._insist("/api/sleep/runs", json={"wait": True})

    def check(self) -> Counter[str]:
        wrong = super().check()
        runs = self.user.call("GET", "/api/sleep/runs", limit=100)["items"]
        steps = [(each["state"], [step["name"] for step in each["steps"]]) for each in runs]
        wrong["nights_not_whole"] = sum(each != ("done", list(ROUTINES["night"])) for each in steps)
        return wrong


ACTIVITIES: tuple[type[Activity], ...] = (Capturing, Uploading, Importing, Syncing, Sleeping)
