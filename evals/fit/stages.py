"""What the steps after fusion add: the rerank, the rule for updates, and the threshold."""

import pickle
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from evals.fit.cases import Case
from evals.fit.figures import Ranked, newer_first, print_table, rank_case, revised
from thoughtkeep.core.inference.models import Models
from thoughtkeep.core.settings import Settings
from thoughtkeep.memory.recall import rerank
from thoughtkeep.memory.recall.ranking import Ranking, with_rerank, with_updates
from thoughtkeep.memory.recall.weights import DEFAULT_THRESHOLD, Fit


def updated(case: Case, ranking: Ranking) -> Ranking:
    return with_updates(case.evidence, ranking, dict(enumerate(case.passages)), "en")


def reranked(folder: Path, ranked: Ranked) -> Ranked:
    """Rerank as `full` mode does. The cross-encoder's logits are kept in `folder`."""
    kept = folder / "logits.pickle"
    logits: dict[tuple[str, str], float] = pickle.loads(kept.read_bytes()) if kept.exists() else {}
    models = Models(Settings())
    models.start()
    models.wait()
    model = models.reranker()
    assert model, models.degraded("en")

    def step(case: Case, ranking: Ranking) -> Ranking:
        if not rerank.in_doubt(ranking.scores):
            return ranking
        places = rerank.shortlist(ranking.order, case.signals["keywords"])
        prompts = rerank.prompts(case.evidence.pool, places)
        texts = rerank.readings(places, dict(enumerate(case.passages)), prompts)
        pairs = [(case.question.text, text) for text in texts.values()]
        if new := [pair for pair in pairs if pair not in logits]:
            scored = model.score(
                case.question.text, [text for _, text in new], max_tokens=rerank.PASSAGE_TOKENS
            )
            logits.update(zip(new, scored.tolist(), strict=True))
        return with_rerank(case.evidence, ranking, places, np.array([logits[pair] for pair in pairs]))

    ranked = revised(ranked, step)
    kept.write_bytes(pickle.dumps(logits))
    return ranked


def print_stages(folder: Path, fused: Ranked) -> None:
    rows = {
        "Fusion": fused,
        "and updates (`fast`)": revised(fused, updated),
        "and the rerank (`full`)": revised(reranked(folder, fused), updated),
    }
    print_table("Conversations left out of the fit", rows, (1, 3, 5, 10))
    for name in dict.fromkeys(case.data_set for case, _ in fused if case.question.newer):
        print(
            f"Newer statement first, {name}:",
            {label: newer_first(each, name) for label, each in rows.items()},
        )


def print_threshold(cases: Sequence[Case], fit: Fit) -> None:
    print(f"\n| Threshold {DEFAULT_THRESHOLD} | Questions | Left with no result | Recall@10, uncut / cut |")
    print("|---|---|---|---|")
    groups: dict[str, list[tuple[bool, float, float]]] = {}
    for case in cases:
        ranking = rank_case(case, fit)
        top = ranking.order[:10]
        kept = [place for place in top if ranking.scores[place] >= DEFAULT_THRESHOLD]
        label = f"{case.data_set}, {'answerable' if case.question.gold else case.question.kind}"
        groups.setdefault(label, []).append((not kept, case.gold[top].sum(), case.gold[kept].sum()))
    for label, rows in sorted(groups.items()):
        empty, uncut, cut = np.mean(rows, axis=0)
        print(f"| {label} | {len(rows)} | {empty:.0%} | {uncut:.3f} / {cut:.3f} |")
