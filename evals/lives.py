"""Recall on personal notes, by the protocol in docs/evals.md: only default arguments are used."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any

from evals.datasets.conversation import Conversation, Question
from evals.datasets.lives import Life
from evals.figures import Figure, figures_of
from evals.load import Loaded
from evals.quality import fill
from evals.systems import MODES, System
from evals.user import Refused, User

JUDGED_BY_SHARE = ("all", "time", "about")
CONTEXT_TOKENS = 800

Marks = dict[str, list[float]]
"""For each figure, a value for each thing that it is the mean over."""


def lives_figures(stores: Sequence[Loaded]) -> Iterator[Figure]:
    """The figures over all lives, and for each language apart."""
    return _by_language(
        "thoughtkeep", "lives", [(each.conversation.language, _score(each)) for each in stores]
    )


def peer_figures(peer: System, lives: Sequence[Conversation]) -> Iterator[Figure]:
    """The questions alone, with and without its rerank: a peer has no marks, tasks or profile."""
    fill(peer, lives)
    for mode in MODES:
        scored = []
        for life in lives:
            marks: Marks = defaultdict(list)
            for question in life.questions:
                mark_answer(marks, question, peer.search(life.name, question.text, life.as_of, mode))
            scored.append((life.language, marks))
        yield from _by_language(peer.name, f"lives {mode}", scored)


def _by_language(system: str, case: str, scored: Sequence[tuple[str, Marks]]) -> Iterator[Figure]:
    for group in ("all", *sorted({language for language, _ in scored})):
        merged: Marks = defaultdict(list)
        for language, marks in scored:
            for name, values in marks.items():
                merged[name] += values if group in ("all", language) else []
        yield from figures_of(system, f"{case} {group}", means(merged))


def means(marks: Marks) -> dict[str, float]:
    return {name: fmean(values) for name, values in marks.items() if values}


def mark_answer(marks: Marks, question: Question, found: Sequence[str]) -> None:
    if question.kind in JUDGED_BY_SHARE:
        value = len(question.gold.intersection(found[:10])) / len(question.gold)
    elif question.gold:
        value = float(not question.gold.isdisjoint(found[:1]))
        marks["first"].append(value)
    else:
        value = float(not found)
    marks["score"].append(value)
    marks[question.kind].append(value)
    if question.kind == "current":
        marks["stale first"].append(not question.older.isdisjoint(found[:1]))


def _score(store: Loaded) -> Marks:
    life, user = store.conversation, store.user
    assert isinstance(life, Life)
    marks: Marks = defaultdict(list)
    as_of = life.as_of.isoformat()
    for question in life.questions:
        reply = user.tool("retrieve_thoughts", query=question.text, as_of=as_of)
        if reply["degraded"]:
            raise Refused(f"A degraded reply would misstate the product: {reply['degraded']}")
        mark_answer(marks, question, [store.turn_of.get(each["id"], "") for each in reply["results"]])

    marked = {store.turn_of.get(each["id"]) for each in _all(user, "/api/thoughts") if each["outdated_by"]}
    marks["marks found"] += [each in marked for each in life.outdated]
    marks["marks right"] += [each in life.outdated for each in marked - life.done_tasks]
    loops = {store.turn_of.get(each["id"]) for each in _all(user, "/api/open-loops")}
    marks["tasks found"] += [each in loops for each in life.open_tasks]
    marks["tasks right"] += [each in life.open_tasks for each in loops - life.maybe_tasks]

    lines = user.tool("get_context", max_tokens=CONTEXT_TOKENS, as_of=as_of)["text"].casefold().splitlines()
    for now, was in life.profile:
        says = [[any(word.casefold() in line for word in words) for words in (now, was)] for line in lines]
        marks["profile"].append(any(new for new, _ in says) and [False, True] not in says)
    return marks


def _all(user: User, path: str) -> Iterator[dict[str, Any]]:
    page = user.call("GET", path, limit=100)
    yield from page["items"]
    while page.get("next_cursor"):
        page = user.call("GET", path, limit=100, cursor=page["next_cursor"])
        yield from page["items"]
