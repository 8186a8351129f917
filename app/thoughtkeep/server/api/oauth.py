"""What an OAuth client calls: discovery, registration, tokens and revocation. Also a user's apps."""

from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import parse_qsl
from uuid import UUID

from authlib.oauth2 import OAuth2Error
from litestar import Response, Router, delete, get, post
from litestar.params import FromPath

from thoughtkeep.accounts.oauth import clients, grants, tokens
from thoughtkeep.accounts.oauth.protocol import ENDPOINTS, Message, Reply
from thoughtkeep.core.errors import TooLarge
from thoughtkeep.core.fields import Page
from thoughtkeep.core.runtime import Runtime
from thoughtkeep.core.tenant import Scope
from thoughtkeep.server.admission.access import (
    PUBLIC,
    CurrentRuntime,
    CurrentTenant,
    HttpRequest,
    needs,
    runtime_of,
)
from thoughtkeep.server.admission.origins import base_url, repo_query

RESOURCE_METADATA = "/.well-known/oauth-protected-resource"
SCOPES = [Scope.READ, Scope.WRITE]
MAX_BODY_BYTES = 64 * 1024


@get([RESOURCE_METADATA, *(RESOURCE_METADATA + path for path in ENDPOINTS)])
async def describe_resource(request: HttpRequest) -> dict[str, Any]:
    path = request.scope["path_template"].removeprefix(RESOURCE_METADATA) or ENDPOINTS[0]
    return {
        # Some clients compare this with the URL as it was typed, query and all.
        "resource": base_url(request) + path + repo_query(request),
        "resource_name": "Thoughtkeep",
        "authorization_servers": [base_url(request)],
        "scopes_supported": SCOPES,
        "bearer_methods_supported": ["header"],
    }


@get("/.well-known/oauth-authorization-server")
async def describe_server(request: HttpRequest) -> dict[str, Any]:
    issuer = base_url(request)
    return {
        "issuer": issuer,
        "authorization_endpoint": f"{issuer}/oauth/authorize",
        "token_endpoint": f"{issuer}/oauth/token",
        "registration_endpoint": f"{issuer}/oauth/register",
        "revocation_endpoint": f"{issuer}/oauth/revoke",
        "scopes_supported": SCOPES,
        "response_types_supported": ["code"],
        "response_modes_supported": ["query"],
        "grant_types_supported": clients.GRANT_TYPES,
        "code_challenge_methods_supported": ["S256"],
        "token_endpoint_auth_methods_supported": clients.AUTH_METHODS,
        "revocation_endpoint_auth_methods_supported": clients.AUTH_METHODS,
        "authorization_response_iss_parameter_supported": True,
        "client_id_metadata_document_supported": True,
    }


@post("/oauth/register")
async def register_client(request: HttpRequest, runtime: CurrentRuntime) -> dict[str, Any]:
    return await clients.register_client(
        runtime, await _body(request), request.client.host if request.client else ""
    )


@post("/oauth/token")
async def issue_tokens(request: HttpRequest) -> Response[Any]:
    return await _answer(request, tokens.issue_tokens)


@post("/oauth/revoke")
async def revoke_tokens(request: HttpRequest) -> Response[Any]:
    return await _answer(request, tokens.revoke_tokens)


@get("/api/apps", opt=needs(Scope.ADMIN))
async def list_apps(tenant: CurrentTenant) -> Page[grants.ConnectedApp]:
    """The apps that you have connected through OAuth."""
    return Page(items=await grants.list_apps(tenant))


@delete("/api/apps/{id:uuid}", opt=needs(Scope.ADMIN))
async def disconnect_app(tenant: CurrentTenant, id: FromPath[UUID]) -> None:
    """Revoke all of an app's tokens, at once."""
    await grants.disconnect_app(tenant, id)


async def _answer(
    request: HttpRequest, endpoint: Callable[[Runtime, Message], Awaitable[Reply]]
) -> Response[Any]:
    pairs = parse_qsl((await _body(request)).decode(errors="replace"))
    message = Message("POST", base_url(request), pairs, request.headers.get("authorization", ""))
    reply = await endpoint(runtime_of(request), message)
    headers = {name: value for name, value in reply.headers.items() if name.lower() != "content-type"}
    return Response(reply.body, status_code=reply.status, headers=headers)


async def _body(request: HttpRequest) -> bytes:
    if len(body := await request.body()) > MAX_BODY_BYTES:
        raise TooLarge(f"An OAuth request has at most {MAX_BODY_BYTES:,} bytes.", code="body_too_large")
    return body


def _oauth_error(request: HttpRequest, error: OAuth2Error) -> Response[Any]:
    return Response(dict(error.get_body()), status_code=error.status_code)


routes = [
    list_apps,
    disconnect_app,
    Router(
        "/",
        route_handlers=[describe_resource, describe_server, register_client, issue_tokens, revoke_tokens],
        opt=PUBLIC,
        include_in_schema=False,
        exception_handlers={OAuth2Error: _oauth_error},
    ),
]
