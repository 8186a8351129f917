import re
import time
from dataclasses import dataclass, field
from urllib.parse import parse_qsl
from uuid import uuid4

import httpx2
import pytest
from authlib.integrations.httpx_client import AsyncOAuth2Client
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from joserfc import jwt
from joserfc.jwk import RSAKey

from tests.accounts.oauth.app import query_of
from tests.users import http_client
from thoughtkeep.accounts.oauth import provider
from thoughtkeep.accounts.passwords import set_password
from thoughtkeep.accounts.sessions import open_session

ISSUER = "https://idp.example"
KEY, FORGED_KEY = (RSAKey.generate_key(2048, {"kid": "1"}) for _ in range(2))


@dataclass
class Idp:
    """A scripted provider, which checks PKCE as a real one would."""

    claims: dict
    profile: dict = field(default_factory=dict)
    asked: dict = field(default_factory=dict)
    key: RSAKey = field(default_factory=lambda: KEY)

    def answer(self, request):
        if request.url.path == "/token":
            verifier = dict(parse_qsl(request.content.decode()))["code_verifier"]
            if create_s256_code_challenge(verifier) != self.asked["code_challenge"]:
                return httpx2.Response(400, json={"error": "invalid_grant"})
            now = int(time.time())
            claims = {
                "iss": ISSUER,
                "aud": "thoughtkeep",
                "nonce": self.asked["nonce"],
                "iat": now,
                "exp": now + 60,
            }
            id_token = jwt.encode({"alg": "RS256", "kid": "1"}, claims | self.claims, self.key)
            return httpx2.Response(
                200, json={"access_token": "a", "token_type": "Bearer", "id_token": id_token}
            )
        documents = {
            "/keys": {"keys": [KEY.as_dict(private=False)]},
            "/userinfo": {"sub": self.claims["sub"], **self.profile},
            "/.well-known/openid-configuration": {
                "issuer": ISSUER,
                "authorization_endpoint": f"{ISSUER}/authorize",
                "token_endpoint": f"{ISSUER}/token",
                "userinfo_endpoint": f"{ISSUER}/userinfo",
                "jwks_uri": f"{ISSUER}/keys",
                "id_token_signing_alg_values_supported": ["RS256"],
            },
        }
        return httpx2.Response(200, json=documents[request.url.path])

    async def come_back(self, browser, started, asked=None, **changes):
        self.asked = query_of(started) | (asked or {})
        return await browser.get(
            self.asked["redirect_uri"], params={"code": "c", "state": self.asked["state"]} | changes
        )


@pytest.fixture
def idp(settings, monkeypatch):
    idp = Idp({"sub": uuid4().hex})

    class Mocked(AsyncOAuth2Client):
        def __init__(self, *args, **kwargs):
            super().__init__(*args, **kwargs, transport=httpx2.MockTransport(idp.answer), trust_env=False)

    monkeypatch.setattr(settings, "oidc_issuer", ISSUER)
    monkeypatch.setattr(provider._Provider, "client_cls", Mocked)
    return idp


@pytest.fixture
def sign_in(server, idp):
    """Goes to the provider and back in a new browser. Gives the email signed in as, or the refusal's code."""

    async def go(**changes):
        async with http_client(server.url) as browser:
            back = await idp.come_back(browser, await browser.get("/login/sso"), **changes)
            account = await browser.get("/api/account")
        return account.json()["email"] if account.is_success else back.json()["code"]

    return go


async def test_a_linked_identity_signs_in_whatever_its_email_becomes(app, user, other_user, idp, sign_in):
    await set_password(user.tenant, "a long enough password")
    app.browser.cookies.set("tk_session", await open_session(user.tenant, "tests"))
    idp.claims |= {"email": user.tenant.email, "email_verified": True}
    assert await sign_in() == "sso_not_linked"

    token = re.search(r'name="form_token" value="(\w+)"', (await app.browser.get("/settings/apps")).text)[1]
    await idp.come_back(app.browser, await app.browser.post("/settings/sso", data={"form_token": token}))
    idp.claims["email"] = other_user.tenant.email
    assert await sign_in() == user.tenant.email

    await app.browser.post("/settings/sso", data={"form_token": token, "unlink": "true"})
    idp.claims["email"] = user.tenant.email
    assert await sign_in() == "sso_not_linked"


@pytest.mark.parametrize("verified", [False, "false", None])
async def test_an_unverified_email_claims_no_account(user, idp, sign_in, verified):
    idp.claims |= {"email": user.tenant.email, "email_verified": verified}
    assert await sign_in() == "sso_not_linked"


async def test_a_verified_email_claims_an_unused_account_once(user, idp, sign_in):
    idp.profile = {"email": user.tenant.email.upper(), "email_verified": True}
    assert await sign_in() == user.tenant.email
    idp.claims["sub"] = "somebody else"
    assert await sign_in() == "sso_not_linked"


async def test_a_closed_sign_up_stays_closed(idp, sign_in, settings, monkeypatch):
    email = f"{uuid4().hex}@example.org"
    idp.claims |= {"email": email, "email_verified": True}
    assert await sign_in() == "sso_not_linked"
    monkeypatch.setattr(settings, "open_sign_up", True)
    assert await sign_in() == email


async def test_state_nonce_verifier_audience_issuer_expiry_and_signature_are_checked(user, idp, sign_in):
    good = idp.claims | {"email": user.tenant.email, "email_verified": True}
    for wrong in ({"nonce": "other"}, {"aud": "other"}, {"iss": "https://other.example"}, {"exp": 1}):
        idp.claims = good | wrong
        assert await sign_in() == "sso_refused", wrong
    idp.claims = good
    assert await sign_in(state="other") == "sso_state"
    assert await sign_in(asked={"code_challenge": "other"}) == "sso_refused"
    idp.key = FORGED_KEY
    assert await sign_in() == "sso_refused"
    idp.key = KEY
    assert await sign_in() == user.tenant.email


async def test_a_callback_that_this_browser_did_not_start_is_refused(server, idp):
    async with http_client(server.url) as starter, http_client(server.url) as other:
        assert (await idp.come_back(other, await starter.get("/login/sso"))).json()["code"] == "sso_state"
