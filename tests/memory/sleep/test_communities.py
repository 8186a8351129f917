import json

import pytest

from tests.memory.sleep.nights import TOPICS, changes, remember, sleep
from tests.scripted_llm import Status
from tests.users import until
from thoughtkeep.memory.sleep.writer import PATIENCE, Writer, quote


async def communities(user, **filters):
    return (await user.call("GET", "/api/communities", **filters))["items"]


async def leaf_about(user, name):
    (leaf,) = [each for each in await communities(user, level=2) if name in each["label"] + each["summary"]]
    return leaf


@pytest.fixture
async def thoughts(user):
    return await remember(user, TOPICS)


async def test_topics_become_leaves_under_domains_under_one_root(user, other_user, thoughts):
    await sleep(user)
    assert [each["level"] for each in await communities(user)] == [0, 1, 1, 2, 2]
    leaf = await user.call("GET", f"/api/communities/{(await leaf_about(user, 'Lisbon'))['id']}")
    assert [each["level"] for each in leaf["ancestors"]] == [0, 1]
    assert {each["id"] for each in leaf["bundle"]} == set(thoughts[:3])
    assert {each["label"] for each in leaf["entities"]} == {"Lisbon", "Priya Raman", "Alfama"}
    assert set(leaf["summary"].splitlines()) == set(TOPICS[:3])
    async with user.tenant.transaction() as db:
        assert await db.value("SELECT max(centrality) FROM entity_rank") == 1
    assert (await other_user.client.get(f"/api/communities/{leaf['id']}")).status_code == 404


async def test_no_summary_crosses_spaces(user):
    await remember(user, TOPICS[:3], space="home")
    await remember(user, ["Priya Raman opened an office in Lisbon for Acme."], space="work")
    await sleep(user)
    home = await communities(user, space="home")
    assert len(home) == 3
    assert "Acme" not in json.dumps(home)
    assert await communities(await user.with_key(name="home", spaces=["home"])) == home

    await user.call("POST", "/api/sleep/runs", {"space": "work", "wait": True})
    async with user.tenant.transaction() as db:
        assert await db.value("SELECT count(*) FROM community_thought") == 4


async def test_only_what_changed_is_refreshed_after_enrichment(user, thoughts, llm, settings, monkeypatch):
    await llm.serve(user, "summaries")
    llm.always(
        lambda request: {"label": "<think>so</think>A topic", "summary": request["messages"][1]["content"]}
    )
    await sleep(user)
    before, acme = await communities(user), await leaf_about(user, "Acme")
    assert {(each["label"], each["written_by"]) for each in before} == {("A topic", "llm")}
    llm.requests.clear()

    monkeypatch.setattr(settings, "community_refresh_seconds", 0)
    await remember(user, ["Priya Raman wants to hear fado in Lisbon."])
    assert "fado" in (await leaf_about(user, "Lisbon"))["summary"]
    assert await leaf_about(user, "Acme") == acme
    assert {each["id"] for each in await communities(user)} == {each["id"] for each in before}
    assert len(llm.requests) == 2  # The leaf, which speaks for its domain too, and the root.


async def test_a_failing_llm_leaves_quotations_and_is_asked_again(user, thoughts, llm):
    await llm.serve(user, "summaries")
    llm.always(Status(500))
    assert changes(await sleep(user))["summaries.llm_failures"] == PATIENCE
    assert {each["written_by"] for each in await communities(user)} == {"local"}
    assert (await user.status())["degraded"]

    llm.always({"label": "A topic", "summary": "In short."})
    await sleep(user)
    assert {each["written_by"] for each in await communities(user)} == {"llm"}


async def test_the_trash_hides_a_summary_and_a_purge_removes_it(user, thoughts):
    (secret,) = await remember(user, ["Zorblat Quenby met Priya Raman in Lisbon."])
    await sleep(user)
    assert "Zorblat" in json.dumps(await communities(user))

    await user.call("DELETE", f"/api/thoughts/{secret}")
    assert "Zorblat" not in json.dumps(await communities(user))
    await user.call("POST", f"/api/thoughts/{secret}/restore")
    assert "Zorblat" in json.dumps(await communities(user))

    async with user.tenant.transaction() as db:
        await db.run("DELETE FROM thought WHERE id = :id", id=secret)
        assert await db.value("SELECT count(*) FROM community_summary") == 2

    async def rebuilt():
        return len(await communities(user)) == 5

    await until(rebuilt)
    assert "Zorblat" not in json.dumps(await communities(user))


async def test_a_thought_purged_while_its_summary_is_written_stays_out(user, thoughts, admin_db, monkeypatch):
    (secret,) = await remember(user, ["Zorblat Quenby met Priya Raman in Lisbon."])

    async def purge_instead(*_):
        await admin_db.execute("DELETE FROM thought WHERE id = $1", secret)

    monkeypatch.setattr(Writer, "ask", purge_instead)
    assert (await sleep(user)).state == "done"
    assert "Zorblat" not in json.dumps(await communities(user))
    assert len(await communities(user)) == 5


async def test_communities_are_paged_on_request(user, thoughts):
    await sleep(user)
    whole = await user.call("GET", "/api/communities")
    first = await user.call("GET", "/api/communities", limit=3)
    rest = await user.call("GET", "/api/communities", limit=3, cursor=first["next_cursor"])
    assert first["items"] + rest["items"] == whole["items"]
    assert (len(first["items"]), rest["next_cursor"], whole["next_cursor"]) == (3, None, None)


def test_a_short_thought_is_quoted_whole_and_a_long_one_by_its_names():
    long = "We looked at kitchens all day. " * 5 + "Howdens want 8,400 incl. fitting."
    assert quote(["In Porto:\n- Lello", long], ["Lello", "Howdens"], 3) == [
        "In Porto: - Lello",
        "Howdens want 8,400 incl. fitting.",
    ]
