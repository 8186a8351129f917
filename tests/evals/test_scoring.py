import asyncio
from datetime import UTC, datetime

import httpx2

from evals.answers import Examiner
from evals.datasets.conversation import Conversation, Question, Turn
from evals.faults.openapi import within_reach
from evals.figures import figures_of
from evals.measure import percentile
from evals.quality import Asked, score
from evals.suites import FLOORS, under_floor

NOW = datetime(2025, 6, 13, tzinfo=UTC)
STORE = Conversation("store", [Turn("old", "Rent is 900", NOW), Turn("new", "Rent is 950", NOW)], [], NOW)
BOTH = Question("Rents?", "several", frozenset({"old", "new"}), "900 and 950")
UPDATE = Question("Rent?", "update", frozenset({"new"}), "950", frozenset({"new"}), frozenset({"old"}))


def test_recall_is_the_mean_share_of_gold_turns_within_each_depth():
    scores = score([Asked(STORE, BOTH, ["old", "x", "y", "new"]), Asked(STORE, UPDATE, ["x"])])

    assert [scores[f"recall@{depth}"] for depth in (1, 3, 5)] == [0.25, 0.25, 0.5]
    assert (scores["recall@10 several"], scores["recall@10 update"]) == (1, 0)


def test_an_update_counts_only_if_the_newer_turn_is_found_and_comes_first():
    orders = [["x", "new", "old"], ["new"], ["old", "new"], ["x"]]

    assert [Asked(STORE, UPDATE, found).newer_first() for found in orders] == [True, True, False, False]


def test_a_percentile_is_a_value_that_was_measured():
    assert [percentile(range(100, 0, -1), share) for share in (0, 0.5, 0.95, 1)] == [1, 50, 95, 100]


def test_a_score_under_its_floor_is_named():
    assert under_floor(figures_of("thoughtkeep", "catalogue", FLOORS)) == []
    (missed,) = under_floor(figures_of("thoughtkeep", "catalogue", FLOORS | {"recall@10": 0.1}))
    assert missed.startswith("recall@10 is 0.1")


async def test_answers_come_from_the_retrieved_turns_and_an_unclear_verdict_is_wrong(llm):
    llm.script("950", "Yes.", "900", "no", "950", "It depends", "950", "")
    examiner = Examiner(httpx2.Client(base_url=llm.url), "scripted")

    scores = await asyncio.to_thread(examiner.score, [Asked(STORE, UPDATE, ["old"])] * 4)

    assert scores == {"answer_accuracy": 0.25, "answers_unjudged": 2}
    asked = llm.requests[0]["messages"][1]["content"]
    assert "Rent is 900" in asked
    assert "950" not in asked


async def test_the_fuzzer_is_kept_from_routes_that_take_an_address(user):
    document = await user.call("GET", "/api/schema")
    document["components"]["schemas"]["Hook"] = {"properties": {"to": {"properties": {"callback_url": {}}}}}
    document["paths"]["/api/new"] = {
        "post": {"requestBody": {"schema": {"$ref": "#/components/schemas/Hook"}}}
    }

    kept, left_out = within_reach(document)

    assert "POST /api/new" in left_out
    assert "/api/new" not in kept["paths"]
    assert "post" in kept["paths"]["/api/thoughts"]
