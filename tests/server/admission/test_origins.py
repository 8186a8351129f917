import httpx2
import pytest

from thoughtkeep.server.app import create_app

PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}


async def statuses(user, **headers):
    headers["Accept"] = "application/json, text/event-stream"
    replies = [
        await user.client.post("/api/mcp", json=PING, headers=headers),
        await user.client.post("/api/recall", json={"query": "x"}, headers=headers),
    ]
    return {reply.status_code for reply in replies}


@pytest.mark.parametrize("host", ["localhost:8421", "192.168.1.20:8421", "[::1]:8421", "nas", "nas.local"])
async def test_local_names_are_answered(user, host):
    assert await statuses(user, Host=host, Origin=f"http://{host}") == {200}


async def test_an_uptime_monitor_may_ask_for_health_with_head(server):
    async with httpx2.AsyncClient(trust_env=False) as monitor:
        assert (await monitor.head(f"{server.url}/api/health")).status_code == 200


async def test_a_public_name_is_answered_only_once_it_is_configured(user, settings, monkeypatch):
    headers = {"Host": "memory.example.org", "Origin": "https://memory.example.org"}
    assert await statuses(user, **headers) == {421}
    monkeypatch.setattr(settings, "public_url", "https://memory.example.org")
    assert await statuses(user, **headers) == {200}


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
async def test_other_sites_are_refused(user, headers):
    assert await statuses(user, **headers) == {403}


async def test_a_listed_origin_is_let_in_and_its_preflight_answered(user, runtime, settings, monkeypatch):
    origin = "https://app.example"
    monkeypatch.setattr(settings, "allowed_origins", [origin])
    assert await statuses(user, Origin=origin) == {200}
    asked = {
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "authorization,mcp-method",
    }
    async with httpx2.AsyncClient(
        transport=httpx2.ASGITransport(create_app(runtime)), base_url=user.url
    ) as client:
        allowed = await client.options("/api/mcp", headers={"Origin": origin, **asked})
        other = await client.options("/api/mcp", headers={"Origin": "https://other.example", **asked})
    assert allowed.headers["access-control-allow-origin"] == origin
    assert "mcp-method" in allowed.headers["access-control-allow-headers"].lower()
    assert "access-control-allow-origin" not in other.headers
