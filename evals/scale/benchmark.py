"""An account of each size in one store, asked the same questions in turn so that load hits all alike."""

import json
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import fmean
from uuid import UUID

from evals.datasets.conversation import Conversation, Turn
from evals.figures import Figure, figures_of
from evals.inside import run_inside
from evals.measure import Timings
from evals.scale.filling import LAST_DAY, Composer, drafts, fill, loaded_embedder
from evals.server import OwnServer, serve
from evals.systems import MODES, Thoughtkeep
from evals.user import User
from thoughtkeep.core.runtime import Runtime
from thoughtkeep.core.tenant import Tenant, load_tenant
from thoughtkeep.memory.index import vectors

QUESTIONS = 100
WARM_UP_QUESTIONS = 10
TIMED_CAPTURES = 50
NEAREST = 10


def scale(conversations: Sequence[Conversation], sizes: Sequence[int], data_dir: Path | None) -> list[Figure]:
    """Fill an account of each size, unless a kept folder has it, and measure them."""
    turns = [turn for each in conversations for turn in each.turns]
    asked = [question.text for each in conversations for question in each.questions]
    questions = asked[:: max(len(asked) // (QUESTIONS + WARM_UP_QUESTIONS), 1)][
        : QUESTIONS + WARM_UP_QUESTIONS
    ]
    with serve(data_dir, flags=["--no-worker"]) as server:
        users = {size: server.user(f"scale-{size}") for size in sorted(sizes)}
        values = run_inside(server.data_dir, partial(_prepare, server.data_dir, users, turns, questions))
        server.sql("VACUUM ANALYZE")
        server.wait_for_models()
        calls_before = {size: _gateway_calls(server, user) for size, user in users.items()}
        for (size, name), timings in _time(users, questions, turns).items():
            values[size] |= timings.figures(name)
        smallest = values[min(sizes)]["fast_p50_ms"]
        for size, user in users.items():
            calls = _gateway_calls(server, user) - calls_before[size]
            values[size]["gateway_calls_per_recall"] = calls / (len(questions) * len(MODES))
            values[size]["fast_p50_over_smallest"] = values[size]["fast_p50_ms"] / smallest
    return [
        each for size in users for each in figures_of(Thoughtkeep.name, f"{size:,} thoughts", values[size])
    ]


async def _prepare(
    data_dir: Path, users: dict[int, User], turns: Sequence[Turn], questions: Sequence[str], runtime: Runtime
) -> dict[int, dict[str, float]]:
    composer = Composer(loaded_embedder(runtime))
    values = {}
    for size, user in users.items():
        tenant = await load_tenant(runtime, UUID(user.id))
        if not (filled := data_dir / f"evals-scale-{size}.json").exists():
            before = await _database_bytes(tenant)
            await fill(tenant, drafts(turns, size), composer)
            grown = await _database_bytes(tenant) - before
            fidelity = composer.fidelity([draft.text for draft in drafts(turns, QUESTIONS)])
            filled.write_text(json.dumps({"bytes_per_thought": grown / size, "vector_fidelity": fidelity}))
        values[size] = json.loads(filled.read_text())
        values[size]["vector_recall@10"] = fmean([await _vector_recall(tenant, each) for each in questions])
    return values


async def _database_bytes(tenant: Tenant) -> int:
    async with tenant.transaction() as db:
        return int(await db.value("SELECT pg_database_size(current_database())"))


async def _vector_recall(tenant: Tenant, question: str) -> float:
    """The share of an exact scan's nearest passages that the search in use finds too."""
    vector = tenant.keys.rotate(loaded_embedder(tenant.runtime).embed_query(question).vector)
    found = []
    async with tenant.transaction() as db:
        for indexed in (False, await vectors.has_index(db, vectors.passages_of(tenant))):
            async with vectors.nearest_passages(
                db, tenant, vectors.passages_of(tenant), ":vector", len(vector), indexed=indexed
            ) as nearest:
                found.append(set((await db.column(nearest, vector=vectors.literal(vector)))[:NEAREST]))
    return len(found[0] & found[1]) / len(found[0])


def _time(
    users: dict[int, User], questions: Sequence[str], turns: Sequence[Turn]
) -> dict[tuple[int, str], Timings]:
    timings: dict[tuple[int, str], Timings] = defaultdict(Timings)
    for mode in MODES:
        for number, question in enumerate(questions):
            for size, user in users.items():
                with (timings[size, mode] if number >= WARM_UP_QUESTIONS else Timings()).timing():
                    user.recall(question, mode=mode, as_of=LAST_DAY.isoformat())
    for turn in turns[:TIMED_CAPTURES]:
        for size, user in users.items():
            with timings[size, "capture"].timing():
                thought = user.capture(turn.text)
            user.call("DELETE", f"/api/thoughts/{thought}", purge=True)
    return timings


def _gateway_calls(server: OwnServer, user: User) -> int:
    """Calls to an LLM or a remote embedder, from the usage ledger."""
    return int(server.sql("SELECT coalesce(sum(calls), 0) FROM llm_usage WHERE user_id = $1", user.id)[0][0])
