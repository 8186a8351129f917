import threading

import numpy as np
import pytest

from thoughtkeep.memory.recall.rerank import in_doubt, shortlist

QUESTION = {"query": "what did we plant in the garden?", "explain": True, "reinforce": False}


@pytest.fixture
async def gardener(user):
    for plant in ("tulips", "roses", "onions"):
        await user.capture(f"We planted {plant} in the garden")
    await user.settled()
    return user


async def test_full_mode_blends_in_the_cross_encoder_and_fast_does_not(gardener):
    full = await gardener.call("POST", "/api/recall", QUESTION)
    fast = await gardener.call("POST", "/api/recall", QUESTION | {"mode": "fast"})
    assert "rerank" in full["results"][0]["signals"]
    assert "rerank" not in fast["results"][0]["signals"]


async def test_past_its_deadline_the_fused_order_comes_back_marked(gardener, runtime, settings, monkeypatch):
    fused = await gardener.call("POST", "/api/recall", QUESTION | {"mode": "fast"})
    answered = threading.Event()
    monkeypatch.setattr(settings, "rerank_deadline", 0.05)
    monkeypatch.setattr(runtime.models.reranker(), "score", lambda *_, **__: answered.wait())
    try:
        late = await gardener.call("POST", "/api/recall", QUESTION)
    finally:
        answered.set()
    assert [each["id"] for each in late["results"]] == [each["id"] for each in fused["results"]]
    assert "deadline" in late["degraded"][0]


async def test_an_llm_orders_the_list_and_its_bad_reply_is_reported(gardener, llm):
    fused = await gardener.recall(QUESTION["query"], mode="fast")
    await llm.serve(gardener, "rerank")
    llm.script({"order": [3, 3, 99]})
    assert (await gardener.recall(QUESTION["query"]))[0]["id"] == fused[2]["id"]
    llm.always(lambda _: "no idea")
    failed = await gardener.call("POST", "/api/recall", QUESTION)
    assert [each["id"] for each in failed["results"]] == [each["id"] for each in fused]
    assert "rerank was left out" in failed["degraded"][0]


def test_it_is_skipped_for_one_candidate_or_a_clear_lead():
    assert [in_doubt(np.array(scores)) for scores in ([0.5], [0.6, 0.9], [0.8, 0.1, 0.9])] == [
        False,
        False,
        True,
    ]


def test_five_places_are_kept_for_keyword_hits():
    keywords = np.array([0] * 20 + [1, 2, 3, 4, 5, 6, 0], float)
    assert shortlist(range(27), keywords) == [*range(15), 25, 24, 23, 22, 21]
