"""The fits: the weights that order candidates, and the calibration that makes scores of them."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import get_args

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from evals.fit.cases import Case
from thoughtkeep.memory.recall.fusion import blend, fuse, signs_of_an_answer
from thoughtkeep.memory.recall.matching import Values
from thoughtkeep.memory.recall.present import FOLLOWING, following_signals
from thoughtkeep.memory.recall.ranking import Ranking
from thoughtkeep.memory.recall.signals import Signals
from thoughtkeep.memory.recall.weights import FIT, Fit, Style

STYLES: tuple[Style, ...] = get_args(Style)
OWN = [name for name in FIT.weights["notes"] if name not in (*FOLLOWING, "rerank")]
# The larger a set, the less noisy its figures.
SET_SHARES = {"locomo": 2.0, "beam": 1.0, "catalogue": 0.5, "lives": 4.0, "chats": 0.1, "assistants": 0.3}
RIDGE = 0.01
# Holds the weights of two styles together, except where the data insists.
KINSHIP = {("notes", "multilingual_notes"): 0.1, ("threads", "dialogue"): 0.15}
# The loss is about the log of an answer's rank plus this. In a conversation the first few places count
# nearly alike; of notes, people read the first.
RANK_SLACK = {"locomo": 4, "beam": 8, "catalogue": 1, "lives": 1, "chats": 4, "assistants": 4}
# Only two signals may count against a thought. And the benchmarks ask whole questions, while people also
# search for a word or a tag, and then expect the thoughts that have it.
# A time that the question names always counts, though few of these questions show it.
LEAST = {"length": -np.inf, "question": -np.inf, "time": 1.2}
# The rerank's weight is fitted with all others held, which leaves it lower than is best for the order.
LEAST_IN_STYLE: dict[Style, dict[str, float]] = {
    "notes": {"cover": 1.5, "rerank": 0.08},
    "multilingual_notes": {"cover": 1.5, "rerank": 0.08},
    "threads": {"cover": 1.5, "rerank": 0.25},
    "dialogue": {"rerank": 0.45},
}
# The worth of all the questions with no answer, beside all those with one.
UNANSWERABLE_ODDS = {
    "locomo": 0.5,
    "beam": 0.5,
    "catalogue": 0.8,
    "lives": 0.8,
    "chats": 0.5,
    "assistants": 0.3,
}
# The talks' questions are the furthest from their answers' words, and must not be taken for unanswerable.
CALIBRATION_SHARES = SET_SHARES | {"chats": 0.5, "assistants": 1.5}
CALIBRATION_RIDGE = 0.003


def fit_weights(cases: Sequence[Case], without: Collection[str] = ()) -> Fit:
    """Weights that rank each answer above the candidates that are none. Signals `without` get 0."""
    fit = FIT.model_copy(
        update={"weights": {style: dict.fromkeys([*OWN, *FOLLOWING, "rerank"], 0.0) for style in STYLES}}
    )
    # First, what is on the subject at all, be it outdated or an earlier time of doing it.
    telling = [case for case in cases if case.question.kind != "last"]
    own = [name for name in OWN if name not in without]
    rough = _step(fit, own, [(case, case.signals, case.on_subject) for case in telling])
    fit = _step(fit, own, [(case, case.signals, _way_in(case, rough)) for case in telling])
    followed = [
        (
            case,
            case.signals
            | following_signals(case.evidence, case.signals, _relevance(case, case.signals, fit)),
            case.gold,
        )
        for case in cases
    ]
    return _step(fit, [name for name in FOLLOWING if name not in without], followed)


def fit_rerank(reranked: Sequence[tuple[Case, Ranking]], fit: Fit) -> Fit:
    rows = [
        (case, ranking.signals, _way_in(case, fit))
        for case, ranking in reranked
        if case.question.kind != "last"
    ]
    return _step(
        fit,
        ["rerank"],
        [(case, each | dict.fromkeys(FOLLOWING, 0 * gold), gold) for case, each, gold in rows],
    )


def _way_in(case: Case, fit: Fit) -> Values:
    """Of a fact's values it is enough to find the one that matches best, since links lead to the others."""
    if not (case.question.older and case.on_subject.any()) or case.styles["threads"] > 0.5:
        return case.gold
    own = {name: values for name, values in case.signals.items() if name in OWN}
    best = np.where(case.on_subject, _relevance(case, own, fit), -np.inf).argmax()
    return np.asarray(np.arange(len(case.turns)) == best, np.float64)


def _relevance(case: Case, signals: Signals, fit: Fit) -> Values:
    return fuse(
        signals, {name: weight for name, weight in blend(case.styles, {}, fit).items() if name in signals}
    )


def _step(fit: Fit, names: Sequence[str], rows: Sequence[tuple[Case, Signals, Values]]) -> Fit:
    """Fit these signals' weights for each style, with all the others held as they are."""
    rows = [row for row in rows if row[2].any() and not row[2].all()]
    cases = [case for case, _, _ in rows]
    sizes = [len(case.turns) for case in cases]
    starts, owners = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(cases)), sizes)
    table = np.concatenate(
        [_centred(np.stack([each[name] for name in names], axis=1)) for _, each, _ in rows]
    )
    spread = table.std(axis=0) + 1e-9
    table /= spread
    styles = np.array([[case.styles.get(style, 0) for style in STYLES] for case in cases])[owners]
    held = np.concatenate([_centred(_relevance(case, signals, fit)) for case, signals, _ in rows])
    gold = np.concatenate([each for _, _, each in rows])
    answers = np.flatnonzero(gold)
    worth = gold[answers] * _case_weights(cases)[owners[answers]]
    slack = np.array([RANK_SLACK[case.data_set] for case in cases])[owners[answers]]
    ties = _ties()

    def loss(flat: Values) -> tuple[float, Values]:
        weights = flat.reshape(len(STYLES), -1)
        odds = np.exp(np.clip((table @ weights.T * styles).sum(axis=1) + held, -40, 40))
        wrong = odds * (gold == 0)
        totals = np.add.reduceat(wrong, starts)
        outranked = totals[owners[answers]] / odds[answers]
        pull = worth * outranked / (slack + outranked)
        slopes = wrong * (np.bincount(owners[answers], pull, len(cases)) / totals)[owners]
        slopes[answers] -= pull
        penalty = (ties @ weights).ravel()
        gradient = ((styles * slopes[:, None]).T @ table).ravel()
        return worth @ np.log1p(outranked / slack) + penalty @ flat, gradient + 2 * penalty

    bounds = [
        ((LEAST | LEAST_IN_STYLE[style]).get(name, 0) * scale, None)
        for style in STYLES
        for name, scale in zip(names, spread, strict=True)
    ]
    found = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds, options={"ftol": 1e-6}).x
    fitted = {
        style: fit.weights[style] | dict(zip(names, row.round(2).tolist(), strict=True))
        for style, row in zip(STYLES, found.reshape(len(STYLES), -1) / spread, strict=True)
    }
    return fit.model_copy(update={"weights": fitted})


def fit_calibration(ranked: Sequence[tuple[Case, Ranking]], fit: Fit) -> Fit:
    """A logistic regression of "an answer is among the first ten" on the signs of one.

    A question that was asked of another store counts as unanswerable, as do a set's own.
    """
    signs = [signs_of_an_answer(case.evidence, each.signals, each.relevance) for case, each in ranked]
    table = np.array([list(each.values()) for each in signs])
    mean, spread = table.mean(axis=0), table.std(axis=0) + 1e-9
    mean[-1], spread[-1] = 0, 1  # The bias.
    table = (table - mean) / spread
    styles = np.array([[case.styles.get(style, 0) for style in STYLES] for case, _ in ranked])
    found = np.array([case.gold[each.order[:10]].any() for case, each in ranked])
    sides = [(case.data_set, bool(case.question.gold)) for case, _ in ranked]
    sizes = Counter(sides)
    worth = np.array(
        [
            CALIBRATION_SHARES[name] * (1 if has else UNANSWERABLE_ODDS[name]) / sizes[name, has]
            for name, has in sides
        ]
    )
    ties = _ties() * CALIBRATION_RIDGE / RIDGE

    def loss(flat: Values) -> tuple[float, Values]:
        weights = flat.reshape(len(STYLES), -1)
        log_odds = (table @ weights.T * styles).sum(axis=1)
        penalty = (ties @ weights).ravel()
        value = worth @ np.logaddexp(0, np.where(found, -log_odds, log_odds)) + penalty @ flat
        return value, (
            (styles * (worth * (expit(log_odds) - found))[:, None]).T @ table
        ).ravel() + 2 * penalty

    flat = minimize(loss, np.zeros(len(STYLES) * table.shape[1]), jac=True, method="L-BFGS-B").x
    weights = flat.reshape(len(STYLES), -1) / spread
    weights[:, -1] -= weights @ mean
    fitted = {
        style: dict(zip(signs[0], row.round(2).tolist(), strict=True))
        for style, row in zip(STYLES, weights, strict=True)
    }
    return fit.model_copy(update={"answerable": fitted})


def _ties() -> Values:
    """The penalty on weights, as a quadratic form over the styles."""
    ties = RIDGE * np.eye(len(STYLES))
    for pair, strength in KINSHIP.items():
        apart = np.array([(style == pair[0]) - (style == pair[1]) for style in STYLES])
        ties += strength * np.outer(apart, apart)
    return ties


def _centred(values: Values) -> Values:
    return values - values.mean(axis=0)


def _case_weights(cases: Sequence[Case]) -> Values:
    sizes = Counter(case.data_set for case in cases)
    return np.array([SET_SHARES[case.data_set] / sizes[case.data_set] for case in cases])
