"""The official MCP client, given only a URL, behind Caddy with TLS on loopback, with consent in Chromium."""

import asyncio
import os
import ssl
import subprocess
import time
from urllib.parse import parse_qsl, urlsplit

import httpx2
import pytest
from mcp.client import Client
from mcp.client.auth import OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientMetadata
from playwright.async_api import expect

from tests.processes import free_port
from tests.users import until
from thoughtkeep.accounts.passwords import set_password

PASSWORD = "a long enough password"
CADDYFILE = """\
{{
    admin off
    skip_install_trust
    auto_https disable_redirects
    default_bind 127.0.0.1
}}
{url} {{
    tls internal
    reverse_proxy {upstream}
}}
"""


@pytest.fixture
async def proxy(server, settings, tmp_path, monkeypatch):
    """Gives the public URL, and a TLS context that trusts Caddy's own authority."""
    url = f"https://localhost:{free_port()}"
    monkeypatch.setattr(settings, "public_url", url)
    (tmp_path / "Caddyfile").write_text(CADDYFILE.format(url=url, upstream=server.url))
    folders = dict.fromkeys(["HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"], str(tmp_path))
    with subprocess.Popen(["caddy", "run"], cwd=tmp_path, env=os.environ | folders) as caddy:
        try:
            await until(
                lambda: caddy.poll() is not None or list(tmp_path.glob("caddy/certificates/**/*.crt"))
            )
            trust = ssl.create_default_context(cafile=tmp_path / "caddy/pki/authorities/local/root.crt")
            async with httpx2.AsyncClient(verify=trust, trust_env=False) as http:
                await until(lambda: _answers(http, url))
            yield url, trust
        finally:
            caddy.kill()


async def _answers(http, url):
    try:
        return (await http.get(f"{url}/api/health")).is_success
    except httpx2.TransportError:
        return False


@pytest.fixture
async def callback():
    """The app's loopback listener. Gives its URL, and the first request line that reaches it."""
    heard = asyncio.get_running_loop().create_future()

    async def answer(reader, writer):
        if (line := await reader.readline()) and not heard.done():
            heard.set_result(line.decode())
        writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\nConnection: close\r\n\r\nok")
        writer.close()

    async with await asyncio.start_server(answer, "127.0.0.1", 0) as listener:
        yield f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}/callback", heard


class Storage:
    tokens = client = None

    async def get_tokens(self):
        return self.tokens

    async def set_tokens(self, tokens):
        self.tokens = tokens

    async def get_client_info(self):
        return self.client

    async def set_client_info(self, client):
        self.client = client


async def test_from_a_url_to_a_tool_call_a_refresh_and_disconnecting(
    user, proxy, callback, new_page, check_accessibility, admin_db
):
    (url, trust), (redirect_uri, heard) = proxy, callback
    await admin_db.execute("DELETE FROM allowance")
    await set_password(user.tenant, PASSWORD)
    page = await new_page(base_url=url, ignore_https_errors=True)

    async def consent(address):
        await page.goto(address)
        await page.get_by_label("Email").fill(user.tenant.email)
        await page.get_by_label("Password").fill(PASSWORD)
        await page.get_by_role("button", name="Sign in").click()
        await expect(page.get_by_role("heading")).to_have_text("Let “Journey” use your memory?")
        await check_accessibility(page)
        await page.get_by_role("button", name="Allow").click()

    async def returned():
        method, target, _ = (await heard).split()
        assert method == "GET"
        return AuthorizationCodeResult(**dict(parse_qsl(urlsplit(target).query)))

    storage = Storage()
    metadata = OAuthClientMetadata(client_name="Journey", redirect_uris=[redirect_uri])
    auth = OAuthClientProvider(f"{url}/api/mcp", metadata, storage, consent, returned)
    async with (
        httpx2.AsyncClient(auth=auth, verify=trust, trust_env=False, timeout=120) as http,
        Client(streamable_http_client(f"{url}/api/mcp", http_client=http)) as client,
    ):
        captured = await client.call_tool("capture_thought", {"raw": "Connected with only a URL"})
        first = storage.tokens
        auth.context.token_expiry_time = time.time() - 1
        fetched = await client.call_tool("fetch", {"id": captured.structured_content["thoughtId"]})
    assert fetched.structured_content["url"].startswith(f"{url}/thoughts/")
    assert storage.tokens.refresh_token != first.refresh_token

    await page.goto("/settings/apps")
    await expect(page.get_by_role("listitem").filter(has_text="Journey")).to_contain_text("Last used")
    await check_accessibility(page)
    page.once("dialog", lambda dialog: dialog.accept())
    await page.get_by_role("button", name="Disconnect").click()
    await expect(page.get_by_text("No app is connected yet.")).to_be_visible()
