import asyncio
from uuid import UUID, uuid4

import pytest

from tests.memory.capture.test_write import AWS_KEY
from tests.users import until


async def edit(user, thought, **change):
    return await user.call("PATCH", f"/api/thoughts/{thought['id']}", change)


async def found(user, query):
    return [result["id"] for result in await user.recall(query)]


async def listed(user, **params):
    return [item["id"] for item in (await user.call("GET", "/api/thoughts", **params))["items"]]


async def test_edits_are_versions_and_the_first_words_stay(user):
    thought = await user.capture("Call the plumer")
    await edit(user, thought, text="Call the plumber")
    edited = await edit(user, thought, text="Call the plumber at nine")
    history = await user.call("GET", f"/api/thoughts/{thought['id']}/history")
    assert (edited["raw_text"], edited["version"]) == ("Call the plumer", 3)
    assert [each["text"] for each in history["versions"]] == [
        "Call the plumer",
        "Call the plumber",
        edited["text"],
    ]


async def test_edits_at_once_each_get_a_version(user):
    thought = await user.capture("zero")
    await asyncio.gather(*(edit(user, thought, text=f"edit {n}") for n in range(5)))
    history = await user.call("GET", f"/api/thoughts/{thought['id']}/history")
    assert sorted(each["text"] for each in history["versions"]) == [*(f"edit {n}" for n in range(5)), "zero"]


async def test_labels_change_without_a_version_and_the_rest_stays(user):
    thought = await user.capture("Water the plants", tags=["home"], thread="t", forget_after="2999-01-01")
    edited = await edit(user, thought, tags=["zebra"], status="completed", forget_after=None)
    assert (edited["version"], edited["status"], edited["thread"], edited["forget_after"]) == (
        1,
        "completed",
        "t",
        None,
    )
    assert (await listed(user, tag="ZEBRA"), await listed(user, tag="home")) == ([thought["id"]], [])


async def test_a_refused_edit_changes_nothing(user):
    thought = await user.capture("Stays as it is")
    await edit(user, thought, text="Second version")
    for change, status in [
        ({"text": f"now {AWS_KEY}"}, 422),
        ({"text": "fine", "tags": [AWS_KEY]}, 422),
        ({"text": ""}, 422),
        ({"text": "stale", "version": 1}, 409),
        ({"raw_text": "rewritten"}, 422),
    ]:
        assert (await user.client.patch(f"/api/thoughts/{thought['id']}", json=change)).status_code == status
    assert (await user.call("GET", f"/api/thoughts/{thought['id']}"))["text"] == "Second version"


async def test_trash_hides_a_thought_until_it_is_restored(user):
    thought = await user.capture("The spare key is under the gnome")
    reply = await user.client.delete(f"/api/thoughts/{thought['id']}", params={"reason": "moved"})
    assert reply.status_code == 204
    assert (await found(user, "gnome"), await listed(user), (await user.status())["thoughts"]) == ([], [], 0)
    assert [
        item["trash_reason"] for item in (await user.call("GET", "/api/thoughts", view="trash"))["items"]
    ] == ["moved"]
    await user.settled()
    restored = await user.call("POST", f"/api/thoughts/{thought['id']}/restore")
    assert (restored["trashed_at"], restored["trash_reason"]) == (None, None)
    await user.settled()
    assert await found(user, "gnome") == [thought["id"]]
    assert (await user.status())["pending"] == 0


async def test_a_purged_thought_cannot_be_read_or_restored(user):
    thought = await user.capture("Gone for good")
    await user.call("DELETE", f"/api/thoughts/{thought['id']}", purge=True)
    assert (await user.client.get(f"/api/thoughts/{thought['id']}")).status_code == 404
    assert (await user.client.post(f"/api/thoughts/{thought['id']}/restore")).status_code == 404


async def test_purging_the_middle_of_a_chain_revives_nothing(user):
    first = await user.capture("Code 1")
    second = await user.capture("Code 2", supersedes=first["id"])
    third = await user.capture("Code 3", supersedes=second["id"])
    await user.call("DELETE", f"/api/thoughts/{second['id']}", purge=True)
    assert await listed(user) == [third["id"]]


async def test_a_key_for_one_space_cannot_revive_a_thought_in_another_by_a_purge(user):
    first = await user.capture("Code 1")
    second = await user.capture("Code 2", space="work", supersedes=first["id"])
    third = await user.capture("Code 3", space="work", supersedes=second["id"])
    fourth = await user.capture("Code 4", space="work", supersedes=third["id"])
    limited = await user.with_key(scopes=["read:all", "write:all"], spaces=["work"])
    await limited.call("DELETE", f"/api/thoughts/{third['id']}", purge=True)
    await user.call("DELETE", f"/api/thoughts/{second['id']}", purge=True)
    refused = await limited.client.delete(f"/api/thoughts/{fourth['id']}?purge=true")
    assert (refused.status_code, refused.json()["code"]) == (403, "space_not_allowed")
    assert await listed(user) == [fourth["id"]]


@pytest.mark.parametrize("purge_newer", [True, False])
async def test_a_purge_does_not_deadlock_with_a_job_that_locks_its_chain_in_order(
    user, admin_db, purge_newer
):
    while True:  # Ids are random, and the one that stays has to come first.
        older = await user.capture(f"Code {uuid4()}")
        newer = await user.capture(f"Code {uuid4()}", supersedes=older["id"])
        stays, purged = (older["id"], newer["id"]) if purge_newer else (newer["id"], older["id"])
        if stays < purged:
            break
    await user.settled()
    lock = "SELECT FROM thought WHERE id = :id FOR NO KEY UPDATE"
    async with user.tenant.transaction() as job:
        await job.run(lock, id=UUID(stays))
        pid = await job.value("SELECT pg_backend_pid()")
        purge = asyncio.create_task(user.call("DELETE", f"/api/thoughts/{purged}", purge=True))
        waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted AND $1 = ANY(pg_blocking_pids(pid))"
        await until(lambda: admin_db.fetchval(waiting, pid))
        await job.run(lock, id=UUID(purged))
    await purge
    assert {stays, purged} & set(await listed(user)) == {stays}


async def test_past_its_time_a_thought_is_not_recalled_but_is_still_there(user):
    thought = await user.capture("Parked on level three", forget_after="2020-01-01")
    assert (await found(user, "parked"), await listed(user, view="expired")) == ([], [thought["id"]])


@pytest.mark.parametrize("method", ["GET", "PATCH", "DELETE"])
async def test_an_unknown_id_is_not_found(user, method):
    for unknown in (uuid4(), "not-an-id"):
        reply = await user.client.request(
            method, f"/api/thoughts/{unknown}", json={} if method == "PATCH" else None
        )
        assert (reply.status_code, reply.headers["content-type"]) == (404, "application/problem+json")


async def test_edits_that_cross_are_both_kept_unless_they_collide(user):
    thought = await user.capture("Fix the gate", tags=["home", "old"])
    path, read = f"/api/thoughts/{thought['id']}", {"version": 1, "base": {"tags": ["home", "old"]}}
    await edit(user, thought, tags=["home", "old", "diy"], **read)
    await edit(user, thought, title="Gate", **read)
    await edit(user, thought, text="Fix the gate today", tags=["home", "old"], **read)
    await edit(user, thought, text="Fix the gate today", **read)  # A retry.
    await edit(user, thought, importance=0.9, base={"importance": 0.5})
    await edit(user, thought, category="goal")
    both = await edit(user, thought, tags=["Home", "urgent"], **read)
    assert (both["text"], both["title"], both["version"]) == ("Fix the gate today", "Gate", 3)
    assert both["tags"] == ["Home", "diy", "urgent"]
    for change in (
        {"text": "Paint the gate", "tags": [], **read},
        {"text": "Paint the gate", "base": {"text": "Fix the gate"}},
        {"text": "Paint the gate", "version": 9, "base": {}},
        {"title": "Fence", **read},
        {"importance": 0.1, "base": {"importance": 0.5}},
        {"category": "idea", "base": {"category": None}},
        {"tags": [], "version": 1},
    ):
        assert (await user.client.patch(path, json=change)).json()["code"] == "stale_version", change
    for stale in ({"version": 1}, {"purge": True, "if_trashed": True}):
        assert (await user.client.delete(path, params=stale)).status_code == 409
    after = await user.call("GET", path)
    assert after | {"enrichment": ""} == both | {"enrichment": ""}


async def test_a_category_that_enrichment_chose_meanwhile_is_no_conflict(user):
    thought = await user.capture("Call the plumber")
    await user.settled()
    assert (await edit(user, thought, category="idea", base={"category": None}))["category"] == "idea"


async def test_renames_of_an_entity_that_cross_are_refused_and_its_aliases_merged(user):
    path = f"/api/entities/{(await user.call('POST', '/api/projects', {'label': 'Shed'}))['id']}"
    base = {"label": "Shed", "aliases": []}
    await user.call("PATCH", path, {"label": "Workshop", "aliases": ["Hut"], "base": base})
    both = await user.call("PATCH", path, {"label": "Shed", "aliases": ["Cabin"], "base": base})
    assert (both["label"], both["aliases"]) == ("Workshop", ["Cabin", "Hut"])
    assert (await user.client.patch(path, json={"label": "Barn", "base": base})).status_code == 409
