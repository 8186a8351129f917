"""Signing in with a password, and out again."""

from litestar import get, post
from litestar.params import FromQuery
from litestar.response import Redirect

from thoughtkeep.accounts.one_time_links import needs_setup
from thoughtkeep.accounts.passwords import Attempt, check_password
from thoughtkeep.core.errors import Forbidden, Problem, TooMany
from thoughtkeep.core.fields import Input
from thoughtkeep.server.admission.access import PUBLIC, CurrentRuntime, identify, runtime_of
from thoughtkeep.server.web.forms import read_form
from thoughtkeep.server.web.render import Page, PageRequest, page
from thoughtkeep.server.web.repeats import REPEATABLE
from thoughtkeep.server.web.sessions import client_address, end_session, local_path, start_session


class SignIn(Input):
    email: str = ""
    password: str = ""
    next: str = "/"


@get("/login", opt=PUBLIC)
async def login_page(request: PageRequest, next: FromQuery[str] = "/") -> Page:
    return await _login_page(request, SignIn(next=next))


@post("/login", opt={**PUBLIC, **REPEATABLE})
async def login(request: PageRequest, runtime: CurrentRuntime) -> Page | Redirect:
    form = await read_form(request, SignIn)
    try:
        tenant = await check_password(runtime, Attempt(form.email, form.password, client_address(request)))
    except (Forbidden, TooMany) as problem:
        return await _login_page(request, form, problem)
    return await start_session(request, tenant, form.next)


@post("/logout", opt=PUBLIC)
async def logout(request: PageRequest) -> Redirect:
    if tenant := await identify(request):  # Otherwise another tab has signed out already.
        request.state.tenant = tenant
        await read_form(request, Input)
    return await end_session(request)


async def _login_page(request: PageRequest, form: SignIn, problem: Problem | None = None) -> Page:
    runtime = runtime_of(request)
    return page(
        request,
        "login.html",
        problem=problem,
        email=form.email,
        next=local_path(form.next),
        settings=runtime.settings,
        needs_setup=await needs_setup(runtime),
    )


routes = [login_page, login, logout]
