"""Sign in through the operator's OpenID Connect provider, or link an account to it."""

import hmac
from base64 import urlsafe_b64decode, urlsafe_b64encode
from dataclasses import replace

from litestar import get, post
from litestar.response import Redirect
from pydantic import BaseModel

from thoughtkeep.accounts.oauth import identities, provider
from thoughtkeep.core.tenant import Scope
from thoughtkeep.server.admission.access import (
    PUBLIC,
    CurrentRuntime,
    CurrentTenant,
    identify,
    needs,
    runtime_of,
)
from thoughtkeep.server.admission.origins import base_url
from thoughtkeep.server.web.cookies import cookie
from thoughtkeep.server.web.forms import account_proof, read_form
from thoughtkeep.server.web.render import PageRequest, see_other
from thoughtkeep.server.web.sessions import local_path, start_session

TRIP_COOKIE = "tk_sso"
TRIP_SECONDS = 600
CALLBACK = "/login/sso/callback"
SETTINGS_PAGE = "/settings/apps"


class Trip(BaseModel):
    """A visit to the provider, as its cookie holds it."""

    attempt: provider.Attempt
    next: str
    linking: str | None
    """The proof of the account that asked to be linked, which nobody else can know."""


class LinkForm(BaseModel):
    unlink: bool = False


@get("/login/sso", opt=PUBLIC)
async def start_sso(request: PageRequest) -> Redirect:
    return await _set_off(request, local_path(request.query_params.get("next")), None)


@post("/settings/sso", opt=needs(Scope.ADMIN))
async def change_sso_link(request: PageRequest, tenant: CurrentTenant) -> Redirect:
    if (await read_form(request, LinkForm)).unlink:
        await identities.unlink(tenant)
        return see_other(SETTINGS_PAGE)
    return await _set_off(request, SETTINGS_PAGE, account_proof(tenant))


@get(CALLBACK, opt=PUBLIC)
async def finish_sso(request: PageRequest, runtime: CurrentRuntime) -> Redirect:
    try:
        trip = Trip.model_validate_json(urlsafe_b64decode(request.cookies.get(TRIP_COOKIE, "") + "=="))
    except ValueError:
        raise provider.not_started_here() from None
    answer = dict(request.query_params.items())
    identity = await provider.finish(runtime.settings, base_url(request) + CALLBACK, trip.attempt, answer)
    if trip.linking is None:
        response = await start_session(request, await identities.account_for(runtime, identity), trip.next)
    else:
        tenant = await identify(request)
        if tenant is None or not hmac.compare_digest(trip.linking.encode(), account_proof(tenant).encode()):
            raise provider.not_started_here()
        tenant.require(Scope.ADMIN)
        await identities.link(tenant, identity)
        response = see_other(SETTINGS_PAGE)
    response.set_cookie(cookie(request, TRIP_COOKIE, ""))
    return response


async def _set_off(request: PageRequest, next_path: str, linking: str | None) -> Redirect:
    url, attempt = await provider.begin(runtime_of(request).settings, base_url(request) + CALLBACK)
    trip = Trip(attempt=attempt, next=next_path, linking=linking)
    value = urlsafe_b64encode(trip.model_dump_json().encode()).decode().rstrip("=")
    response = see_other(url)
    response.set_cookie(replace(cookie(request, TRIP_COOKIE, value), max_age=TRIP_SECONDS))
    return response


routes = [start_sso, change_sso_link, finish_sso]
