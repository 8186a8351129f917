"""Loads one model in the background, preparing it first if need be, and keeps trying."""

import logging
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

from thoughtkeep.core.heap import return_freed_memory
from thoughtkeep.core.inference.encoder import LEAST_AGREEMENT, Encoder
from thoughtkeep.core.inference.prepared import ModelError, prepared_folder

log = logging.getLogger(__name__)

FIRST_RETRY_SECONDS = 5.0
LAST_RETRY_SECONDS = 300.0

Model = TypeVar("Model")

# Reading a model takes twice the memory that it keeps, so one is read at a time.
_reading = threading.Lock()


class Loader(Generic[Model]):
    """One model on its way into memory. `model` is None until it is there, and `state` says why."""

    def __init__(
        self,
        role: str,
        source: str,
        cache_dir: Path,
        wrap: Callable[[Encoder], Model],
        adapter: Path | None = None,
    ) -> None:
        self.role = role
        self.source = source
        self.adapter = adapter
        self.model: Model | None = None
        self.state = "is loading"
        self.tried = threading.Event()
        self._cache_dir = cache_dir
        self._wrap = wrap
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._thread: threading.Thread | None = None
        self._child: subprocess.Popen[str] | None = None

    def start(self, after: threading.Event | None = None) -> None:
        """Begin, unless it has begun. A download lets the model behind `after` go first."""
        with self._lock:
            if self._thread is None:
                self._thread = threading.Thread(target=self._keep_trying, args=(after,), daemon=True)
                self._thread.start()

    def close(self) -> None:
        """Stop trying, and end a preparation that is under way."""
        with self._lock:
            self._closed.set()
            if self._child:
                self._child.terminate()
        if self._thread:
            self._thread.join()

    def _keep_trying(self, after: threading.Event | None) -> None:
        pause = FIRST_RETRY_SECONDS
        while self.model is None and not self._closed.is_set():
            try:
                self.model = self._load(after)
                self._report("is ready")
            except Exception as error:  # Whatever went wrong, the server goes on without the model.
                if not self._closed.is_set():
                    self._report(f"is unavailable, and will be tried again: {error}", logging.WARNING)
            self.tried.set()
            if self.model is None:
                self._closed.wait(pause)
                pause = min(pause * 2, LAST_RETRY_SECONDS)
        self.tried.set()

    def _load(self, after: threading.Event | None) -> Model:
        folder = prepared_folder(self._cache_dir, self.source, self.adapter)
        if not folder.exists():
            if after:
                after.wait()
            self._prepare(folder)
        try:
            with _reading:
                encoder = Encoder(folder)
                return_freed_memory()
        except Exception as error:  # onnxruntime and tokenizers raise no narrower class.
            raise ModelError(f"it cannot be read ({error}); delete {folder} to prepare it anew") from error
        # The cache may have been prepared on another processor, whose int8 arithmetic differs.
        if not encoder.agreement() >= LEAST_AGREEMENT:
            shutil.rmtree(folder)
            raise ModelError("it gives wrong results on this processor, and will be prepared anew")
        return self._wrap(encoder)

    def _prepare(self, folder: Path) -> None:
        command = [sys.executable, "-P", "-m", "thoughtkeep.core.inference.prepare", self.source, str(folder)]
        command += [str(self.adapter)] if self.adapter else []
        with self._lock:
            if self._closed.is_set():
                raise ModelError("the server is stopping")
            child = self._child = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                text=True,
            )
        self._report("is being fetched")
        with child:
            for line in child.stdout or ():
                kind, _, message = line.strip().partition(" ")
                if kind == "error":
                    raise ModelError(message)
                self._report(message, routine=True)
        if child.returncode:
            raise ModelError(f"preparing it ended with status {child.returncode}; it needs 2 GB of memory")

    def _report(self, state: str, level: int = logging.INFO, *, routine: bool = False) -> None:
        self.state = state
        # A line with fields stays off the server's terminal, where it would bury the link that sets it up.
        extra: dict[str, object] = {"fields": {}} if routine else {}
        log.log(level, "The %s %s %s", self.role, self.source, state, extra=extra)
