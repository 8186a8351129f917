from ipaddress import ip_address

import httpx2
import pytest

from tests.accounts.oauth.app import REDIRECT, query_of
from thoughtkeep.accounts.oauth import clients
from thoughtkeep.core import outbound
from thoughtkeep.server.app import web_server

DOCUMENT_URL = "https://app.example/client.json"


@pytest.mark.parametrize("path", ["/api/mcp", "/mcp?repo=github.com/ana/shop"])
async def test_a_401_leads_to_metadata_that_names_the_url_as_typed(app, path):
    challenge = (await app.http.post(path)).headers["www-authenticate"]
    resource = (await app.http.get(challenge.split('"')[1])).json()
    assert (resource["resource"], resource["authorization_servers"]) == (app.url + path, [app.url])


async def test_forwarded_headers_from_a_stranger_change_nothing(app):
    forwarded = {"X-Forwarded-Proto": "https", "X-Forwarded-Host": "other.example"}
    metadata = (await app.http.get("/.well-known/oauth-authorization-server", headers=forwarded)).json()
    assert (metadata["issuer"], metadata["code_challenge_methods_supported"]) == (app.url, ["S256"])


async def test_forwarded_headers_count_from_a_trusted_proxy(runtime, server, settings, monkeypatch):
    monkeypatch.setattr(settings, "trusted_proxies", ["10.0.0.0/8"])
    config = web_server(runtime, server.app).config
    config.load()

    async def issuer(peer):
        transport = httpx2.ASGITransport(config.loaded_app, client=(peer, 1))
        async with httpx2.AsyncClient(transport=transport, headers={"X-Forwarded-Proto": "https"}) as http:
            return (await http.get("http://nas/.well-known/oauth-authorization-server")).json()["issuer"]

    assert (await issuer("10.1.2.3"), await issuer("192.168.1.9")) == ("https://nas", "http://nas")


async def test_plain_http_beyond_loopback_says_what_is_needed(app, settings, monkeypatch):
    monkeypatch.setattr(settings, "public_url", "http://nas.local:8421")
    assert "needs HTTPS" in (await app.ask()).text


@pytest.mark.parametrize(
    ("registered", "asked", "allowed"),
    [
        (REDIRECT, REDIRECT + "/", False),
        (REDIRECT, REDIRECT + "?x=1", False),
        (REDIRECT, "https://app.example:8443/callback", False),
        ("http://localhost/callback", "http://localhost:53682/callback", True),
        ("http://127.0.0.1:1/", "http://127.0.0.1:33418/", True),
        ("http://localhost/callback", "http://localhost:53682/other", False),
        ("http://localhost/callback", "http://localhost:1@other.example/callback", False),
        (
            "cursor://anysphere.cursor-mcp/oauth/callback",
            "cursor://anysphere.cursor-mcp/oauth/callback",
            True,
        ),
    ],
)
async def test_redirects_match_exactly_except_for_a_loopback_port(app, registered, asked, allowed):
    await app.register(redirect_uris=[registered])
    reply = await app.ask(redirect_uri=asked)
    assert (reply.status_code, "location" in reply.headers) == (200 if allowed else 400, False)


@pytest.mark.parametrize(
    "uri",
    [
        "http://app.example/cb",
        "javascript:alert(1)",
        "/cb",
        "https://a.example/#x",
        "https://[",
        "https://a\0",
    ],
)
async def test_an_unsafe_redirect_cannot_be_registered(app, uri):
    reply = await app.register(redirect_uris=[uri])
    assert (reply.status_code, reply.json()["error"]) == (400, "invalid_redirect_uri")


async def test_a_clients_name_is_shown_as_text_beside_its_host(app):
    await app.register(client_name="<img src=x>\u202e\0")
    shown = (await app.ask()).text
    assert "“&lt;img src=x&gt;”" in shown
    assert "<strong>app.example</strong>" in shown


async def test_a_client_with_a_secret_must_show_it(app):
    secret = (await app.register(token_endpoint_auth_method=None)).json()["client_secret"]
    code = query_of(await app.consent())["code"]
    for refused in (await app.exchange(code), await app.exchange(code, client_secret="wrong")):
        assert refused.json()["error"] == "invalid_client"
    assert (await app.exchange(code, auth=(app.client_id, secret))).status_code == 200


async def test_registration_is_limited(app):
    statuses = [(await app.register()).status_code for _ in range(clients.REGISTRATIONS.most)]
    assert statuses == [201] * (clients.REGISTRATIONS.most - 1) + [429]


async def test_only_unused_clients_are_pruned(app, admin_db):
    used = app.client_id
    await app.connect()
    unused = (await app.register()).json()["client_id"]
    await admin_db.execute("UPDATE oauth_client SET kept_until = kept_until - interval '8 days'")
    await admin_db.execute(
        await admin_db.fetchval("SELECT command FROM cron.job WHERE jobname LIKE '%tidy-oauth'")
    )
    left = await admin_db.fetch("SELECT id FROM oauth_client WHERE id = ANY($1)", [used, unused])
    assert [row["id"] for row in left] == [used]


@pytest.fixture
def publish(app, monkeypatch):
    """Puts a document at the client's URL. Name lookup and the network are both mocks."""
    fetched = []

    def install(address="93.184.216.34", status=200, **changes):
        document = {
            "client_id": DOCUMENT_URL,
            "client_name": "Published",
            "redirect_uris": [REDIRECT],
            **changes,
        }

        async def resolve(host):
            return [ip_address(address)]

        async def body():
            yield httpx2.Response(200, json=document).content

        def answer(request):
            fetched.append(request)
            return httpx2.Response(status, content=body(), headers={"Location": DOCUMENT_URL})

        monkeypatch.setattr(outbound, "resolve", resolve)
        monkeypatch.setattr(httpx2, "AsyncHTTPTransport", lambda **_: httpx2.MockTransport(answer))
        app.client_id = DOCUMENT_URL
        return fetched

    return install


async def test_a_client_described_by_its_url_connects_without_registering(app, publish):
    publish(token_endpoint_auth_method="private_key_jwt")
    assert "Published" in (await app.ask()).text
    assert (await app.use(await app.connect())).status_code == 200


@pytest.mark.parametrize(
    "change",
    [
        {"client_id": "https://other.example/c.json"},
        {"status": 302},
        {"logo": "x" * 20_000},
        {"redirect_uris": []},
    ],
    ids=["another app's", "redirect", "too large", "no redirects"],
)
async def test_a_bad_document_is_refused(app, publish, change):
    fetched = publish(**change)
    assert (await app.ask()).status_code in (422, 503)
    assert len(fetched) == 1


async def test_no_document_is_fetched_from_a_private_address_or_for_a_stranger(app, publish):
    fetched = publish(address="10.0.0.5")
    assert (await app.ask()).json()["code"] == "url_refused"
    publish()
    app.browser.cookies.clear()
    assert (await app.ask()).headers["location"].startswith("/login")
    assert fetched == []
