"""The weights of fusion. `python -m evals.fit` fits them, and docs/recall.md says what each signal is."""

FITTED = {
    "meaning": 3.0,
    "contrast": 3.0,
    "previous_meaning": 1.0,
    "words": 2.0,
    "window_words": 10.0,
    "phrase": 1.2,
    "keywords": 0.5,
    "window_keywords": 0.5,
    "cover": 0.5,
    "thread_meaning": 1.0,
    "thread_words": 2.0,
    "thread_keywords": 1.5,
    "speaker": 1.8,
    "gives_time": 0.8,
    "gives_number": 1.2,
    "gives_name": 1.0,
    "length": -0.5,
    "novelty": 0.3,
    "first_person": 0.7,
    "question": -0.5,
    "answer": 0.2,
    "opening": 0.8,
    "time": 4.5,
    "soon_after": 4.0,
    "event": 0.5,
    "recency": 0.0,
    "entity": 0.0,
    "centrality": 0.0,
    "specificity": 0.0,
    "community": 0.0,
    "neighbour": 0.0,
}

# The benchmarks hardly vary in these, so they are chosen: an exact identifier wins, and the rest break ties.
CHOSEN = {"identifier": 2.0, "salience": 0.1, "importance": 1.0, "confidence": 0.5}

WEIGHTS = FITTED | CHOSEN

RERANK_WEIGHT = 0.3

CALIBRATION = {"meaning": 6.0, "words": 6.0, "time": 2.0}
SCORE_BIAS = -4.0
SCORE_SLOPE = 0.6
# Below this, a result is more likely noise than an answer. Tools cut there by default.
DEFAULT_THRESHOLD = 0.2

LAYER_FACTOR = 0.8

# How far feedback may move a weight either way: never enough to outweigh a clearly better match.
NUDGE_BOUNDS = {
    "meaning": 3.0,
    "window_words": 4.0,
    "keywords": 1.0,
    "phrase": 1.0,
    "speaker": 1.0,
    "length": 0.5,
    "recency": 1.5,
    "entity": 1.0,
    "community": 0.5,
    "neighbour": 0.5,
    "importance": 2.0,
}
