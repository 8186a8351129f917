"""Fits the two judges of pairs, on the lives that the gist model never saw: `python -m training.judges`."""

import random
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from thoughtkeep.core.inference.gist import GistModel
from thoughtkeep.core.inference.models import Models
from thoughtkeep.core.settings import Settings
from thoughtkeep.memory import facts
from thoughtkeep.memory.facts.judges import Judge, Judges
from thoughtkeep.memory.facts.pair_features import Statement, features, read_together
from thoughtkeep.memory.facts.pairs import NEAREST, worth_judging
from training.lives import Life, read_lives

RIDGE = 3.0
FOLDS = 5
# Each note is also judged beside only this many others, as in a new store, where any of them is the nearest.
FEW = 6
# The share of marks that must be right, on lives left out of the fit.
RIGHT = {"outdates": 0.93, "finishes": 0.85}
# Among few lives, a handful of confident mistakes would otherwise leave no mark at all.
ALWAYS_SURE = 0.6


@dataclass(frozen=True)
class Pair:
    life: int
    earlier: int
    features: dict[str, float]
    outdates: bool
    finishes: bool
    sparse: bool


def pairs_of(model: GistModel, life: Life, number: int) -> Iterator[Pair]:
    """The pairs that the server would judge."""
    gists = model.of_passages([note.text for note in life.notes])
    said = [
        Statement(note.text, note.written_at, gist.traits)
        for note, gist in zip(life.notes, gists, strict=True)
    ]
    vectors = np.stack([gist.vector for gist in gists])
    chance = random.Random(life.name)
    for (later, note), sparse in product(enumerate(life.notes), (False, True)):
        cosines = vectors[:later] @ vectors[later]
        known = chance.sample(range(later), min(later, FEW)) if sparse else range(later)
        near = sorted(known, key=lambda place: -cosines[place])[:NEAREST]
        chosen = [near[at] for at in worth_judging(said[later].traits, [said[each].traits for each in near])]
        rows = features(said[later], [(said[each], float(cosines[each])) for each in chosen])
        read = read_together(model, [(said[each], said[later]) for each in chosen])
        for earlier, row, more in zip(chosen, rows, read, strict=True):
            outdates, finishes = earlier in life.outdated_by(later), earlier in note.finishes
            yield Pair(number, earlier, row | more, outdates, finishes, sparse)


def fit_judge(pairs: list[Pair], kind: str, wanted: int) -> Judge:
    table = np.array([list(pair.features.values()) for pair in pairs])
    right = np.array([getattr(pair, kind) for pair in pairs])
    folds = np.array([pair.life % FOLDS for pair in pairs])
    chances = np.zeros(len(pairs))
    for fold in set(folds):
        weights, bias = _regress(table[folds != fold], right[folds != fold])
        chances[folds == fold] = expit(table[folds == fold] @ weights + bias)
    # A thought is marked by its likeliest pair, and the mark is right if any later thought truly follows it.
    best: dict[tuple[int, int], tuple[float, bool]] = {}
    for pair, chance, is_right in zip(pairs, chances, right, strict=True):
        if pair.sparse:
            continue
        known, was_right = best.get((pair.life, pair.earlier), (0, False))
        best[pair.life, pair.earlier] = max(known, chance), was_right or is_right
    marks = np.array(sorted(best.values(), reverse=True))
    shares = marks[:, 1].cumsum() / np.arange(1, len(marks) + 1)
    last = np.flatnonzero((shares >= RIGHT[kind]) | (marks[:, 0] >= ALWAYS_SURE)).max(initial=0)
    found = marks[: last + 1, 1].sum() / wanted
    print(f"{kind}: from {marks[last, 0]:.2f}, right {shares[last]:.2f}, found {found:.2f}")
    weights, bias = _regress(table, right)
    named = dict(zip(pairs[0].features, weights.round(3).tolist(), strict=True))
    return Judge(weights=named, bias=round(bias, 3), sure=round(marks[last, 0], 2))


def _regress(table: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, float]:
    mean, spread = table.mean(axis=0), table.std(axis=0) + 1e-6
    scaled = np.c_[(table - mean) / spread, np.ones(len(table))]
    ridge = np.r_[np.full(table.shape[1], RIDGE), 0]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = scaled @ weights
        value = np.logaddexp(0, np.where(right, -logits, logits)).sum() + ridge @ weights**2
        return value, (expit(logits) - right) @ scaled + 2 * ridge * weights

    *weights, bias = minimize(loss, np.zeros(len(ridge)), jac=True, method="L-BFGS-B").x
    return weights / spread, float(bias - (weights / spread) @ mean)


def main() -> None:
    models = Models(Settings(rerank_model="off", entity_model="off"))
    models.start()
    for language in sys.argv[1:] or ("en", "de"):
        models.wait(language)
        model = models.gist_model(language)
        assert model, models.degraded(language)
        # The multilingual model reads English too, and there are far more English lives to fit on.
        lives = [life for life in read_lives() if life.kept_back and life.language in ("en", language)]
        pairs = [pair for number, life in enumerate(lives) for pair in pairs_of(model, life, number)]
        outdated = sum(len(set().union(*map(life.outdated_by, range(len(life.notes))))) for life in lives)
        finished = sum(len(note.finishes) for life in lives for note in life.notes)
        judges = Judges(
            outdates=fit_judge(pairs, "outdates", outdated), finishes=fit_judge(pairs, "finishes", finished)
        )
        Path(facts.__file__).with_name(f"{model.adapter}.json").write_text(
            judges.model_dump_json(indent=2) + "\n"
        )


if __name__ == "__main__":
    main()
