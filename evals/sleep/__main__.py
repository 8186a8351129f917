"""Time a first night and an unchanged one, over HTTP: `python -m evals.sleep [SIZE ...]`."""

import argparse
import asyncio
import json
import time
from pathlib import Path
from typing import Any
from uuid import UUID

from evals.inside import settings_of
from evals.measure import machine
from evals.server import OwnServer, serve
from evals.sleep.seed import seed
from evals.user import User
from thoughtkeep.core.runtime import open_runtime
from thoughtkeep.core.settings import Settings
from thoughtkeep.core.tenant import load_tenant

SLOWEST_SHOWN = 5


def seeded_user(server: OwnServer, thoughts: int) -> User:
    """An account of that size. In a kept data folder it is seeded only once."""
    user = server.user(f"sleep-{thoughts}")

    async def fill(settings: Settings) -> None:
        async with open_runtime(settings) as runtime:
            await seed(await load_tenant(runtime, UUID(user.id)), thoughts)

    if not user.status()["thoughts"]:
        with settings_of(server.data_dir) as settings:
            asyncio.run(fill(settings))
    return user


def night(server: OwnServer, user: User) -> dict[str, Any]:
    """One run's wall time, its slowest steps, and what it changed."""
    began = time.perf_counter()
    run = server.consolidate(user)
    seconds = time.perf_counter() - began
    if run["state"] != "done":
        raise RuntimeError(f"The run is {run['state']}:\n{server.output.read_text()[-3000:]}")
    slowest = sorted(run["steps"], key=lambda step: -step["seconds"])[:SLOWEST_SHOWN]
    return {
        "seconds": round(seconds, 2),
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
    parser.add_argument("--data-dir", type=Path, help="Keep the seeded accounts here.")
    parser.add_argument("--seed-only", action="store_true")
    arguments = parser.parse_args()
    # A refresh between the two nights would do the second one's work for it.
    with serve(arguments.data_dir, {"THOUGHTKEEP_COMMUNITY_REFRESH_SECONDS": "86400"}) as server:
        server.wait_for_models()
        users = {size: seeded_user(server, size) for size in arguments.sizes}
        if arguments.seed_only:
            return
        print(json.dumps(machine()))
        for size, user in users.items():
            first = night(server, user)
            user.drain("pending")
            print(
                json.dumps({"thoughts": size, "first": first, "unchanged": night(server, user)}), flush=True
            )


if __name__ == "__main__":
    main()
