"""Authlib's authorization server, for one request.

Authlib is synchronous, so it is handed the rows that it will ask for, and notes what should be written.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast
from urllib.parse import parse_qsl, urlsplit

from authlib.common.security import is_secure_transport
from authlib.oauth2 import OAuth2Error
from authlib.oauth2.rfc6749 import AuthorizationServer, InvalidRequestError, OAuth2Request, grants
from authlib.oauth2.rfc6749.requests import BasicOAuth2Payload
from authlib.oauth2.rfc7009 import RevocationEndpoint
from authlib.oauth2.rfc7636 import CodeChallenge
from authlib.oauth2.rfc9207 import IssuerParameter

from thoughtkeep.accounts.oauth.clients import AUTH_METHODS, Client
from thoughtkeep.accounts.oauth.grants import PresentedSecret
from thoughtkeep.core.errors import Problem

ENDPOINTS = ("/api/mcp", "/mcp")
"""What a token can be for. The first is meant when a client names no resource."""


class InvalidTargetError(OAuth2Error):
    error = "invalid_target"


@dataclass
class Reply:
    status: int
    body: dict[str, Any] | str
    headers: dict[str, str]


class Message(OAuth2Request[Client, Any]):
    """A request's parameters, from its query or its form."""

    def __init__(
        self, method: str, issuer: str, pairs: Sequence[tuple[str, str]], authorization: str = ""
    ) -> None:
        if not is_secure_transport(issuer):
            raise Problem(
                "OAuth needs HTTPS. Set THOUGHTKEEP_PUBLIC_URL to an https address, or use an API key.",
                code="https_required",
            )
        headers: Any = {"Authorization": authorization}
        super().__init__(method, issuer, headers=headers)
        self.payload = BasicOAuth2Payload(dict(pairs))
        if len(self.payload.data) < len(pairs):
            raise InvalidRequestError("A parameter is repeated.")

    @property
    def args(self) -> Mapping[str, str]:
        return self.payload.data

    @property
    def form(self) -> Mapping[str, str]:
        return self.payload.data

    def endpoint(self) -> str | None:
        """Which of our endpoints its `resource` names (RFC 8707), if it has one."""
        if not (resource := self.form.get("resource")):
            return None
        named = resource.partition("?")[0].rstrip("/").lower()
        for path in ENDPOINTS:
            if named == self.uri + path:
                return path
        raise InvalidTargetError("The resource is not an MCP endpoint of this server.")

    def repository(self) -> str:
        """The repository that its `resource` names, or nothing."""
        query = self.form.get("resource", "").partition("?")[2]
        return dict(parse_qsl(query)).get("repo", "").strip() if self.endpoint() == "/mcp" else ""


class Exchange(AuthorizationServer[Client, Any, Reply]):
    def __init__(self, issuer: str, client: Client | None, presented: PresentedSecret | None = None) -> None:
        super().__init__()
        self.client, self.presented = client, presented
        self.code: str | None = None
        self.granted_scope: str | None = None
        self.must_revoke = False
        self.register_token_generator("default", lambda scope, **_: {"scope": scope})
        self.register_grant(_CodeGrant, [_RequiredS256()])
        self.register_grant(_RefreshGrant)
        self.register_endpoint(cast(Any, _Revocation))
        self.register_extension(_Issuer(issuer))

    def usable(self, kind: str, client: Client, message: Any) -> PresentedSecret | None:
        """The presented secret, if this client may spend it. A replay ends its whole grant."""
        presented = self.presented
        if presented is None or presented.kind != kind or not presented.check_client(client):
            return None
        if presented.spent and not presented.in_grace:
            self.must_revoke = True
            return None
        if message.endpoint() not in (None, presented.terms.endpoint):
            raise InvalidTargetError("The grant is for another resource.")
        return presented

    def query_client(self, client_id: str) -> Client | None:
        return self.client if self.client and self.client.id == client_id else None

    def save_token(self, token: dict[str, Any], request: OAuth2Request[Client, Any]) -> None:
        self.granted_scope = token["scope"]

    def create_oauth2_request(self, request: Message) -> Message:
        return request

    def handle_response(
        self, status: int | None, body: dict[str, Any] | str | None, headers: list[tuple[str, str]]
    ) -> Reply:
        return Reply(status or 200, body if body is not None else "", dict(headers))

    def send_signal(self, name: str, *args: Any, **kwargs: Any) -> None:
        """Nothing listens."""


class _CodeGrant(grants.AuthorizationCodeGrant[Client, Any, Any]):
    TOKEN_ENDPOINT_AUTH_METHODS = AUTH_METHODS
    server: Exchange

    def validate_requested_scope(self) -> None:
        """Any scope may be asked for, since the user chooses. But the resource must be ours."""
        assert isinstance(self.request, Message)
        self.request.endpoint()

    def save_authorization_code(self, code: str, request: OAuth2Request[Client, Any]) -> None:
        self.server.code = code

    def query_authorization_code(self, code: str, client: Client) -> PresentedSecret | None:
        return self.server.usable("code", client, self.request)

    def delete_authorization_code(self, authorization_code: PresentedSecret) -> None:
        """`grants.renew` spends it."""

    def authenticate_user(self, authorization_code: PresentedSecret) -> PresentedSecret:
        return authorization_code


class _RefreshGrant(grants.RefreshTokenGrant[Client, Any, Any]):
    TOKEN_ENDPOINT_AUTH_METHODS = AUTH_METHODS
    server: Exchange

    def authenticate_refresh_token(self, refresh_token: str) -> PresentedSecret | None:
        return self.server.usable("refresh", self.request.client, self.request)

    def revoke_old_credential(self, refresh_token: PresentedSecret) -> None:
        """`grants.renew` spends it."""

    def authenticate_user(self, refresh_token: PresentedSecret) -> PresentedSecret:
        return refresh_token


class _Revocation(RevocationEndpoint[Client, Any, Any]):
    server: Exchange

    def query_token(self, token_string: str, token_type_hint: str) -> PresentedSecret | None:
        return self.server.presented

    def revoke_token(self, token: PresentedSecret, request: OAuth2Request[Client, Any]) -> None:
        self.server.must_revoke = True


class _RequiredS256(CodeChallenge):
    SUPPORTED_CODE_CHALLENGE_METHOD = ["S256"]

    def is_code_challenge_required(self, request: OAuth2Request[Any, Any]) -> bool:
        return True


class _Issuer(IssuerParameter):
    def __init__(self, issuer: str) -> None:
        self._issuer = issuer

    def get_issuer(self) -> str:
        return self._issuer


def returns_to(redirect_uri: str) -> str:
    """Where a redirect leads, as a person would recognise it: a host, or an app's own scheme."""
    parts = urlsplit(redirect_uri)
    return parts.hostname or "" if parts.scheme in ("http", "https") else f"{parts.scheme}://{parts.netloc}"
