"""The first steps, to which Home leads back during an account's first week."""

from dataclasses import asdict
from uuid import UUID

from litestar import get, post
from litestar.response import Redirect

from thoughtkeep.accounts.credentials import list_credentials
from thoughtkeep.accounts.keys import KeyRequest, NewKey, create_key
from thoughtkeep.core.fields import Input
from thoughtkeep.core.sealing.envelope import BrokenSeal
from thoughtkeep.core.tenant import Scope, Tenant
from thoughtkeep.features.explore.first_steps import first_steps
from thoughtkeep.ops.recovery_copy import is_asked_for_copy
from thoughtkeep.server.admission.access import CurrentTenant, needs
from thoughtkeep.server.admission.origins import base_url
from thoughtkeep.server.web.cookies import cookie
from thoughtkeep.server.web.forms import read_form
from thoughtkeep.server.web.render import Page, PageRequest, page, see_other

WELCOME = "/welcome"
KEY_COOKIE = "tk_new_key"
"""The key made here, sealed for the session that made it. The store keeps only its hash."""


@get(WELCOME)
async def welcome_page(request: PageRequest, tenant: CurrentTenant) -> Page:
    key, done = await _unused_key(request, tenant), await steps_done(tenant)
    return page(request, "welcome.html", url=base_url(request), api_key=key and key.api_key, done=done)


@post(f"{WELCOME}/key", opt=needs(Scope.ADMIN))
async def make_tool_key(request: PageRequest, tenant: CurrentTenant) -> Redirect:
    """A second tab's button leads to the same key."""
    await read_form(request, Input)
    shown = see_other(f"{WELCOME}#connect")
    if not await _unused_key(request, tenant):
        key = await create_key(tenant, KeyRequest(name="AI tool"))
        kept = cookie(request, KEY_COOKIE, tenant.keys.seal_json(key, *_place(tenant)).hex())
        kept.path = WELCOME
        shown.set_cookie(kept)
    return shown


async def _unused_key(request: PageRequest, tenant: Tenant) -> NewKey | None:
    """The key that this session made, until a tool has used it or it is revoked."""
    try:
        sealed = bytes.fromhex(request.cookies.get(KEY_COOKIE, ""))
        key = NewKey.model_validate(tenant.keys.unseal_json(sealed, *_place(tenant)))
    except (ValueError, BrokenSeal):
        return None
    keys = await list_credentials(tenant, "key")
    return key if any(each.id == key.id and not each.last_used_at for each in keys) else None


def _place(tenant: Tenant) -> tuple[str, UUID]:
    return KEY_COOKIE, tenant.grant.credential_id or tenant.id


async def steps_done(tenant: Tenant) -> dict[str, bool]:
    """Each step that this person has to take, in order, and whether it is taken."""
    copy = {"copy": not await is_asked_for_copy(tenant)} if tenant.is_admin else {}
    return copy | asdict(await first_steps(tenant))


routes = [welcome_page, make_tool_key]
