"""Timing and memory, measured the same way by every benchmark."""

import math
import os
import platform
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

POLL_SECONDS = 0.05


def percentile(values: Sequence[float], share: float) -> float:
    """The nearest-rank percentile: `share` 0.95 gives p95."""
    return sorted(values)[max(math.ceil(share * len(values)) - 1, 0)]


class Timings:
    """The wall time of each `with timings.timing():` block, in milliseconds."""

    def __init__(self) -> None:
        self.ms: list[float] = []

    @contextmanager
    def timing(self) -> Iterator[None]:
        """Time one call."""
        start = time.perf_counter()
        yield
        self.ms.append((time.perf_counter() - start) * 1000)

    def figures(self, name: str) -> dict[str, float]:
        """`NAME_p50_ms` and `NAME_p95_ms`."""
        return {f"{name}_p{rank}_ms": round(percentile(self.ms, rank / 100), 2) for rank in (50, 95)}


def wait_until(done: Callable[[], object], what: str, seconds: float, every: float = POLL_SECONDS) -> float:
    """Poll until `done()` is true, and give the seconds that it took."""
    start = time.monotonic()
    while not done():
        if time.monotonic() - start > seconds:
            raise TimeoutError(f"Waited {seconds:.0f} s in vain for {what}.")
        time.sleep(every)
    return time.monotonic() - start


def memory_mb(pid: int, *, peak: bool = False) -> float:
    """One process's resident memory: now, or the most that it has been."""
    status = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return round(int(status["VmHWM" if peak else "VmRSS"].split()[0]) / 1024, 1)


def machine() -> dict[str, str]:
    """What a figure must be read with: the hardware, and how busy it was."""
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    model = next((line.split(":")[1].strip() for line in lines if "model name" in line), platform.machine())
    return {"cpu": model, "cores": str(os.cpu_count()), "load": f"{os.getloadavg()[0]:.1f}"}
