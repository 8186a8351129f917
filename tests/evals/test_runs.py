import asyncio

import pytest

from evals.figures import Figure
from evals.report import report
from evals.runs import Archive, Run, comparison, open_archive
from evals.user import Refused

RUN = {"benchmark": "smoke", "figures": [{"system": "a", "case": "b", "metric": "c", "value": 1}]}


async def test_two_kept_runs_are_compared_and_plotted(new_user):
    admin = await new_user(is_admin=True)

    def keep_and_find():
        with open_archive(admin.url, admin.api_key) as archive:
            first = archive.keep("full", None, {"commit": "abc"}, [Figure("tk", "notes", "recall@10", 0.5)])
            figures = [Figure("tk", "notes", "recall@10", 0.75), Figure("peer", "notes", "p50", 46)]
            archive.keep("full", "<b>tuned", {}, figures)
            with pytest.raises(Refused, match="No run is called"):
                archive.find("other")
            return archive.find(first.id[:8]), archive.find("<b>tuned")

    before, after = await asyncio.to_thread(keep_and_find)

    assert list(comparison(before, after)) == [
        ["tk", "notes", "recall@10", "0.500", "0.750", "+0.250"],
        ["peer", "notes", "p50", "", "46", ""],
    ]
    page = report([before, after])
    assert 'width="50.0%"' in page
    assert 'width="75.0%"' in page
    assert "&lt;b&gt;tuned" in page
    assert "<b>tuned" not in page


async def test_runs_are_listed_newest_first_and_each_once(new_user):
    admin = await new_user(is_admin=True)
    kept = [await admin.call("POST", "/api/admin/evals", RUN) for _ in range(3)]

    first = await admin.call("GET", "/api/admin/evals", limit=2)
    second = await admin.call("GET", "/api/admin/evals", limit=2, cursor=first["next_cursor"])

    assert first["items"] + second["items"] == kept[::-1]
    assert second["next_cursor"] is None


async def test_only_the_admin_who_sent_a_run_can_read_it(new_user, user):
    admin, other_admin = await new_user(is_admin=True), await new_user(is_admin=True)
    run = await admin.call("POST", "/api/admin/evals", RUN)
    path = f"/api/admin/evals/{run['id']}"

    assert await admin.call("GET", path) == run
    assert (await other_admin.client.get(path)).status_code == 404
    assert (await user.client.post("/api/admin/evals", json=RUN)).status_code == 403


def run_called(label, id, value=1.0):
    return Run(id, "2024-01-01T00:00", "smoke", label, {}, [Figure("tk", "notes", "recall@10", value)])


def test_a_label_wins_over_a_newer_id_that_starts_like_it(monkeypatch):
    runs = [run_called("b", "a1234567"), run_called("a", "f1234567")]
    monkeypatch.setattr(Archive, "runs", lambda _: runs)
    assert [Archive(None).find(name).label for name in ("a", "a1", "")] == ["a", "b", "b"]
    runs.clear()
    with pytest.raises(Refused, match="no run yet"):
        Archive(None).find("")


def test_two_runs_with_one_label_each_get_a_bar():
    page = report([run_called("nightly", "a1234567", 0.5), run_called("nightly", "f1234567", 0.75)])
    assert 'width="50.0%"' in page
    assert 'width="75.0%"' in page


async def test_an_archive_on_a_server_asks_for_a_key(user):
    with pytest.raises(Refused, match="--archive-key"), open_archive(user.url, None):
        pass
