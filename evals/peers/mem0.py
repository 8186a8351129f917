"""mem0 as a library, in a process of its own. A call crosses a pipe, which adds about 0.1 ms."""

import json
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from evals.datasets.conversation import Turn
from evals.peers.stage import RERANK_MODEL, stage
from evals.systems import LIMIT, Mode

DRIVER = Path(__file__).with_name("mem0_driver.py")


class Mem0:
    """The `System` for mem0."""

    name = "mem0"

    def __init__(self, process: subprocess.Popen[str]) -> None:
        self.process = process

    def store(self, owner: str, turn: Turn) -> None:
        self._call("store", owner=owner, turn=turn.id, text=turn.text, at=turn.captured_at.isoformat())

    def store_all(self, owner: str, turns: Sequence[Turn]) -> None:
        for turn in turns:
            self.store(owner, turn)

    def settle(self, owner: str) -> None:
        """It does nothing in the background."""

    def search(self, owner: str, query: str, as_of: datetime, mode: Mode) -> list[str]:
        return list(self._call("search", owner=owner, query=query, limit=LIMIT, rerank=mode == "full"))

    def _call(self, action: str, **arguments: Any) -> Any:
        print(json.dumps([action, arguments]), file=self.process.stdin, flush=True)
        for line in self.process.stdout or ():
            return json.loads(line)
        raise RuntimeError("mem0 stopped. Its traceback is above.")


@contextmanager
def running_mem0(folder: Path) -> Iterator[Mem0]:
    """mem0, from the folder that install.sh filled."""
    with stage(folder, "mem0") as at:
        # Without -P this file would shadow the package of the same name.
        command = [str(at.bin / "python"), "-P", str(DRIVER), at.database_url, str(at.embedder), RERANK_MODEL]
        env = at.env | {"MEM0_DIR": str(at.scratch)}
        pipe = subprocess.PIPE
        with subprocess.Popen(
            command, env=env, cwd=at.scratch, stdin=pipe, stdout=pipe, text=True
        ) as process:
            yield Mem0(process)
