"""An account's settings. Most forms call the API; those here handle a password or show a secret."""

import segno
from litestar import Router, get, post
from litestar.params import FromQuery
from litestar.response import Redirect
from markupsafe import Markup

from thoughtkeep.accounts import passwords
from thoughtkeep.accounts.credentials import list_credentials
from thoughtkeep.accounts.keys import KeyRequest, create_key
from thoughtkeep.accounts.one_time_links import make_link
from thoughtkeep.core.errors import Forbidden, Invalid, Problem, TooMany
from thoughtkeep.core.fields import Input, Name
from thoughtkeep.core.jobs.failed import failed_jobs
from thoughtkeep.core.llm.ledger import month_usage
from thoughtkeep.core.llm.providers import get_setup
from thoughtkeep.core.tenant import Scope, Tenant
from thoughtkeep.features.reminders.subscriptions import list_subscriptions
from thoughtkeep.memory.ontology.edit import list_kinds
from thoughtkeep.memory.sleep.runs import Paging, latest_run
from thoughtkeep.memory.sleep.undoable import list_actions
from thoughtkeep.memory.spaces.spaces import list_spaces, space_ids
from thoughtkeep.ops.erase import erase_own_account
from thoughtkeep.server.admission.access import CurrentTenant, needs
from thoughtkeep.server.admission.origins import base_url
from thoughtkeep.server.web.choices import locale_choices
from thoughtkeep.server.web.forms import read_form
from thoughtkeep.server.web.render import Page, PageRequest, page
from thoughtkeep.server.web.sessions import client_address, end_session


class PasswordChange(Input):
    current: str = ""
    password: str = ""


class Erasure(Input):
    confirm: str = ""


class KeyForm(Input):
    name: Name
    scopes: str
    space: Name | None = None


@get("/")
async def account_settings(request: PageRequest, tenant: CurrentTenant) -> Page:
    return await _account_page(request, tenant)


@post("/password")
async def change_password(request: PageRequest, tenant: CurrentTenant) -> Page:
    form = await read_form(request, PasswordChange)
    try:
        if await passwords.has_password(tenant):
            attempt = passwords.Attempt(tenant.email, form.current, client_address(request))
            await passwords.check_password(tenant.runtime, attempt)
        await passwords.set_password(tenant, form.password)
    except (Forbidden, Invalid, TooMany) as problem:
        return await _account_page(request, tenant, problem)
    return await _account_page(request, tenant, password_changed=True)


@post("/erase")
async def erase(request: PageRequest, tenant: CurrentTenant) -> Page | Redirect:
    form = await read_form(request, Erasure)
    try:
        await erase_own_account(tenant, form.confirm)
    except Problem as problem:
        return await _account_page(request, tenant, problem)
    return await end_session(request)


@get("/devices")
async def device_settings(request: PageRequest, tenant: CurrentTenant) -> Page:
    return page(
        request,
        "settings/devices.html",
        capture_url=f"{base_url(request)}/capture?shared&",
        sessions=await list_credentials(tenant, "session"),
        reminders=await list_subscriptions(tenant),
    )


@post("/phone")
async def phone_code(request: PageRequest, tenant: CurrentTenant) -> Page:
    await read_form(request, Input)
    link = base_url(request) + await make_link(tenant.runtime, "phone", tenant.id)
    code = Markup(segno.make(link).svg_inline(scale=6, light="#fff"))
    return page(request, "settings/phone.html", link=link, code=code)


@get("/keys")
async def key_settings(request: PageRequest, tenant: CurrentTenant) -> Page:
    return await _keys_page(request, tenant)


@post("/keys")
async def add_key(request: PageRequest, tenant: CurrentTenant) -> Page:
    form = await read_form(request, KeyForm)
    wanted = KeyRequest.model_validate(
        {"name": form.name, "scopes": form.scopes, "spaces": [form.space] if form.space else []}
    )
    key = await create_key(tenant, wanted, await space_ids(tenant, wanted.spaces))
    return await _keys_page(request, tenant, key.api_key)


@get("/llm")
async def llm_settings(request: PageRequest, tenant: CurrentTenant) -> Page:
    return page(request, "settings/llm.html", setup=await get_setup(tenant), usage=await month_usage(tenant))


@get("/ontology")
async def ontology_settings(request: PageRequest, tenant: CurrentTenant) -> Page:
    return page(request, "settings/ontology.html", kinds=await list_kinds(tenant))


@get("/upkeep")
async def upkeep_settings(
    request: PageRequest, tenant: CurrentTenant, cursor: FromQuery[str | None] = None
) -> Page:
    run = await latest_run(tenant)
    return page(
        request,
        "settings/upkeep.html",
        run=run,
        actions=await list_actions(tenant, run.id, Paging(cursor=cursor)) if run else None,
        failed=await failed_jobs(tenant.runtime, tenant.id),
    )


async def _account_page(
    request: PageRequest, tenant: Tenant, problem: Problem | None = None, *, password_changed: bool = False
) -> Page:
    return page(
        request,
        "settings/account.html",
        problem=problem,
        password_changed=password_changed,
        has_password=await passwords.has_password(tenant),
        min_length=passwords.MIN_LENGTH,
        choices=locale_choices(),
    )


async def _keys_page(request: PageRequest, tenant: Tenant, api_key: str | None = None) -> Page:
    return page(
        request,
        "settings/keys.html",
        api_key=api_key,
        url=base_url(request),
        keys=await list_credentials(tenant, "key"),
        spaces={space.id: space.name for space in await list_spaces(tenant)},
    )


routes = [
    Router(
        "/settings",
        opt=needs(Scope.ADMIN),
        route_handlers=[
            account_settings,
            change_password,
            erase,
            device_settings,
            phone_code,
            key_settings,
            add_key,
            llm_settings,
            ontology_settings,
            upkeep_settings,
        ],
    )
]
