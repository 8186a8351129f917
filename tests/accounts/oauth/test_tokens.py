import asyncio

import pytest

from tests.accounts.oauth.app import query_of
from thoughtkeep.accounts.oauth.grants import REFRESH_GRACE


def error_of(reply):
    assert reply.status_code in (400, 401), reply.text
    return reply.json()["error"]


async def test_consent_returns_by_303_with_state_and_issuer_and_the_token_writes_as_the_app(app, user):
    answer = query_of(await app.consent())
    assert (answer["state"], answer["iss"]) == ("xyz", app.url)
    tokens = (await app.exchange(answer["code"])).json()
    await app.call(tokens, "capture_thought", raw="Written through OAuth")
    assert [each["written_by"] for each in (await user.call("GET", "/api/thoughts"))["items"]] == ["Demo"]


async def test_denying_gives_no_code(app):
    answer = query_of(await app.consent({"decision": "deny"}))
    assert (answer["error"], answer["iss"], "code" in answer) == ("access_denied", app.url, False)


async def test_consent_needs_the_pages_own_form(app):
    assert (await app.consent({"form_token": "guessed"})).status_code == 403


async def test_a_replayed_code_is_refused_and_ends_what_it_gave(app):
    code = query_of(await app.consent())["code"]
    tokens = (await app.exchange(code)).json()
    assert error_of(await app.exchange(code)) == "invalid_grant"
    assert (await app.use(tokens)).status_code == 401


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"code_verifier": "w" * 50}, "invalid_grant"),
        ({"code_verifier": ""}, "invalid_request"),
        ({"redirect_uri": "https://app.example/other"}, "invalid_grant"),
        ({"resource": "https://elsewhere.example/api/mcp"}, "invalid_target"),
        ({"client_id": "unknown\0"}, "invalid_client"),
        ({"grant_type": "password"}, "unsupported_grant_type"),
    ],
)
async def test_a_code_is_exchanged_only_on_its_own_terms(app, change, error):
    assert error_of(await app.exchange(query_of(await app.consent())["code"], **change)) == error


async def test_a_code_or_refresh_token_is_of_no_use_to_another_client(app):
    tokens, code = await app.connect(), query_of(await app.consent())["code"]
    await app.register()
    assert error_of(await app.exchange(code)) == error_of(await app.refresh(tokens)) == "invalid_grant"
    assert (await app.use(tokens)).status_code == 200


async def test_one_kind_of_secret_does_not_pass_for_another(app):
    tokens = await app.connect()
    assert error_of(await app.refresh({"refresh_token": tokens["access_token"]})) == "invalid_grant"
    assert error_of(await app.exchange(tokens["refresh_token"])) == "invalid_grant"
    assert (await app.use({"access_token": tokens["refresh_token"]})).status_code == 401


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"code_challenge_method": "plain"}, "invalid_request"),
        ({"code_challenge_method": ""}, "invalid_request"),
        ({"code_challenge": "", "code_challenge_method": ""}, "invalid_request"),
        ({"response_type": "token"}, "unsupported_response_type"),
        ({"resource": "https://elsewhere.example/api/mcp"}, "invalid_target"),
    ],
)
async def test_a_weak_or_misdirected_request_gets_no_consent_page(app, change, error):
    assert query_of(await app.ask(**change))["error"] == error


async def test_a_token_works_only_at_its_own_resource(app):
    memory, repository = await app.connect(), await app.connect(resource=f"{app.url}/mcp?repo=demo")
    paths = ["/api/mcp", "/mcp?repo=demo", "/api/recall"]
    assert [(await app.use(memory, path)).status_code for path in paths] == [200, 401, 401]
    assert [(await app.use(repository, path)).status_code for path in paths] == [401, 200, 401]
    assert (await app.use(repository, "/mcp?repo=demo&personal=true")).status_code == 403


async def test_read_access_refuses_a_write_also_after_a_refresh(app, user):
    tokens = (await app.refresh(await app.connect({"access": "read"}, scope="read:all write:all"))).json()
    assert tokens["scope"] == "read:all"
    assert (await app.call(tokens, "capture_thought", raw="Not allowed"))["isError"]
    assert (await user.status())["thoughts"] == 0


async def test_chosen_spaces_are_all_that_search_and_fetch_reach(app, user):
    private = await user.capture("The diary is about the Lisbon trip")
    shared = await user.capture("The Lisbon trip is booked for the sales team", space="work")
    await user.settled()
    tokens = await app.connect({"space": shared["space_id"]})
    (found,) = (await app.call(tokens, "search", query="Lisbon trip"))["structuredContent"]["results"]
    fetched = (await app.call(tokens, "fetch", id=found["id"]))["structuredContent"]
    assert (fetched["text"], fetched["title"]) == (shared["text"], shared["text"])
    assert found["url"].endswith(f"/thoughts/{shared['id']}")
    assert (await app.call(tokens, "fetch", id=private["id"]))["isError"]


async def test_with_nothing_ticked_nothing_is_allowed(app):
    refused = await app.consent({"everywhere": ""})
    assert refused.json()["code"] == "no_space"


async def test_a_new_repository_can_be_the_only_space_allowed(app):
    resource = f"{app.url}/mcp?repo=acme/shop"
    assert "acme/shop</label>" in (await app.ask(resource=resource)).text
    tokens = await app.connect({"repository": "true"}, resource=resource)
    assert not (await app.call(tokens, "eidet_context", "/mcp?repo=acme/shop"))["isError"]
    refused = await app.call(tokens, "eidet_context", "/mcp?repo=acme/other")
    assert refused["isError"]
    assert "limited to other spaces" in refused["content"][0]["text"]


async def outlast_the_grace(admin_db, user):
    await admin_db.execute(
        "UPDATE oauth_secret SET spent_at = spent_at - $2::interval WHERE user_id = $1",
        user.id,
        REFRESH_GRACE,
    )


async def test_refresh_tokens_rotate_and_a_replay_revokes_the_family(app, user, admin_db):
    first = await app.connect()
    second = (await app.refresh(first)).json()
    assert (await app.use(second)).status_code == 200
    await outlast_the_grace(admin_db, user)
    assert error_of(await app.refresh(first)) == error_of(await app.refresh(second)) == "invalid_grant"
    assert (await app.use(second)).status_code == 401


@pytest.mark.parametrize("kept", [0, 1])
async def test_after_two_refreshes_at_once_either_reply_goes_on_but_not_both(app, user, admin_db, kept):
    tokens = await app.connect()
    both = [reply.json() for reply in await asyncio.gather(app.refresh(tokens), app.refresh(tokens))]
    assert [(await app.use(each)).status_code for each in both] == [200, 200]
    await outlast_the_grace(admin_db, user)
    latest = (await app.refresh(both[kept])).json()
    assert (await app.use(latest)).status_code == 200
    await outlast_the_grace(admin_db, user)
    assert error_of(await app.refresh(both[1 - kept])) == "invalid_grant"
    assert (await app.use(latest)).status_code == 401


async def test_tokens_and_codes_expire(app, user, admin_db):
    tokens, code = await app.connect(), query_of(await app.consent())["code"]
    await admin_db.execute(
        "UPDATE credential SET expires_at = now() WHERE user_id = $1 AND kind = 'oauth'", user.id
    )
    assert 'error="invalid_token"' in (await app.use(tokens)).headers["www-authenticate"]
    await admin_db.execute("UPDATE oauth_grant SET expires_at = now() WHERE user_id = $1", user.id)
    assert error_of(await app.refresh(tokens)) == error_of(await app.exchange(code)) == "invalid_grant"


@pytest.mark.parametrize("by", ["access_token", "refresh_token", "user"])
async def test_revoking_ends_both_tokens(app, user, other_user, by):
    tokens = await app.connect()
    (listed,) = (await user.call("GET", "/api/apps"))["items"]
    assert (await other_user.client.delete(f"/api/apps/{listed['id']}")).status_code == 404
    if by == "user":
        await user.call("DELETE", f"/api/apps/{listed['id']}")
    else:
        assert (
            await app.http.post("/oauth/revoke", data={"token": tokens[by], "client_id": app.client_id})
        ).is_success
    assert ((await app.use(tokens)).status_code, error_of(await app.refresh(tokens))) == (
        401,
        "invalid_grant",
    )
