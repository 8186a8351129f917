import json
import threading

import numpy as np
import pytest

from thoughtkeep.memory.recall.ranking import Ranking
from thoughtkeep.memory.recall.rerank import shortlist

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


def number_of(result, request):
    passages = json.loads(request["messages"][1]["content"])["passages"]
    return next(each["number"] for each in passages if each["text"] == result["text"])


async def test_a_model_that_finds_everything_helpful_leaves_the_order_to_the_cross_encoder(gardener, llm):
    local = await gardener.recall(QUESTION["query"], reinforce=False)
    await llm.serve(gardener, "rerank")
    llm.always({"order": [3, 2, 1]})
    found = await gardener.recall(QUESTION["query"], reinforce=False)
    assert len(llm.requests) == 1
    assert [each["id"] for each in found] == [each["id"] for each in local]
    assert found[0]["score"] == pytest.approx(local[0]["score"], abs=0.001)
    async with gardener.tenant.transaction() as db:
        await db.run("UPDATE llm_record SET yes = 10, confirmed = 10, no = 10, contested = 10")
    [note] = (await gardener.call("POST", "/api/recall", QUESTION))["degraded"]
    assert "the local models decide the order of results" in note


async def test_an_llm_orders_the_list_and_its_bad_reply_is_reported(gardener, llm):
    fused = await gardener.recall(QUESTION["query"], mode="fast")
    local = await gardener.recall(QUESTION["query"], reinforce=False)
    await llm.serve(gardener, "rerank")
    await llm.prove(gardener)
    llm.script(lambda request: {"order": [number_of(fused[2], request)] * 2 + [99]})
    assert (await gardener.recall(QUESTION["query"]))[0]["id"] == fused[2]["id"]
    llm.always(lambda _: "no idea")
    failed = await gardener.call("POST", "/api/recall", QUESTION)
    assert [each["id"] for each in failed["results"]] == [each["id"] for each in local]
    assert "rerank" in failed["results"][0]["signals"]
    assert "rerank was left out" in failed["degraded"][0]


def ranking_of(relevance):
    relevance = np.array(relevance, float)
    return Ranking({}, {}, relevance, relevance, np.argsort(-relevance, kind="stable").tolist())


@pytest.mark.parametrize(
    ("relevance", "read"),
    [([5], [0]), ([1, 9, 0], [1, 0]), ([8, 1, 9, 6], [2, 0, 3]), ([0] * 27, list(range(16)))],
)
def test_only_those_within_reach_of_the_best_are_read(relevance, read):
    assert shortlist(ranking_of(relevance)) == read
