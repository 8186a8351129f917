"""Ask an OpenID Connect provider who somebody is."""

import hmac
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.base_client import BaseApp, FrameworkIntegration
from authlib.integrations.base_client.async_app import AsyncOAuth2Mixin
from authlib.integrations.base_client.async_openid import AsyncOpenIDMixin
from authlib.integrations.httpx_client import AsyncOAuth2Client
from pydantic import BaseModel

from thoughtkeep.core.errors import Forbidden, NotFound, Unavailable
from thoughtkeep.core.settings import Settings

TIMEOUT_SECONDS = 10


class _Provider(AsyncOAuth2Mixin[Any], AsyncOpenIDMixin, BaseApp[Any]):
    client_cls = AsyncOAuth2Client


class Attempt(BaseModel):
    """What the browser holds while it is at the provider."""

    state: str
    nonce: str
    code_verifier: str


@dataclass(frozen=True)
class Identity:
    issuer: str
    subject: str
    verified_email: str | None


async def begin(settings: Settings, callback: str) -> tuple[str, Attempt]:
    """Where to send the browser, and what it must bring back."""
    with _refusals():
        started = await (await _provider(settings)).create_authorization_url(callback)
    return started["url"], Attempt.model_validate(started)


async def finish(settings: Settings, callback: str, attempt: Attempt, answer: Mapping[str, str]) -> Identity:
    """Check the state, spend the code with its verifier, and check the ID token and its nonce."""
    if not hmac.compare_digest(answer.get("state", "").encode(), attempt.state.encode()):
        raise not_started_here()
    if "code" not in answer:
        raise Forbidden("The provider did not sign you in. Try again.", code="sso_refused")
    with _refusals():
        provider = await _provider(settings)
        token = await provider.fetch_access_token(
            callback, code=answer["code"], code_verifier=attempt.code_verifier
        )
        claims = await provider.parse_id_token(token, attempt.nonce)
        if claims is None:
            raise Forbidden("The provider sent no ID token. Tell the operator.", code="sso_refused")
        profile = claims
        if "email" not in claims and "userinfo_endpoint" in provider.server_metadata:
            profile = await provider.userinfo(token={**token, "userinfo": claims})
    verified = profile.get("email_verified") is True and profile["sub"] == claims["sub"]
    return Identity(claims["iss"], claims["sub"], profile.get("email") if verified else None)


def not_started_here() -> Forbidden:
    return Forbidden(
        "This sign-in was not started in this browser, or took too long. Try again.", code="sso_state"
    )


async def _provider(settings: Settings) -> _Provider:
    if not settings.oidc_issuer:
        raise NotFound("Single sign-on is not set up. The operator can set THOUGHTKEEP_OIDC_ISSUER.")
    issuer, secret = settings.oidc_issuer.rstrip("/"), settings.oidc_client_secret
    provider = _Provider(
        FrameworkIntegration("sso"),
        "sso",
        client_id=settings.oidc_client_id,
        client_secret=secret.get_secret_value() if secret else None,
        server_metadata_url=f"{issuer}/.well-known/openid-configuration",
        client_kwargs={"scope": "openid email", "code_challenge_method": "S256", "timeout": TIMEOUT_SECONDS},
    )
    if str((await provider.load_server_metadata()).get("issuer")).rstrip("/") != issuer:
        raise Unavailable(
            "The provider calls itself another issuer than THOUGHTKEEP_OIDC_ISSUER.", code="sso_failed"
        )
    return provider


@contextmanager
def _refusals() -> Iterator[None]:
    try:
        yield
    except AuthlibBaseError as error:
        raise Forbidden(
            f"The provider's answer was refused ({error.error}). Try again.", code="sso_refused"
        ) from None
    except (httpx2.HTTPError, ValueError):
        raise Unavailable(
            "The sign-on provider gave no usable answer. Try again later.", code="sso_failed"
        ) from None
