"""Automatic intake: on the first context of an empty repository, and whenever its files change."""

import sys
import threading
from pathlib import Path

import httpx2

from thoughtkeep.cli.bridge.checkout import Checkout
from thoughtkeep.cli.bridge.files import intake_content, project_files
from thoughtkeep.core.errors import Problem


class AutomaticIntake:
    """Remembers the files' sizes and times, so that a check which finds no change costs no request."""

    def __init__(self, client: httpx2.Client, checkout: Checkout) -> None:
        self._client = client
        self._checkout = checkout
        self._seen: list[tuple[Path, int, int]] | None = None
        self._lock = threading.Lock()

    def catch_up(self) -> list[str]:
        """Take in what changed. What went wrong is returned, since the caller's own request must go on."""
        root = self._checkout.root
        if root in (Path.home(), Path(root.anchor)):  # The client was started outside any project.
            return []
        with self._lock:
            try:
                stamps = [
                    (path, stat.st_size, stat.st_mtime_ns)
                    for path in project_files(root)
                    for stat in [path.stat()]
                ]
                errors = [] if stamps == self._seen else self._run()
            except (Problem, OSError) as error:
                errors = [str(error)]
            else:
                self._seen = stamps
        for error_text in errors:
            print(f"Intake: {error_text}", file=sys.stderr)
        return errors

    def _run(self) -> list[str]:
        repo = {"repo": self._checkout.name}
        wanted = self._client.get("/api/repos/intake", params=repo)
        if not wanted.is_success or not wanted.json()["automatic"]:
            return []  # A refusal here will meet the caller's own request too.
        reply = self._client.post("/api/repos/intake", params=repo, json=intake_content(self._checkout.root))
        errors: list[str] = reply.json()["errors"] if reply.is_success else [reply.text]
        return errors
