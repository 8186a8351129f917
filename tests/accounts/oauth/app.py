"""An OAuth client, and a signed-in user's browser, both played by hand."""

import re
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

import httpx2
from authlib.oauth2.rfc7636 import create_s256_code_challenge

REDIRECT = "https://app.example/callback"
VERIFIER = "v" * 50
LIST_TOOLS = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


def query_of(reply):
    assert reply.status_code == 303, reply.text
    return dict(parse_qsl(urlsplit(reply.headers["location"]).query))


@dataclass
class App:
    http: httpx2.AsyncClient
    browser: httpx2.AsyncClient
    url: str
    client_id: str = ""

    async def register(self, **metadata):
        asked = {"client_name": "Demo", "redirect_uris": [REDIRECT], "token_endpoint_auth_method": "none"}
        reply = await self.http.post("/oauth/register", json=asked | metadata)
        self.client_id = reply.json().get("client_id", "")
        return reply

    async def ask(self, **changes):
        params = {
            "response_type": "code",
            "client_id": self.client_id,
            "redirect_uri": REDIRECT,
            "state": "xyz",
            "code_challenge": create_s256_code_challenge(VERIFIER),
            "code_challenge_method": "S256",
            "resource": f"{self.url}/api/mcp",
        }
        return await self.browser.get("/oauth/authorize", params=params | changes)

    async def consent(self, answer=None, **changes):
        shown = await self.ask(**changes)
        token = re.search(r'name="form_token" value="(\w+)"', shown.text)[1]
        form = {"form_token": token, "decision": "allow", "access": "write", "everywhere": "true"}
        return await self.browser.post(shown.url, data=form | (answer or {}))

    async def exchange(self, code, auth=None, **changes):
        form = {
            "grant_type": "authorization_code",
            "code": code,
            "code_verifier": VERIFIER,
            "redirect_uri": REDIRECT,
        }
        return await self.http.post(
            "/oauth/token", data=form | {"client_id": self.client_id} | changes, auth=auth
        )

    async def connect(self, answer=None, **changes):
        reply = await self.exchange(query_of(await self.consent(answer, **changes))["code"])
        assert reply.status_code == 200, reply.text
        return reply.json()

    async def refresh(self, tokens):
        form = {
            "grant_type": "refresh_token",
            "refresh_token": tokens["refresh_token"],
            "client_id": self.client_id,
        }
        return await self.http.post("/oauth/token", data=form)

    async def use(self, tokens, path="/api/mcp", message=LIST_TOOLS):
        headers = {
            "Authorization": f"Bearer {tokens['access_token']}",
            "Accept": "application/json, text/event-stream",
        }
        return await self.http.post(path, json=message, headers=headers)

    async def call(self, tokens, tool, path="/api/mcp", **arguments):
        message = LIST_TOOLS | {"method": "tools/call", "params": {"name": tool, "arguments": arguments}}
        return (await self.use(tokens, path, message)).json()["result"]
