"""The two quality suites: `smoke` guards a floor in CI, and `full` measures everything."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from uuid import uuid4

from evals.answers import Examiner
from evals.datasets.catalogue import read_catalogue
from evals.datasets.conversation import Conversation
from evals.figures import Figure, figures_of
from evals.measure import Timings
from evals.quality import ask, fill, score
from evals.server import OwnServer
from evals.systems import MODES, Mode, System, Thoughtkeep

# A little under what the catalogue scores, since int8 models differ between processors.
FLOORS = {"recall@1": 0.6, "recall@10": 0.9, "recall@10 identifier": 1.0, "newer_first": 0.8}
TIMED_CAPTURES = 100
# On a busy machine the rerank would miss its deadline, and the order would depend on the load.
PATIENT = {"THOUGHTKEEP_RERANK_DEADLINE": "60"}


@dataclass(frozen=True)
class Plan:
    """What to ask, and whether an LLM scores the answers."""

    data_sets: Mapping[str, Sequence[Conversation]]
    modes: Sequence[Mode] = MODES
    every: int = 1
    examiner: Examiner | None = None


def smoke_plan() -> Plan:
    """The catalogue, as a user would ask it."""
    return Plan({"catalogue": read_catalogue()}, ["full"])


def under_floor(figures: Sequence[Figure]) -> list[str]:
    """A sentence for each floor that a smoke run missed."""
    scores = {figure.metric: figure.value for figure in figures}
    return [
        f"{name} is {scores[name]}, under {floor}." for name, floor in FLOORS.items() if scores[name] < floor
    ]


def retrieval(system: System, plan: Plan) -> Iterator[Figure]:
    """Store each data set, and ask its questions in each mode."""
    for name, conversations in plan.data_sets.items():
        fill(system, conversations)
        for mode in plan.modes:
            asked, timings = ask(system, conversations, mode, plan.every)
            scores = score(asked) | timings.figures("recall")
            if plan.examiner and mode == "full":
                scores |= plan.examiner.score(asked)
            yield from figures_of(system.name, f"{name} {mode}", scores)


def reinforced(ours: Thoughtkeep, plan: Plan) -> Iterator[Figure]:
    """Ask again with each hit raising its salience. It changes the store, so it comes last."""
    if isinstance(ours.server, OwnServer):
        # These thoughts are years old, and so faded that hits would not lift them. Treat them as new.
        ours.server.sql(
            "INSERT INTO thought_use (user_id, thought_id) SELECT user_id, id FROM thought"
            " ON CONFLICT DO NOTHING"
        )
    ours.reinforce = True
    for name, conversations in plan.data_sets.items():
        asked, _ = ask(ours, conversations, plan.modes[-1], plan.every)
        yield from figures_of(ours.name, f"{name} {plan.modes[-1]}, reinforced", score(asked))


def captures(ours: Thoughtkeep, plan: Plan) -> list[Figure]:
    """The latency of single captures, in an account of their own, and how many turns a gate refused."""
    owner = ours.user(f"captures-{uuid4().hex[:8]}")
    timings = Timings()
    for turn in plan.data_sets["catalogue"][0].turns[:TIMED_CAPTURES]:
        with timings.timing():
            owner.capture(**turn.draft())
    owner.drain()
    return figures_of(ours.name, "capture", timings.figures("capture") | {"turns_refused": ours.refused})
