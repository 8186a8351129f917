"""Latency, throughput and memory on one conversation, for Thoughtkeep and its peers in turn."""

import random
import time
from collections.abc import Iterator, Sequence

from evals.datasets.conversation import Conversation
from evals.figures import Figure, figures_of
from evals.load import load
from evals.measure import Timings, memory_mb
from evals.server import OwnServer
from evals.systems import MODES, System, Thoughtkeep
from evals.user import Refused
from thoughtkeep.core.inference.models import Models
from thoughtkeep.core.settings import Settings
from thoughtkeep.features.tools.context import PROFILE

WARM_UP_TURNS = 20
# A peer's rerank can take seconds, so each mode gets this long, with the questions in one shuffled order.
SECONDS_FOR_A_MODE = 15
OWNERS = ("warm-up", "single", "bulk")


def speed_of(system: System, pid: int, conversation: Conversation) -> list[Figure]:
    """Store the turns one by one, ask the questions once in each mode, and store the turns again in bulk."""
    turns, as_of = conversation.turns, conversation.as_of
    system.store_all("warm-up", turns[:WARM_UP_TURNS])
    system.settle("warm-up")
    for mode in MODES:
        system.search("warm-up", "What happened last week?", as_of, mode)

    stores = Timings()
    for turn in turns:
        with stores.timing():
            system.store("single", turn)
    system.settle("single")
    values = stores.figures("capture")

    for mode in MODES:
        searches, deadline = Timings(), time.monotonic() + SECONDS_FOR_A_MODE
        for question in random.Random(0).sample(conversation.questions, len(conversation.questions)):
            if time.monotonic() < deadline:
                with searches.timing():
                    system.search("single", question.text, as_of, mode)
        values |= searches.figures(mode) | {f"{mode}_questions": len(searches.ms)}

    start = time.perf_counter()
    system.store_all("bulk", turns)
    values["searchable_per_second"] = len(turns) / (time.perf_counter() - start)
    system.settle("bulk")
    values["peak_memory_mb"] = memory_mb(pid, peak=True)
    return figures_of(system.name, _case(conversation), values)


def our_speed(server: OwnServer, conversation: Conversation) -> list[Figure]:
    """The same for Thoughtkeep, and then its memory once an account in another language has a model too."""
    server.wait_for_models()
    ours = Thoughtkeep(server)
    for owner in OWNERS:
        ours.user(owner)
    figures = speed_of(ours, server.process.pid, conversation)
    german = server.user("german", "--language", "de")
    german.capture_many([turn.draft() for turn in conversation.turns[:WARM_UP_TURNS]])
    german.drain()
    with_all = {"peak_memory_multilingual_mb": memory_mb(server.process.pid, peak=True)}
    return figures + figures_of(ours.name, _case(conversation), with_all)


def context_speed(server: OwnServer, life: Conversation) -> list[Figure]:
    """`get_context` and `fast` recall in turn, on an account that has a profile."""
    user, as_of = load(server, [life])[0].user, life.as_of.isoformat()
    if PROFILE not in user.tool("get_context", as_of=as_of)["text"]:
        raise Refused(f"{life.name} has no profile, so its context would be too quick.")
    contexts, recalls = Timings(), Timings()
    for question in life.questions:
        with contexts.timing():
            user.tool("get_context", as_of=as_of)
        with recalls.timing():
            user.recall(question.text, as_of=as_of, mode="fast")
    values = contexts.figures("context") | recalls.figures("fast_beside_context")
    return figures_of(Thoughtkeep.name, f"a life of {_case(life)}", values)


def bare_embedder(conversation: Conversation) -> list[Figure]:
    """The rate that no server can pass: our embedder on the same turns, with nothing around it."""
    models = Models(Settings(rerank_model="off", entity_model="off"))
    models.start()
    models.wait()
    embedder = models.embedder("en")
    if embedder is None:
        raise RuntimeError(" ".join(models.degraded("en")))
    texts = [turn.text for turn in conversation.turns]
    embedder.embed_passages(texts[:WARM_UP_TURNS])
    start = time.perf_counter()
    embedder.embed_passages(texts)
    rate = len(texts) / (time.perf_counter() - start)
    models.close()
    return figures_of("bare embedder", _case(conversation), {"searchable_per_second": rate})


def ratios(figures: Sequence[Figure]) -> Iterator[Figure]:
    """Our medians, rate and memory as a multiple of each other system's."""
    ours = {figure.metric: figure.value for figure in figures if figure.system == Thoughtkeep.name}
    for system, _, metric, value in figures:
        if system != Thoughtkeep.name and not metric.endswith(("_p95_ms", "_questions")):
            yield from figures_of(
                Thoughtkeep.name, f"against {system}", {f"{metric} ratio": ours[metric] / value}
            )


def _case(conversation: Conversation) -> str:
    return f"{len(conversation.turns)} thoughts"
