"""Getting in without a password: one-time links, and sign-up where the operator has opened it."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from litestar import get, post
from litestar.params import FromPath
from litestar.response import Redirect
from pydantic import ValidationError

from thoughtkeep.accounts import accounts, one_time_links, passwords
from thoughtkeep.accounts.throttle import Limit, spend
from thoughtkeep.core.errors import Conflict, Forbidden, Gone, Invalid, Problem
from thoughtkeep.core.fields import Input
from thoughtkeep.core.runtime import Runtime
from thoughtkeep.core.tenant import Tenant, load_tenant
from thoughtkeep.features.explore.first_steps import is_newcomer
from thoughtkeep.server.admission.access import PUBLIC, CurrentRuntime, identify, runtime_of
from thoughtkeep.server.admission.problems import as_problem
from thoughtkeep.server.web.choices import locale_choices
from thoughtkeep.server.web.forms import read_form
from thoughtkeep.server.web.render import Page, PageRequest, page
from thoughtkeep.server.web.sessions import client_address, start_session
from thoughtkeep.server.web.welcome import WELCOME

SIGN_UPS = Limit("sign-ups from one address", 10, timedelta(hours=1))
LEADS_TO = {"setup": WELCOME, "phone": "/capture"}


class Joining(Input):
    """As typed, so that a refused form can be shown again."""

    email: str = ""
    password: str = ""
    timezone: str | None = None
    language: str | None = None


@get("/link/{secret:str}", opt=PUBLIC)
async def link_page(request: PageRequest, secret: FromPath[str]) -> Page:
    try:
        return await _link_page(request, secret, Joining())
    except Gone as gone:
        return await _used_page(request, gone)


@post("/link/{secret:str}", opt=PUBLIC)
async def use_link(request: PageRequest, runtime: CurrentRuntime, secret: FromPath[str]) -> Page | Redirect:
    form = await read_form(request, Joining)
    try:
        async with one_time_links.redeem(runtime, secret) as link:
            tenant = await _admit(runtime, link, form)
    except (Invalid, Conflict) as problem:
        return await _link_page(request, secret, form, problem)
    except Gone as gone:
        return await _used_page(request, gone)
    return await start_session(request, tenant, LEADS_TO.get(link.kind))


@get("/signup", opt=PUBLIC)
async def sign_up_page(request: PageRequest, runtime: CurrentRuntime) -> Page:
    _require_open(runtime)
    return _form(request, "signup", Joining())


@post("/signup", opt=PUBLIC)
async def sign_up(request: PageRequest, runtime: CurrentRuntime) -> Page | Redirect:
    _require_open(runtime)
    form = await read_form(request, Joining)
    await spend(runtime, SIGN_UPS, client_address(request))
    try:
        tenant = await _create(runtime, form, is_admin=False)
    except (Invalid, Conflict) as problem:
        return _form(request, "signup", form, problem)
    return await start_session(request, tenant)


def _require_open(runtime: Runtime) -> None:
    if not runtime.settings.open_sign_up:
        raise Forbidden("Sign-up is closed. Ask an admin for an invitation.", code="sign_up_closed")


async def _admit(runtime: Runtime, link: one_time_links.Link, form: Joining) -> Tenant:
    if link.kind == "invitation" or link.account_id is None:
        return await _create(runtime, form, is_admin=link.kind == "setup")
    tenant = await load_tenant(runtime, link.account_id)
    if link.kind == "password":
        await _choose_password(tenant, form)
    return tenant


async def _choose_password(tenant: Tenant, form: Joining) -> None:
    with _refusing():
        change = accounts.AccountChange(timezone=form.timezone, language=form.language)
    await passwords.set_password(tenant, form.password)
    await accounts.change_account(tenant, change)


@contextmanager
def _refusing() -> Iterator[None]:
    """A bad field as a Problem, which leaves the link usable."""
    try:
        yield
    except ValidationError as error:
        raise as_problem(error) from None


async def _create(runtime: Runtime, form: Joining, *, is_admin: bool) -> Tenant:
    with _refusing():
        fields = form.model_dump(exclude={"password"}, exclude_none=True)
        new = accounts.NewAccount(is_admin=is_admin, **fields)
    return await accounts.create_account(runtime, new, await passwords.hash_password(form.password))


async def _link_page(
    request: PageRequest, secret: str, form: Joining, problem: Problem | None = None
) -> Page:
    runtime = runtime_of(request)
    link = await one_time_links.find_link(runtime, secret)
    if link.account_id and link.kind != "invitation":
        tenant = await load_tenant(runtime, link.account_id)
        form = Joining(email=tenant.email, timezone=tenant.timezone.key, language=tenant.language)
        if link.kind == "password" and await passwords.has_password(tenant):
            return _form(request, "reset", form, problem)
    return _form(request, link.kind, form, problem)


async def _used_page(request: PageRequest, gone: Gone) -> Page:
    """Back, or a second tab, brings the browser that used a link to it again."""
    tenant = await identify(request)
    if tenant is None or tenant.grant.kind != "session":
        raise gone
    onward = WELCOME if await is_newcomer(tenant) else "/"
    return page(request, "link_used.html", status_code=gone.status, email=tenant.email, onward=onward)


def _form(request: PageRequest, kind: str, form: Joining, problem: Problem | None = None) -> Page:
    return page(
        request,
        "join.html",
        kind=kind,
        form=form,
        problem=problem,
        min_length=passwords.MIN_LENGTH,
        choices=locale_choices(),
    )


routes = [link_page, use_link, sign_up_page, sign_up]
