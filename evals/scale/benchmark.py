"""An account of each size in one store, given the same work in turn so that load hits all alike."""

import asyncio
import json
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean
from uuid import UUID

from evals.datasets.conversation import Conversation
from evals.figures import Figure, figures_of
from evals.inside import run_inside
from evals.measure import Timings
from evals.scale.copies import multiply
from evals.scale.originals import ORIGINALS, Material, material
from evals.server import OwnServer, serve
from evals.systems import MODES, Thoughtkeep
from evals.user import User
from thoughtkeep.core.jobs.kinds import JobKind
from thoughtkeep.core.jobs.worker import Worker
from thoughtkeep.core.llm.embedding import embedder_for
from thoughtkeep.core.runtime import Runtime
from thoughtkeep.core.tenant import Tenant, load_tenant
from thoughtkeep.memory.capture.forget import forget_thought
from thoughtkeep.memory.capture.write import capture, capture_many
from thoughtkeep.memory.index import vectors
from thoughtkeep.memory.thoughts.schemas import Draft
from thoughtkeep.server.app import JOB_KINDS

QUESTIONS = 100
WARM_UP = 10
TIMED_CAPTURES = 40
NEAREST = 10
COMPARED = 30
COMPARED_WITH_THE_SMALLEST = ("fast", "context", "enrichment")
COUNTED = ("word", "entity", "fact", "succession", "event")

Values = dict[int, dict[str, float]]


def scale(conversations: Sequence[Conversation], sizes: Sequence[int], data_dir: Path | None) -> list[Figure]:
    """Fill an account of each size, unless a kept folder has it, and measure them."""
    given = material(conversations[0])
    with serve(data_dir, flags=["--no-worker"]) as server:
        users = {size: server.user(f"scale-{size}") for size in sorted(sizes)}
        # The refresh of the communities is sleep's, and `evals.sleep` times that.
        work = partial(_inside, server.data_dir, users, given)
        values = run_inside(server.data_dir, work, community_refresh_seconds=10**8)
        server.wait_for_models()
        calls_before = {size: _gateway_calls(server, user) for size, user in users.items()}
        for (size, name), timings in _time_requests(users, given).items():
            values[size] |= timings.figures(name)
        for size, user in users.items():
            values[size]["gateway_calls"] = _gateway_calls(server, user) - calls_before[size]
            for name in COMPARED_WITH_THE_SMALLEST:
                p50, smallest = (values[each][f"{name}_p50_ms"] for each in (size, min(sizes)))
                values[size][f"{name}_p50_over_smallest"] = p50 / smallest
    return [
        each for size in users for each in figures_of(Thoughtkeep.name, f"{size:,} thoughts", values[size])
    ]


class Jobs:
    """The product's worker, with a clock on each job."""

    def __init__(self, runtime: Runtime) -> None:
        self._ms: dict[UUID, Counter[str]] = defaultdict(Counter)
        kinds = [kind for kind in JOB_KINDS if isinstance(kind, JobKind)]
        self.worker = Worker(runtime, [replace(kind, run=partial(self._timed, kind)) for kind in kinds])

    async def _timed(self, kind: JobKind, tenant: Tenant, subjects: list[UUID]) -> None:
        start = time.perf_counter()
        await kind.run(tenant, subjects)
        self._ms[tenant.id][kind.name] += round((time.perf_counter() - start) * 1000, 3)

    async def finish(self, tenant: Tenant) -> Counter[str]:
        """Wait for the account's jobs, and give the milliseconds of each kind since the last call."""
        while True:
            await asyncio.sleep(0.1)
            async with tenant.transaction() as db:
                left = await db.all("SELECT error FROM job WHERE run_at < now() + '1 minute' LIMIT 100")
            if errors := {row.error for row in left if row.error}:
                raise RuntimeError(f"Jobs failed: {errors}")
            if not left:
                return self._ms.pop(tenant.id, Counter())


async def _inside(data_dir: Path, users: dict[int, User], given: Material, runtime: Runtime) -> Values:
    runtime.models.start()
    runtime.models.wait()
    tenants = {size: await load_tenant(runtime, UUID(user.id)) for size, user in users.items()}
    values = {}
    for size, tenant in tenants.items():
        if not (filled := data_dir / f"evals-scale-{size}.json").exists():
            filled.write_text(json.dumps(await _fill(tenant, given.drafts, size)))
        values[size] = json.loads(filled.read_text())
        found = [await _vector_recall(tenant, each) for each in given.questions[:COMPARED]]
        values[size]["vector_recall@10"] = fmean(found)
    for (size, name), timings in (await _time_enrichment(runtime, tenants, given.later)).items():
        values[size] |= timings.figures(name)
    return values


async def _fill(tenant: Tenant, drafts: Sequence[Draft], size: int) -> dict[str, float]:
    database_bytes = "SELECT pg_database_size(current_database())"
    async with tenant.transaction() as db:
        before = await db.value(database_bytes)
    jobs = Jobs(tenant.runtime)
    await capture_many(tenant, drafts)
    async with jobs.worker.running():
        await jobs.finish(tenant)
    await multiply(tenant, size // ORIGINALS - 1)
    async with tenant.transaction() as db:
        counts = {f"{table}_rows": await db.value(f"SELECT count(*) FROM {table}") for table in COUNTED}
        return counts | {"bytes_per_thought": (await db.value(database_bytes) - before) / size}


async def _vector_recall(tenant: Tenant, question: str) -> float:
    """The share of an exact scan's nearest passages that the search in use finds too."""
    embedder = embedder_for(tenant)
    assert embedder
    vector, found = tenant.keys.rotate((await embedder.query(question)).vector), []
    async with tenant.transaction() as db:
        for indexed in (False, await vectors.has_index(db, vectors.passages_of(tenant))):
            async with vectors.nearest_passages(
                db, tenant, vectors.passages_of(tenant), ":vector", len(vector), indexed=indexed
            ) as nearest:
                found.append(set((await db.column(nearest, vector=vectors.literal(vector)))[:NEAREST]))
    return len(found[0] & found[1]) / len(found[0])


async def _time_enrichment(
    runtime: Runtime, tenants: dict[int, Tenant], texts: Sequence[str]
) -> dict[tuple[int, str], Timings]:
    """All the jobs that follow the capture of one thought. It is purged again, for a kept store's sake."""
    timings: dict[tuple[int, str], Timings] = defaultdict(Timings)
    jobs, captured = Jobs(runtime), []
    async with jobs.worker.running():
        for tenant in tenants.values():
            await jobs.finish(tenant)
        for number, text in enumerate(texts[: WARM_UP + TIMED_CAPTURES]):
            for size, tenant in tenants.items():
                captured.append((tenant, (await capture(tenant, Draft(text=text))).thought.id))
                took = await jobs.finish(tenant)
                for name, ms in (("enrichment", took.total()), *took.items()) if number >= WARM_UP else ():
                    timings[size, name].ms.append(ms)
        for tenant, thought_id in captured:
            await forget_thought(tenant, thought_id, purge=True)
        for tenant in tenants.values():
            await jobs.finish(tenant)
    return timings


def _time_requests(users: dict[int, User], given: Material) -> dict[tuple[int, str], Timings]:
    timings: dict[tuple[int, str], Timings] = defaultdict(Timings)
    for name in (*MODES, "context"):
        for number, question in enumerate(
            given.questions[: WARM_UP + (QUESTIONS if name == "fast" else COMPARED)]
        ):
            for size, user in users.items():
                with (timings[size, name] if number >= WARM_UP else Timings()).timing():
                    user.tool("get_context") if name == "context" else user.recall(question, mode=name)
    for text in given.later[:TIMED_CAPTURES]:
        for size, user in users.items():
            with timings[size, "capture"].timing():
                thought = user.capture(text)
            user.call("DELETE", f"/api/thoughts/{thought}", purge=True)
    return timings


def _gateway_calls(server: OwnServer, user: User) -> int:
    """Calls to an LLM or a remote embedder, from the usage ledger."""
    return int(server.sql("SELECT coalesce(sum(calls), 0) FROM llm_usage WHERE user_id = $1", user.id)[0][0])
