"""`python -m evals.context`: context beside `fast` recall, in a repository of 10,000 memories.

The memories are templated, and `filling.py` says how they are stored.
"""

import json
import random
import subprocess
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from uuid import UUID

import click

from evals.context.filling import Composer, fill, loaded_embedder
from evals.inside import run_inside
from evals.measure import Timings, machine
from evals.server import THOUGHTKEEP, OwnServer, serve
from evals.user import User
from thoughtkeep.core.runtime import Runtime
from thoughtkeep.core.tenant import load_tenant
from thoughtkeep.features.coding.repository import TYPES, ensure_repository
from thoughtkeep.memory.thoughts.schemas import Draft

REPO = "example.com/acme/shop"
PARTS = [
    "checkout",
    "billing",
    "search",
    "inventory",
    "login",
    "webhook",
    "export",
    "scheduler",
    "gateway",
    "mailer",
    "ledger",
    "catalogue",
]
TROUBLES = (
    "times out when the connection pool is full",
    "must be restarted after its certificate rotates",
    "reads its feature flags only at start",
    "drops events that arrive out of order",
    "needs the migrations to have run first",
    "logs too much at the debug level",
    "is slow when the cache is cold",
    "fails its tests outside UTC",
    "retries a failed request three times",
    "keeps its settings in a YAML file",
)
REMEDIES = (
    "Check",
    "Restart",
    "Pin the version of",
    "Add a test for",
    "Ask the owners of",
    "Scale up",
    "Mock",
)
WARM_UP = 20
BRIDGE_STARTS = 10


def drafts(count: int) -> Iterator[Draft]:
    """Memories of all four types, spread over a year."""
    chance, now = random.Random(count), datetime.now(UTC)
    for _ in range(count):
        yield Draft(
            text=f"The {chance.choice(PARTS)} service {chance.choice(TROUBLES)}.\n"
            f"{chance.choice(REMEDIES)} the {chance.choice(PARTS)} service when that happens.",
            space=REPO,
            category=chance.choices(TYPES, (5, 3, 1, 1))[0],
            importance=round(chance.random(), 2),
            captured_at=now - timedelta(days=365 * chance.random()),
        )


async def seed(runtime: Runtime, user_id: str, count: int) -> None:
    """Store the memories, and give a third of them some use."""
    tenant = await load_tenant(runtime, UUID(user_id))
    async with tenant.transaction() as db:
        await ensure_repository(db, tenant, REPO)
    await fill(tenant, drafts(count), Composer(loaded_embedder(runtime)))
    async with tenant.transaction() as db:
        await db.run(
            "INSERT INTO thought_use (thought_id, access_count)"
            " SELECT id, seq % 13 FROM thought WHERE seq % 3 = 0"
        )


def measure(user: User, calls: int) -> dict[str, float]:
    """The two take turns, so that both meet the same load."""
    chance, context, recall = random.Random(calls), Timings(), Timings()
    for _ in range(WARM_UP + calls):
        query = f"Why is it that the {chance.choice(PARTS)} service {chance.choice(TROUBLES)}?"
        with context.timing():
            lines = user.call("GET", "/api/repos/context", repo=REPO)["ids"]
        with recall.timing():
            found = user.recall(query, space=REPO, mode="fast")
        if not lines or not found["results"] or found["degraded"]:
            raise RuntimeError(f"An empty or degraded answer cannot be timed: {found['degraded']}")
    del context.ms[:WARM_UP], recall.ms[:WARM_UP]
    return context.figures("context") | recall.figures("fast_recall")


def bridge_start(server: OwnServer, user: User) -> dict[str, float]:
    """From starting `thoughtkeep mcp` to its exit, having listed the tools."""
    env = {**server.env, "THOUGHTKEEP_URL": server.url, "THOUGHTKEEP_API_KEY": user.api_key}
    request, starts = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/list"}), Timings()
    for _ in range(BRIDGE_STARTS):
        with starts.timing():
            reply = subprocess.check_output([*THOUGHTKEEP, "mcp"], input=request, env=env, text=True)
        if "eidet_context" not in reply:
            raise RuntimeError(reply)
    return starts.figures("bridge_start")


@click.command()
@click.option("--memories", default=10_000, show_default=True)
@click.option("--calls", default=200, show_default=True)
@click.option("--data-dir", type=click.Path(path_type=Path), help="Keep the store, for the next run.")
def main(memories: int, calls: int, data_dir: Path | None) -> None:
    """Print the figures as JSON."""
    with serve(data_dir, flags=["--no-worker"]) as server:
        user = server.user("context")
        if not user.status()["thoughts"]:
            run_inside(server.data_dir, lambda runtime: seed(runtime, user.id, memories))
        server.sql("VACUUM ANALYZE")
        server.wait_for_models()
        figures = {
            "memories": user.status()["thoughts"],
            **measure(user, calls),
            **bridge_start(server, user),
        }
    click.echo(json.dumps(figures | machine(), indent=2))


if __name__ == "__main__":
    main()
