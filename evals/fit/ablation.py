"""What each signal is worth, beside simpler rankings."""

from collections.abc import Sequence

from evals.fit.cases import Case
from evals.fit.figures import held_out, print_table
from thoughtkeep.memory.recall.ranking import rank_by
from thoughtkeep.memory.recall.weights import FIT

BASELINES = {
    "BM25 alone": {"keywords": 1.0},
    "Vectors alone": {"meaning": 1.0},
    "Gists alone": {"gist": 1.0},
}
GROUPS = {
    "vectors": ("meaning", "contrast", "closest"),
    "word matching": ("words", "window_words", "near_words", "own_words", "thread_words"),
    "keywords": ("keywords", "previous_keywords", "window_keywords", "thread_keywords", "cover"),
    "gists": ("gist", "previous_gist"),
    "traits": ("topic", "party", "lasting", "change", "preference", "happening", "intention"),
    "successions": ("successor", "outdated", "replaced", "predecessor", "former"),
    "phrases": ("phrase",),
    "thread context": tuple(
        name
        for name in FIT.weights["notes"]
        if name.startswith(("window", "near", "own", "thread", "previous", "reply", "answer"))
    ),
    "speaker": ("speaker",),
    "time": ("time", "soon_after", "event"),
    "the kind of answer": ("gives_time", "gives_number", "gives_name"),
    "length": ("length",),
    "manner of a turn": ("novelty", "first_person", "question", "opening"),
    "recency": ("recency",),
}
# Each row is a fit of its own, so the ablation uses fewer folds.
FOLDS = 2


def print_ablation(cases: Sequence[Case]) -> None:
    rows = {
        label: [(case, rank_by(case.evidence, case.signals, weights)) for case in cases]
        for label, weights in BASELINES.items()
    }
    rows["All signals"] = held_out(cases, folds=FOLDS)
    rows |= {f"Without {label}": held_out(cases, names, FOLDS) for label, names in GROUPS.items()}
    print_table("Ranking", rows, (1, 10))
