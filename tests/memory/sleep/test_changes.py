"""A night works from what has changed since the last, and misses nothing by it."""

import json
from datetime import timedelta
from uuid import UUID

import pytest

from tests.memory.sleep.nights import (
    FLAKY,
    NOW,
    TOPICS,
    changes,
    days_ago,
    everything,
    observe,
    remember,
    sleep,
)
from tests.memory.sleep.test_communities import communities, leaf_about
from tests.memory.sleep.test_deep_sleep import CACHE, REWORDED
from thoughtkeep.core.sealing.keys import TenantKeys
from thoughtkeep.memory.sleep import cluster


@pytest.fixture
async def amended(user, monkeypatch):
    """The thoughts of a space that has been grouped, and that counts as too large to be grouped again."""
    ids = await remember(user, TOPICS)
    await sleep(user)
    monkeypatch.setattr(cluster, "SMALL_SPACE", 0)
    monkeypatch.setattr(cluster, "REGROUP_SHARE", 100)
    return ids


async def sizes(user):
    """The number of thoughts at each level, as it is shown and as it is."""
    shown = [sum(each["thoughts"] for each in await communities(user, level=level)) for level in range(3)]
    async with user.tenant.transaction() as db:
        assert await db.value("SELECT amendments FROM community WHERE level = 0")
        return {*shown, await db.value("SELECT count(*) FROM community_thought")}


async def test_a_night_opens_only_what_has_changed(user, monkeypatch):
    await remember(user, TOPICS)
    await observe(user, [CACHE, *FLAKY])
    await sleep(user)
    opened, unseal = set(), TenantKeys.unseal_bytes

    def noting(keys, sealed, column, row):
        if keys is user.tenant.keys and column in ("thought.text", "entity.label"):
            opened.add(str(row))
        return unseal(keys, sealed, column, row)

    monkeypatch.setattr(TenantKeys, "unseal_bytes", noting)
    await sleep(user)
    assert opened == set()

    (new,) = await observe(user, ["the nightly build is slow"])
    opened.clear()
    await sleep(user)
    assert opened == {new}


async def test_a_duplicate_of_what_an_earlier_night_saw_is_found(user):
    await observe(user, [CACHE])
    await remember(user, ["We flew to Oslo."])
    (place,) = (await user.call("GET", "/api/entities"))["items"]
    await user.call("PATCH", f"/api/entities/{place['id']}", {"label": "Lis Bon"})
    await sleep(user)
    await observe(user, [REWORDED])
    await remember(user, TOPICS[:1])
    done = changes(await sleep(user))
    assert (done["fold.folded"], done["merge_entities.merged"]) == (1, 1)


async def test_what_only_the_clock_changes_is_noticed_once(user):
    await remember(user, TOPICS[:2], category="reference", captured_at=days_ago(1))
    await remember(user, ["Zorblat Quenby is in Lisbon."], category="reference", forget_after=days_ago(-3))
    for confidence in (0.5, 0.85):
        await remember(user, [f"I feel {confidence} tired"], category="feeling", confidence=confidence)
    await sleep(user, NOW)
    names = ("expire.past_forget_after", "fade.fell_idle", "fade.passed_half_life")
    nights = [changes(await sleep(user, NOW + timedelta(days=days))) for days in (4, 8, 22, 31, 33, 99)]
    counts = [tuple(each.get(name, 0) for name in names) for each in nights]
    assert counts == [(1, 0, 0), (0, 5, 0), (0, 0, 1), (0, 0, 0), (0, 0, 1), (0, 0, 0)]


async def test_a_run_for_one_space_leaves_the_changes_of_the_others_to_the_night(user):
    await observe(user, [CACHE, REWORDED])
    await remember(user, TOPICS[:3], space="home")
    await user.call("POST", "/api/sleep/runs", {"space": "home", "wait": True})
    assert changes(await sleep(user))["fold.folded"] == 1


async def test_new_thoughts_and_topics_are_fitted_in(user, amended):
    acme = await leaf_about(user, "Acme")
    fado, *_ = await remember(
        user,
        [
            "Lena Vogel takes us to hear fado in Lisbon.",
            "Omar Haddad has moved to Kyoto.",
            "Omar Haddad sent tea from Kyoto.",
        ],
    )
    await sleep(user)
    assert await leaf_about(user, "Acme") == acme
    lisbon = await user.call("GET", f"/api/communities/{(await leaf_about(user, 'Lisbon'))['id']}")
    assert {each["id"] for each in lisbon["bundle"]} == {*amended[:3], fado}
    assert "Lena Vogel" in {each["label"] for each in lisbon["entities"]}
    assert (await leaf_about(user, "Kyoto"))["thoughts"] == 2
    assert await sizes(user) == {9}

    once = await everything(user)
    assert changes(await sleep(user)) == {}
    assert await everything(user) == once


async def test_what_is_taken_back_leaves_an_amended_community(user, amended):
    names = ["Zorblat Quenby", "Ximena Wolde", "Yusuf Brandt", "Vera Quist"]
    trashed, purged, edited, _ = await remember(
        user, [f"{name} met Priya Raman in Lisbon." for name in names]
    )
    await sleep(user)
    assert await sizes(user) == {10}
    await user.call("DELETE", f"/api/thoughts/{trashed}")
    await user.call("DELETE", f"/api/thoughts/{purged}", purge=True)
    await user.call("PATCH", f"/api/thoughts/{edited}", {"text": "Stripe wrote to Acme."})
    (priya,) = [
        each for each in (await user.call("GET", "/api/entities"))["items"] if "Priya" in each["label"]
    ]
    await user.call("PATCH", f"/api/entities/{priya['id']}", {"label": "Priya R"})
    await user.settled()
    await sleep(user)
    assert await sizes(user) == {8}
    assert not [name for name in names[:3] if name in json.dumps(await communities(user))]
    assert "Priya R" in (await leaf_about(user, "Lisbon"))["label"].split(", ")

    for each in (*amended[3:], edited):
        await user.call("DELETE", f"/api/thoughts/{each}", purge=True)
    await user.settled()
    await sleep(user)
    assert [each["level"] for each in await communities(user)] == [0, 1, 2]
    assert await sizes(user) == {4}


async def test_amendments_that_add_up_have_the_space_grouped_anew(user, amended, monkeypatch):
    monkeypatch.setattr(cluster, "REGROUP_SHARE", 0.2)
    for text, amendments in (("Lisbon is hilly.", 1), ("Acme is hiring.", 0)):
        await remember(user, [text])
        await sleep(user)
        async with user.tenant.transaction() as db:
            assert await db.value("SELECT amendments FROM community WHERE level = 0") == amendments


async def test_a_thought_whose_neighbour_is_purged_is_linked_again(user):
    (first,) = await remember(user, TOPICS[:1])
    (second,) = await remember(user, TOPICS[1:2])
    (third,) = await remember(user, ["Priya Raman booked a hotel in Lisbon."])
    await sleep(user)
    async with user.tenant.transaction() as db:
        await db.run("DELETE FROM thought_link WHERE neighbour_id = :id", id=UUID(first))
    await user.call("DELETE", f"/api/thoughts/{second}", purge=True)
    await sleep(user)
    async with user.tenant.transaction() as db:
        assert await db.column(
            "SELECT neighbour_id::text FROM thought_link WHERE thought_id = :id", id=third
        ) == [first]
