from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from tests.memory.sleep.nights import FLAKY, TOPICS, observe, remember, sleep
from thoughtkeep.features.explore import timeline
from thoughtkeep.features.explore.drawing import Subject, draw
from thoughtkeep.features.explore.layout import positions_of
from thoughtkeep.features.explore.timeline import Window, get_timeline
from thoughtkeep.features.usage import activity


@pytest.mark.parametrize("dimensions", [2, 3])
def test_the_projection_keeps_topics_together(dimensions):
    random = np.random.default_rng(1)
    topics = np.arange(160) % 8
    vectors = (random.normal(size=(8, 384))[topics] + random.normal(size=(160, 384))).astype(np.float32)
    points = positions_of(vectors, dimensions)
    nearest = np.linalg.norm(points[:, None] - points, axis=2).argsort(axis=1)[:, 1]
    assert (topics[nearest] == topics).all()
    assert (positions_of(vectors, dimensions) == points).all()


@pytest.mark.parametrize("count", [1, 2, 12])
def test_a_few_equal_vectors_still_get_points(count):
    points = positions_of(np.ones((count, 384), np.float32), 3)
    assert points.shape == (count, 3)
    assert np.abs(points).max() <= 1


async def test_the_map_gives_points_by_community_and_no_vectors(user, other_user):
    ids = await remember(user, TOPICS)
    await sleep(user)
    drawn = await user.call("GET", "/api/map", dimensions=3)
    points = {point["id"]: point for point in drawn["points"]}
    assert {len(point["position"]) for point in points.values()} == {3}
    assert len({points[each]["community_id"] for each in ids[:3]}) == 1
    assert [region["points"] for region in drawn["communities"]] == [3, 3]
    assert (await other_user.call("GET", "/api/map"))["points"] == []


async def test_the_graph_of_thoughts_shows_what_an_insight_came_from(user):
    ids = await observe(user, FLAKY[:3], tags=["flaky"])
    await sleep(user)
    links = (await draw(user.tenant, Subject(show="thoughts"))).links
    assert {str(link.target) for link in links if link.relation == "derived_from"} == set(ids)


async def test_the_timeline_pages_through_local_days_with_no_gap(new_user, monkeypatch):
    monkeypatch.setattr(timeline, "PAGE", 2)
    user = await new_user(timezone="Asia/Singapore")
    texts = ["The dentist was yesterday.", "Rain.", "Sun.", "Wind."]
    ids = await remember(user, texts, captured_at="2023-05-24T07:00")
    days, cursor = [], None
    while cursor or not days:
        page = await get_timeline(user.tenant, Window(cursor=cursor))
        days, cursor = days + page.days, page.next_cursor
    seen = sorted((day.date.day, str(thought.id)) for day in days for thought in day.thoughts)
    assert seen == sorted((24, each) for each in ids)
    assert [day.date.day for day in days for _ in day.events] == [23]


async def test_usage_counts_operations_by_local_hour(new_user, other_user):
    user = await new_user(timezone="Asia/Kolkata")
    began = datetime.now(UTC)
    for status in (201, 201, 422):
        activity.record_request(user.tenant, "POST", "/api/thoughts", status, 0.01)
    activity.record_request(user.tenant, "GET", "/api/status", 200, 0.01)
    usage = await user.call("GET", "/api/usage")
    used = [hour for hour in usage["hours"] if hour["calls"]]
    assert (sum(hour["calls"]["capture"] for hour in used), usage["failures"]) == (3, 1)
    assert used[0]["start"].endswith(":00:00+05:30")
    assert abs(datetime.fromisoformat(used[0]["start"]) - began) < timedelta(hours=1)
    assert {entry["operation"] for entry in usage["log"]} == {"POST /api/thoughts"}
    assert (await other_user.call("GET", "/api/usage"))["log"] == []
