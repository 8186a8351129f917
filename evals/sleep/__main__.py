"""Time a first night, an unchanged one and one after 20 thoughts: `python -m evals.sleep [SIZE ...]`."""

import argparse
import json
import time
from functools import partial
from typing import Any
from uuid import UUID

from evals.capacity import read_meters
from evals.inside import run_inside
from evals.measure import machine
from evals.server import OwnServer, serve
from evals.sleep.seed import seed
from evals.user import User
from thoughtkeep.core.runtime import Runtime
from thoughtkeep.core.tenant import load_tenant

SLOWEST_SHOWN = 5
UNCHANGED_NIGHTS = 5


async def seeded(user: User, thoughts: int, runtime: Runtime) -> list[dict[str, Any]]:
    return await seed(await load_tenant(runtime, UUID(user.id)), thoughts)


def night(server: OwnServer, user: User) -> dict[str, Any]:
    """One run's wall time and processor time, its slowest steps, and what it changed."""
    server.drain()
    before, began = read_meters(server), time.perf_counter()
    run = server.consolidate(user)
    seconds, used = time.perf_counter() - began, read_meters(server).each(before, 1)
    if run["state"] != "done":
        raise RuntimeError(f"The run is {run['state']}:\n{server.output.read_text()[-3000:]}")
    slowest = sorted(run["steps"], key=lambda step: -step["seconds"])[:SLOWEST_SHOWN]
    return {
        "seconds": round(seconds, 2),
        "cpu_seconds": round((used["postgres_cpu_ms"] + used["server_cpu_ms"]) / 1000, 2),
        "slowest": {step["name"]: step["seconds"] for step in slowest},
        "changed": {
            f"{step['name']}.{name}": count
            for step in run["steps"]
            for name, count in step["counts"].items()
            if count
        },
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[1_000, 10_000])
    sizes = parser.parse_args().sizes
    # A refresh between two nights would do the second one's work for it.
    with serve(env={"THOUGHTKEEP_COMMUNITY_REFRESH_SECONDS": "86400"}) as server:
        server.wait_for_models()
        print(json.dumps(machine()))
        for size in sizes:
            user = server.user(f"sleep-{size}")
            drafts = run_inside(server.data_dir, partial(seeded, user, size))
            server.sql("VACUUM ANALYZE")
            nights = {"first": night(server, user), "second": night(server, user)}
            unchanged = [night(server, user) for _ in range(UNCHANGED_NIGHTS)]
            nights["unchanged"] = sorted(unchanged, key=lambda each: each["cpu_seconds"])[
                UNCHANGED_NIGHTS // 2
            ]
            user.capture_many(drafts)
            nights["after_new_thoughts"] = night(server, user)
            print(json.dumps({"thoughts": size, **nights}), flush=True)


if __name__ == "__main__":
    main()
