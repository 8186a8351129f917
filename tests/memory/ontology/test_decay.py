from datetime import UTC, datetime, timedelta

import pytest

from thoughtkeep.memory.ontology.decay import CURVES, retention, salience, salience_after_hit

START = datetime(2025, 1, 1, tzinfo=UTC)


def day(number):
    return START + timedelta(days=number)


@pytest.mark.parametrize(
    ("category", "days"), [("observation", 30), ("insight", 90), ("procedure", 365), ("heuristic", 730)]
)
def test_half_is_left_after_the_half_life(category, days):
    left = retention(CURVES[category], captured_at=START, confidence=0.6, now=day(days))
    assert left == pytest.approx(0.5, abs=0.001)


def test_certainty_doubles_the_half_life():
    left = retention(CURVES["observation"], captured_at=START, confidence=1.0, now=day(60))
    assert left == pytest.approx(0.5, abs=0.001)


@pytest.mark.parametrize("category", ["decision", "reference", "goal", "reflection", "idea"])
def test_some_categories_never_go_stale(category):
    assert retention(CURVES.get(category), captured_at=START, confidence=0.1, now=day(9000)) == 1


def test_a_thought_dated_in_the_future_has_not_faded():
    assert retention(CURVES["observation"], captured_at=day(5), confidence=0.5, now=START) == 1


@pytest.mark.parametrize(("days", "expected"), [(0, 2), (7, 2), (8, 1.94), (17, 2 * 0.97**10), (900, 0.1)])
def test_salience_falls_after_a_week_unused(days, expected):
    now = salience(2.0, captured_at=day(-50), last_used_at=START, now=day(days))
    assert now == pytest.approx(expected)


@pytest.mark.parametrize(("days", "expected"), [(0, 1), (10, 2.5), (100, 5)])
def test_an_open_task_grows_more_pressing(days, expected):
    now = salience(None, captured_at=START, last_used_at=None, now=day(days), open_task=True)
    assert now == pytest.approx(expected)


def test_a_hit_builds_on_the_faded_value():
    stored = salience_after_hit(None, captured_at=START, last_used_at=None, now=day(8))
    assert stored == pytest.approx(1.02)
