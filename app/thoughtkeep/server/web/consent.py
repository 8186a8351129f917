"""The page on which a user lets an app into their memory, and the page that lists those apps."""

from typing import Any, Literal
from urllib.parse import urlsplit
from uuid import UUID

from authlib.oauth2 import OAuth2Error
from litestar import Response, Router, get, post
from pydantic import BaseModel

from thoughtkeep.accounts.oauth import clients, consent, grants, identities
from thoughtkeep.accounts.oauth.protocol import Message, Reply
from thoughtkeep.core.errors import Invalid
from thoughtkeep.core.fields import Listed, fold
from thoughtkeep.core.tenant import Scope, Tenant
from thoughtkeep.features.coding.repository import ensure_repository
from thoughtkeep.memory.spaces.spaces import DEFAULT_SPACE, as_repository, list_spaces, space_ids
from thoughtkeep.server.admission.access import CurrentTenant, needs
from thoughtkeep.server.admission.origins import base_url
from thoughtkeep.server.web.errors import error_page
from thoughtkeep.server.web.forms import read_form
from thoughtkeep.server.web.render import Page, PageRequest, allow_form_target, page


class Answer(BaseModel):
    decision: Literal["allow", "deny"]
    access: Literal["read", "write"] = "read"
    everywhere: bool = False
    """Counts only if no single space is ticked, so that the narrower answer wins."""
    space: Listed[UUID] = []
    repository: bool = False
    """The one that the app's URL names, which has no space yet."""


@get("/oauth/authorize")
async def ask_consent(request: PageRequest, tenant: CurrentTenant) -> Response[Any]:
    message = _message(request)
    await clients.refresh_document(tenant, message.payload.client_id or "")
    asking = await consent.examine(tenant, message)
    if isinstance(asking, Reply):
        return _back_to_app(asking)
    await space_ids(tenant, [DEFAULT_SPACE])  # So that a new account can choose it too.
    spaces, repository = await list_spaces(tenant), asking.message.repository()
    known = {fold(as_repository(space.name)) for space in spaces if space.kind == "repository"}
    shown = page(
        request,
        "consent.html",
        asking=asking,
        publisher=urlsplit(asking.client.id).hostname,
        is_local=asking.returns_to in clients.LOOPBACK_HOSTS or "://" in asking.returns_to,
        spaces=spaces,
        new_repository=None if fold(as_repository(repository)) in known else repository,
    )
    # An app's callback may redirect again, and browsers hold every hop to the policy.
    return allow_form_target(shown, f"https: {urlsplit(asking.redirect_uri).scheme}:")


@post("/oauth/authorize")
async def answer_consent(request: PageRequest, tenant: CurrentTenant) -> Response[Any]:
    answer = await read_form(request, Answer)
    asking = await consent.examine(tenant, _message(request))
    if isinstance(asking, Reply):
        return _back_to_app(asking)
    if answer.decision == "deny":
        return _back_to_app(consent.deny(asking))
    chosen = await _chosen_spaces(tenant, answer, asking.message.repository())
    return _back_to_app(await consent.allow(tenant, asking, write=answer.access == "write", space_ids=chosen))


@get("/settings/apps")
async def show_apps(request: PageRequest, tenant: CurrentTenant) -> Page:
    settings = tenant.settings
    shown = page(
        request,
        "apps.html",
        apps=await grants.list_apps(tenant),
        space_names={space.id: space.name for space in await list_spaces(tenant)},
        address=f"{base_url(request)}/api/mcp",
        sso_name=settings.oidc_name if settings.oidc_issuer else None,
        is_linked=await identities.is_linked(tenant),
    )
    return (
        allow_form_target(shown, f"{urlsplit(settings.oidc_issuer).scheme}:")
        if settings.oidc_issuer
        else shown
    )


async def _chosen_spaces(tenant: Tenant, answer: Answer, repository: str) -> list[UUID] | None:
    chosen = list(answer.space)
    if answer.repository and repository:
        async with tenant.transaction() as db:
            chosen.append((await ensure_repository(db, tenant, repository)).id)
    if not (chosen or answer.everywhere):
        raise Invalid("No space is ticked. Go back and tick one, or choose Deny.", code="no_space")
    return chosen or None


def _message(request: PageRequest) -> Message:
    pairs = [(name, value) for name, value in request.query_params.multi_items() if value]
    return Message("GET", base_url(request), pairs)


def _back_to_app(reply: Reply) -> Response[Any]:
    # 303, so that the browser does not post the form on to the app.
    return Response("", status_code=303, headers={"Location": reply.headers["Location"]})


def _refused(request: PageRequest, error: OAuth2Error) -> Page:
    return error_page(request, 400, f"The app's request is not valid. {error.description or error.error}")


routes = [
    Router(
        "/",
        route_handlers=[ask_consent, answer_consent, show_apps],
        opt=needs(Scope.ADMIN),
        exception_handlers={OAuth2Error: _refused},
    )
]
