"""For admins: users and their links, the queue, consolidation, and the benchmarks' runs."""

from uuid import UUID

from litestar import Router, get, post
from litestar.params import FromPath
from litestar.response import Redirect

from thoughtkeep.accounts.accounts import list_accounts, set_admin
from thoughtkeep.accounts.one_time_links import make_link
from thoughtkeep.core.errors import Invalid
from thoughtkeep.core.fields import Input
from thoughtkeep.core.jobs.failed import failed_jobs, queue_overview
from thoughtkeep.core.tenant import Tenant, load_tenant
from thoughtkeep.features.explore.first_steps import is_newcomer
from thoughtkeep.ops.erase import erase_account
from thoughtkeep.ops.eval_runs import list_runs
from thoughtkeep.ops.recovery_copy import PROOF_LENGTH, confirm_copy, is_asked_for_copy
from thoughtkeep.server.admission.access import OPERATOR, CurrentTenant
from thoughtkeep.server.admission.origins import base_url
from thoughtkeep.server.web.forms import read_form
from thoughtkeep.server.web.render import Page, PageRequest, page, see_other
from thoughtkeep.server.web.welcome import WELCOME

ADMIN = "/settings/admin"


class Role(Input):
    is_admin: bool


class Erasure(Input):
    confirm: str = ""


class Proof(Input):
    start: str = ""


@get("/")
async def admin_page(request: PageRequest, tenant: CurrentTenant) -> Page:
    return await _admin_page(request, tenant)


@post("/recovery-copy")
async def confirm_recovery_copy(request: PageRequest, tenant: CurrentTenant) -> Page | Redirect:
    try:
        await confirm_copy(tenant.runtime, (await read_form(request, Proof)).start, whole=False)
    except Invalid:
        return await _admin_page(request, tenant, wrong_copy=True)
    return see_other(WELCOME if await is_newcomer(tenant) else ADMIN)


@post("/invitation")
async def invite(request: PageRequest, tenant: CurrentTenant) -> Page:
    await read_form(request, Input)
    return await _admin_page(request, tenant, await make_link(tenant.runtime, "invitation", tenant.id))


@post("/users/{id:uuid}/password")
async def reset_password(request: PageRequest, tenant: CurrentTenant, id: FromPath[UUID]) -> Page:
    await read_form(request, Input)
    user = await load_tenant(tenant.runtime, id)
    return await _admin_page(request, tenant, await make_link(tenant.runtime, "password", id), user.email)


@post("/users/{id:uuid}/role")
async def change_role(request: PageRequest, tenant: CurrentTenant, id: FromPath[UUID]) -> Redirect:
    role = await read_form(request, Role)
    await set_admin(tenant.runtime, (await _someone_else(tenant, id)).id, role.is_admin)
    return see_other(ADMIN)


@post("/users/{id:uuid}/erase")
async def erase_user(request: PageRequest, tenant: CurrentTenant, id: FromPath[UUID]) -> Redirect:
    form, user = await read_form(request, Erasure), await _someone_else(tenant, id)
    if form.confirm.strip().lower() != user.email:
        raise Invalid("That is not this account's email, so nothing was erased. Go back and type it again.")
    await erase_account(tenant.runtime, user.id)
    return see_other(ADMIN)


async def _someone_else(tenant: Tenant, user_id: UUID) -> Tenant:
    if user_id == tenant.id:
        raise Invalid("Ask another admin to do this to your account, so that the server keeps one.")
    return await load_tenant(tenant.runtime, user_id)


async def _admin_page(
    request: PageRequest, tenant: Tenant, link: str = "", link_for: str = "", *, wrong_copy: bool = False
) -> Page:
    lanes = await queue_overview(tenant.runtime)
    failing = dict.fromkeys(lane.user_id for lane in lanes if lane.failed)
    return page(
        request,
        "settings/admin.html",
        link=link and base_url(request) + link,
        link_for=link_for,
        users={user.id: user for user in await list_accounts(tenant.runtime)},
        lacks_copy=await is_asked_for_copy(tenant),
        wrong_copy=wrong_copy,
        proof_length=PROOF_LENGTH,
        lanes=lanes,
        failed={user_id: await failed_jobs(tenant.runtime, user_id) for user_id in failing},
        eval_runs=(await list_runs(tenant)).items,
    )


routes = [
    Router(
        ADMIN,
        opt=OPERATOR,
        route_handlers=[admin_page, confirm_recovery_copy, invite, reset_password, change_role, erase_user],
    )
]
