"""Fit `memory.capture.judges` on `remarks/fit.txt`. `--held-out` also measures them on the other lines."""

import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
from scipy import optimize, sparse, special

from thoughtkeep.core.inference.models import ENGLISH, Models
from thoughtkeep.core.settings import Settings
from thoughtkeep.core.settings.models import OFF
from thoughtkeep.language.remarks import features
from thoughtkeep.memory.capture import judges
from thoughtkeep.memory.capture.judges import Fitted, Linear, Question

LINES = Path(__file__).with_suffix("")
LESSONS = ("rule", "fact", "cause")
# For each question, the kinds of line for which the answer is yes, and no.
SIDES: dict[Question, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "worth": ((*LESSONS, "observation"), ("noise",)),
    "told": (LESSONS, ("request", "noise")),
    "found": (("cause",), ("noise", "description", "request", "rule")),
    "rule": (("rule",), ("fact", "cause")),
    "life": (("life",), ("moment",)),
}
PENALTY = 0.15
VECTOR_LENGTH = 3
FOLDS = 5
LEAST_WEIGHT = 0.05


def read_lines(name: str, question: Question) -> tuple[list[str], np.ndarray]:
    """The lines on which a question has a side, and whether it is yes."""
    yes, no = SIDES[question]
    texts, labels = [], []
    for section in f"\n{(LINES / name).read_text()}".split("\n# ")[1:]:
        kind, *lines = section.strip().splitlines()
        if kind in yes + no:
            texts += lines
            labels += [kind in yes] * len(lines)
    return texts, np.array(labels)


def fit(rows: sparse.csr_array, labels: np.ndarray) -> np.ndarray:
    """Logistic regression, in which both sides weigh the same."""
    worth = np.where(labels, 0.5 / labels.mean(), 0.5 / (1 - labels.mean()))

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = rows @ weights
        cost = worth @ (np.logaddexp(0, odds) - labels * odds) + PENALTY * weights @ weights / 2
        return cost, rows.T @ (worth * (special.expit(odds) - labels)) + PENALTY * weights

    return optimize.minimize(loss, np.zeros(rows.shape[1]), jac=True, method="L-BFGS-B").x


def train(question: Question, embed: Callable[[str], np.ndarray] | None) -> Linear:
    texts, labels = read_lines("fit.txt", question)
    found = [features(text) for text in texts]
    names = sorted(set().union(*found))
    vectors = np.array([embed(text) if embed else [] for text in texts], float)
    centre = vectors.mean(axis=0)
    scale = VECTOR_LENGTH / (np.linalg.norm(vectors - centre, axis=1).mean() or 1)
    words = [[each.get(name, 0.0) for name in names] for each in found]
    rows = sparse.csr_array(np.hstack([words, scale * (vectors - centre)]))
    chances = np.zeros(len(texts))
    for fold in range(FOLDS):
        apart = np.arange(len(texts)) % FOLDS == fold
        chances[apart] = special.expit(rows[apart] @ fit(rows[~apart], labels[~apart]))
    report(f"{question}, cross-validated", embed, chances >= judges.LEAST[question], labels)
    on_words, on_vector = np.split(fit(rows, labels), [len(names)])
    on_words[names.index("BIAS")] -= scale * centre @ on_vector
    kept = zip(names, on_words.round(2).tolist(), strict=True)
    return Linear(
        words={name: weight for name, weight in kept if abs(weight) >= LEAST_WEIGHT},
        vector=(scale * on_vector).round(2).tolist(),
    )


def report(title: str, by_meaning: object, said: np.ndarray, labels: np.ndarray) -> None:
    yes, no, how = said[labels], ~said[~labels], "meaning" if by_meaning else "words"
    print(f"{title}, by {how}: yes to {yes.sum()} of {len(yes)}, no to {no.sum()} of {len(no)}")


def main() -> None:
    models = Models(Settings(rerank_model=OFF, entity_model=OFF))
    models.start()
    models.wait()
    if (embedder := models.embedder(ENGLISH)) is None:
        sys.exit(" ".join(models.degraded(ENGLISH)))
    embed = cache(lambda text: embedder.embed_query(text).vector)
    fitted = Fitted(
        embedder=embedder.name,
        by_words={question: train(question, None) for question in SIDES},
        by_meaning={question: train(question, embed) for question in SIDES},
    )
    Path(judges.__file__).with_name(judges.WEIGHTS).write_text(f"{fitted.model_dump_json()}\n")
    for question in SIDES if "--held-out" in sys.argv else ():
        texts, labels = read_lines("held_out.txt", question)
        for model in (None, embedder):
            said = np.array([judges.holds(model, question, text) for text in texts])
            report(f"{question}, held out", model, said, labels)
    models.close()


if __name__ == "__main__":
    main()
