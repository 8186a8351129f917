"""Each question with the evidence that recall gathers for it, kept so that a fit needs no server."""

import asyncio
import pickle
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from evals.datasets.conversation import Conversation, Question
from evals.inside import settings_of
from evals.load import Loaded, load
from evals.server import serve
from thoughtkeep.core.runtime import open_runtime
from thoughtkeep.core.settings import Settings
from thoughtkeep.core.tenant import Tenant, load_tenant
from thoughtkeep.memory.recall.evidence import Evidence, gather_evidence, understand
from thoughtkeep.memory.recall.excerpts import matched_passage
from thoughtkeep.memory.recall.schemas import Query
from thoughtkeep.memory.recall.signals import Signals, compute_signals, styles_of
from thoughtkeep.memory.recall.weights import Style

STRANGERS = 30


@dataclass
class Case:
    """`turns` and `passages` follow the order of the pool."""

    data_set: str
    conversation: str
    question: Question
    evidence: Evidence
    turns: list[str]
    passages: list[str]
    signals: Signals = field(default_factory=dict)

    @cached_property
    def styles(self) -> dict[Style, float]:
        return styles_of(self.evidence, self.signals)

    @cached_property
    def on_subject(self) -> NDArray[np.float64]:
        """Each candidate's share of the answer and of the fact's other values."""
        turns = self.question.gold | self.question.older
        return np.array([turn in turns for turn in self.turns]) / max(len(turns), 1)

    @cached_property
    def gold(self) -> NDArray[np.float64]:
        """Each candidate's share of the question's answer."""
        return np.array([turn in self.question.gold for turn in self.turns]) / max(len(self.question.gold), 1)


def read_cases(folder: Path, data_sets: Mapping[str, Sequence[Conversation]]) -> list[Case]:
    """Gather the cases that `folder` does not have, and compute their signals with the present code."""
    if missing := {
        name: each for name, each in data_sets.items() if not (folder / f"{name}.pickle").exists()
    }:
        with serve(folder) as server:
            loaded = {name: load(server, each, consolidate=False) for name, each in missing.items()}
            with settings_of(folder) as settings:
                asyncio.run(_gather(folder, settings, loaded))
    cases: list[Case] = [
        case for name in data_sets for case in pickle.loads((folder / f"{name}.pickle").read_bytes())
    ]
    return [replace(case, signals=compute_signals(case.evidence)) for case in cases]


async def _gather(folder: Path, settings: Settings, loaded: Mapping[str, Sequence[Loaded]]) -> None:
    async with open_runtime(settings) as runtime:
        runtime.models.start()
        for name, stores in loaded.items():
            cases = []
            for place, store in enumerate(stores):
                await asyncio.to_thread(runtime.models.wait, store.conversation.language)
                tenant = await load_tenant(runtime, UUID(store.user.id))
                # Everybody's life has an address, so another life's question may well have an answer here.
                strangers = [] if name.startswith("lives") else _strangers(stores[place - 1].conversation)
                cases += await _ask(tenant, name, store, strangers)
            (folder / f"{name}.pickle").write_bytes(pickle.dumps(cases))


def _strangers(other: Conversation) -> list[Question]:
    """Some of another store's questions, which this one cannot answer."""
    asked = [question for question in other.questions if question.gold and question.kind != "time"]
    return [Question(each.text, "stranger", frozenset()) for each in asked[:: len(asked) // STRANGERS + 1]]


async def _ask(tenant: Tenant, data_set: str, store: Loaded, strangers: Sequence[Question]) -> list[Case]:
    conversation, cases = store.conversation, []
    texts = {turn.id: turn.text for turn in conversation.turns}
    seen: dict[object, object] = {}  # One copy of each candidate keeps the file small.
    for question in [*conversation.questions, *strangers]:
        understood = await understand(tenant, Query(query=question.text, as_of=conversation.as_of))
        async with tenant.reading() as db:
            evidence = await gather_evidence(db, tenant, understood)
        pool = [
            each._make(seen.setdefault(pickle.dumps(part), part) for part in each) for each in evidence.pool
        ]
        turns = [store.turn_of.get(str(each.id), "") for each in pool]
        passages = [
            matched_passage(texts.get(turn, ""), each.sketch, evidence.keywords)
            for turn, each in zip(turns, pool, strict=True)
        ]
        cases.append(
            Case(data_set, conversation.name, question, replace(evidence, pool=pool), turns, passages)
        )
    return cases
