"""The two fits: the weights that order candidates, and the calibration that makes scores of them."""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from evals.fit.cases import Case
from thoughtkeep.memory.recall.matching import Values
from thoughtkeep.memory.recall.weights import CHOSEN, FIT, Fit

# LoCoMo has six times the questions of either other set, so its figures are the least noisy.
SET_SHARES = {"locomo": 2.0, "beam": 1.0, "catalogue": 1.0}
RIDGE = 0.01
# Holds the weights for notes and for dialogue together, except where the data insists.
KINSHIP = 0.05
# The loss is about the log of an answer's rank plus this, so the first few places count nearly alike.
RANK_SLACK = 3
# Only two signals may count against a thought. And the benchmarks ask whole questions, while people also
# search for a word or a tag, and then expect the thoughts that have it.
LEAST = {"length": -np.inf, "question": -np.inf}
LEAST_FOR_NOTES = LEAST | {"cover": 1.5}
# To hide an answer is worse than to show noise.
ANSWERABLE_ODDS = 2
ANSWERABLE_BY = ("meaning", "words", "cover", "time_cover")


def fit_weights(cases: Sequence[Case], without: Collection[str] = ()) -> Fit:
    """Weights that rank each answer above the candidates that are none. Signals `without` get 0."""
    names = list(FIT.notes)
    cases = [case for case in cases if case.gold.any() and not case.gold.all()]
    sizes = [len(case.turns) for case in cases]
    starts, owners = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(cases)), sizes)
    table = np.concatenate([_centred(case, names) for case in cases])
    spread = table.std(axis=0) + 1e-9
    talk = np.array([case.signals["dialogue"].mean() for case in cases])[owners, None]
    table = np.hstack([table / spread * (1 - talk), table / spread * talk])
    chosen = np.concatenate([_centred(case, list(CHOSEN)) for case in cases]) @ list(CHOSEN.values())
    gold = np.concatenate([case.gold for case in cases])
    answers = np.flatnonzero(gold)
    worth = gold[answers] * _case_weights(cases)[owners[answers]]

    def loss(weights: Values) -> tuple[float, Values]:
        odds = np.exp(np.clip(table @ weights + chosen, -40, 40))
        wrong = odds * (gold == 0)
        totals = np.add.reduceat(wrong, starts)
        outranked = totals[owners[answers]] / odds[answers]
        pull = worth * outranked / (RANK_SLACK + outranked)
        slopes = wrong * (np.bincount(owners[answers], pull, len(cases)) / totals)[owners]
        slopes[answers] -= pull
        penalty = RIDGE * weights + KINSHIP * (weights - np.roll(weights, len(names)))
        return worth @ np.log1p(outranked / RANK_SLACK) + penalty @ weights, slopes @ table + 2 * penalty

    bounds = [
        (0, 0) if name in without else (least.get(name, 0) * scale, None)
        for least in (LEAST_FOR_NOTES, LEAST)
        for name, scale in zip(names, spread, strict=True)
    ]
    fitted = minimize(loss, np.zeros(2 * len(names)), jac=True, bounds=bounds, options={"ftol": 1e-6}).x
    notes, dialogue = (
        dict(zip(names, half.round(2).tolist(), strict=True)) for half in fitted.reshape(2, -1) / spread
    )
    return FIT.model_copy(update={"notes": notes, "dialogue": dialogue})


def fit_calibration(cases: Sequence[Case], fit: Fit) -> Fit:
    """A logistic regression of "the store holds an answer" on the pool's best values.

    A question that was asked of another store counts as unanswerable, as do the catalogue's own.
    """
    table = np.array([[*(case.signals[name].max() for name in ANSWERABLE_BY), 1] for case in cases])
    answerable = np.array([bool(case.question.gold) for case in cases])
    sides = Counter((case.data_set, bool(case.question.gold)) for case in cases)
    worth = np.array([1 / sides[case.data_set, bool(case.question.gold)] for case in cases])
    worth[answerable] *= ANSWERABLE_ODDS

    def loss(weights: Values) -> tuple[float, Values]:
        log_odds = table @ weights
        value = worth @ np.logaddexp(0, np.where(answerable, -log_odds, log_odds))
        return value, (worth * (expit(log_odds) - answerable)) @ table

    bounds = [*((0, None) for _ in ANSWERABLE_BY), (None, None)]
    *weights, bias = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x.round(2).tolist()
    return fit.model_copy(update={"answerable": dict(zip(ANSWERABLE_BY, weights, strict=True)), "bias": bias})


def _centred(case: Case, names: Sequence[str]) -> Values:
    table = np.stack([case.signals[name] for name in names], axis=1)
    return table - table.mean(axis=0)


def _case_weights(cases: Sequence[Case]) -> Values:
    sizes = Counter(case.data_set for case in cases)
    return np.array([SET_SHARES[case.data_set] / sizes[case.data_set] for case in cases])
