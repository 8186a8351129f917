from datetime import timedelta
from uuid import uuid4

import pytest

from tests.users import http_client
from thoughtkeep.accounts.accounts import NewAccount, create_account
from thoughtkeep.accounts.throttle import Limit, RequestRate, refund, spend
from thoughtkeep.core.errors import Conflict, TooMany


async def status(caller, method, path, body=None):
    return (await caller.client.request(method, path, json=body)).status_code


@pytest.mark.parametrize(
    ("scope", "expected"),
    [
        ("read:all", [200, 200, 403, 403, 403, 403]),
        ("write:observations", [403, 403, 201, 403, 403, 403]),
        ("write:all", [403, 403, 201, 201, 204, 403]),
        ("admin", [200, 200, 201, 201, 204, 200]),
    ],
)
async def test_a_scope_allows_only_its_own(user, scope, expected):
    thought, caller = await user.capture("Something"), await user.with_key(scopes=[scope])
    assert expected == [
        await status(caller, "GET", "/api/thoughts"),
        await status(caller, "POST", "/api/recall", {"query": "something"}),
        await status(caller, "POST", "/api/thoughts", {"text": "Seen"}),
        await status(caller, "POST", "/api/thoughts", {"text": "To do", "category": "task"}),
        await status(caller, "DELETE", f"/api/thoughts/{thought['id']}"),
        await status(caller, "GET", "/api/keys"),
    ]


async def test_an_observers_key_stores_only_observations_and_hides_nothing(user):
    old, observer = await user.capture("Mine"), await user.with_key(scopes=["write:observations"])
    thought = await observer.capture("I must call the bank tomorrow")
    await user.settled()
    assert (await user.call("GET", f"/api/thoughts/{thought['id']}"))["category"] == "observation"
    assert await status(observer, "POST", "/api/thoughts", {"text": "Over", "supersedes": old["id"]}) == 403


async def test_a_key_that_cannot_read_learns_no_text_by_writing(user):
    thought = await user.capture("Private words", client_id="known")
    await user.call("PATCH", f"/api/thoughts/{thought['id']}", {"text": "Private edit"})
    writer = await user.with_key(scopes=["write:all"])
    for method, path, body in [
        ("PATCH", f"/api/thoughts/{thought['id']}", {}),
        ("POST", f"/api/thoughts/{thought['id']}/restore", None),
    ]:
        assert await status(writer, method, path, body) == 403


async def test_admin_routes_need_an_admin_user_and_the_admin_scope(user, new_user):
    admin = await new_user(is_admin=True)
    callers = [user, await admin.with_key(), admin]
    assert [await status(caller, "GET", "/api/admin/users") for caller in callers] == [403, 403, 200]


async def test_a_revoked_or_expired_key_stops_at_once(user):
    revoked, expired = await user.with_key(name="old"), await user.with_key(expires_at="2999-01-01")
    assert await status(expired, "GET", "/api/thoughts") == 200
    assert (await user.client.post("/api/keys", json={"expires_at": "2020-01-01"})).status_code == 422
    async with user.tenant.transaction() as db:
        await db.run("UPDATE credential SET expires_at = now() WHERE expires_at IS NOT NULL")
    assert await status(revoked, "GET", "/api/thoughts") == 200
    (key,) = [key for key in (await user.call("GET", "/api/keys"))["items"] if key["name"] == "old"]
    assert key["last_used_at"] is not None
    await user.call("DELETE", f"/api/keys/{key['id']}")
    assert [await status(caller, "GET", "/api/thoughts") for caller in (revoked, expired)] == [401, 401]


async def test_a_key_is_no_session_cookie(user, server):
    async with http_client(server.url) as client:
        assert (
            await client.get("/api/thoughts", headers={"Cookie": f"tk_session={user.api_key}"})
        ).status_code == 401


async def test_a_key_limited_to_a_space_sees_and_writes_nothing_else(user):
    private = await user.capture("The diary mentions zebras")
    shared = await user.capture("Work mentions zebras", space="work")
    await user.settled()
    limited = await user.with_key(spaces=["Work"])
    assert [each["id"] for each in await limited.recall("zebras", all_spaces=True)] == [shared["id"]]
    assert [each["name"] for each in (await limited.call("GET", "/api/spaces"))["items"]] == ["work"]
    assert await status(limited, "GET", f"/api/thoughts/{private['id']}") == 404
    assert await status(limited, "POST", "/api/thoughts", {"text": "x", "space": "personal"}) == 403
    assert await status(limited, "POST", "/api/thoughts", {"text": "x", "supersedes": private["id"]}) == 404
    assert (await limited.capture("Goes to its only space"))["space"] == "work"
    refused = await limited.client.post("/api/thoughts", json={"text": "x", "space": "other"})
    assert "(work)" in refused.json()["detail"]


async def test_an_email_is_taken_in_any_case(user, runtime):
    with pytest.raises(Conflict):
        await create_account(runtime, NewAccount(email=user.tenant.email.upper()))


async def test_an_account_changes_its_zone_and_refuses_an_unknown_one(user):
    assert (await user.call("PATCH", "/api/account", {"timezone": "europe/berlin"}))[
        "timezone"
    ] == "Europe/Berlin"
    assert await status(user, "PATCH", "/api/account", {"timezone": "../../etc/passwd"}) == 422


async def test_past_the_rate_a_user_waits_and_others_do_not(user, other_user, settings, monkeypatch):
    monkeypatch.setattr(settings, "rate_limit", 3)
    replies = [await user.client.get("/api/account") for _ in range(5)]
    assert [reply.status_code for reply in replies] == [200, 200, 200, 429, 429]
    assert int(replies[-1].headers["retry-after"]) in range(1, 61)
    assert await status(other_user, "GET", "/api/account") == 200


async def test_the_rate_is_shared_by_every_process(runtime, settings, monkeypatch):
    monkeypatch.setattr(settings, "rate_limit", 400)
    processes, user_id = [RequestRate(runtime), RequestRate(runtime)], uuid4()
    for request in range(400):
        await processes[request % 2].count(user_id)
    for process in processes:
        with pytest.raises(TooMany):
            await process.count(user_id)


async def test_a_refunded_use_does_not_count(runtime):
    limit, who = Limit("tries", 1, timedelta(minutes=10)), str(uuid4())
    await spend(runtime, limit, who)
    await refund(runtime, limit, who)
    await spend(runtime, limit, who)
    with pytest.raises(TooMany, match="1 tries in 10 min"):
        await spend(runtime, limit, who)
