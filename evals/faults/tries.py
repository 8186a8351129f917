"""Gives inputs to parsers, and notes each way in which one crashed or was slow."""

import time
import traceback
from collections.abc import Callable

from evals.faults.findings import Findings
from thoughtkeep.core.errors import Invalid
from thoughtkeep.features.files.readers.findings import Unreadable

# Of this thread's CPU, for an input of a few kilobytes. A first call may import a library.
LONGEST_SECONDS = 5


class Wrong(Exception):
    """An outcome that is neither a result nor a clear refusal."""


class Tries:
    def __init__(self, findings: Findings) -> None:
        self._findings = findings
        self._seen: set[str] = set()
        findings.values |= {"inputs": 0, "taken": 0, "slowest_input_seconds": 0}

    def run(self, name: str, parse: Callable[..., object], *given: object) -> None:
        """A parser refuses by raising one of our errors, or by giving False."""
        values, start = self._findings.values, time.thread_time()
        try:
            values["taken"] += parse(*given) is not False
        except (Invalid, Unreadable):
            pass
        except Wrong as wrong:
            self._note(f"{name}: {wrong}", given)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            last = ([each for each in frames if "thoughtkeep/" in each.filename] or frames)[-1]
            self._note(
                f"{type(error).__name__} at {last.filename.rpartition('thoughtkeep/')[2]}:{last.lineno}",
                given,
            )
        if (seconds := time.thread_time() - start) > LONGEST_SECONDS:
            self._note(f"{name}: over {LONGEST_SECONDS} s", given)
        values["inputs"] += 1
        values["slowest_input_seconds"] = max(values["slowest_input_seconds"], seconds)

    def _note(self, fault: str, given: object) -> None:
        if fault not in self._seen:
            self._seen.add(fault)
            self._findings.faults.append(f"{fault}, on {given!a:.900}")
