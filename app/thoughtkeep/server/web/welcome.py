"""The first steps, to which Home leads back during an account's first week."""

from dataclasses import asdict

from litestar import get

from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.explore.first_steps import first_steps
from thoughtkeep.ops.recovery_copy import is_asked_for_copy
from thoughtkeep.server.admission.access import CurrentTenant
from thoughtkeep.server.admission.origins import base_url
from thoughtkeep.server.web.render import Page, PageRequest, page

WELCOME = "/welcome"


@get(WELCOME)
async def welcome_page(request: PageRequest, tenant: CurrentTenant) -> Page:
    return await welcome(request, tenant, None)


async def welcome(request: PageRequest, tenant: Tenant, api_key: str | None) -> Page:
    return page(
        request, "welcome.html", url=base_url(request), api_key=api_key, done=await steps_done(tenant)
    )


async def steps_done(tenant: Tenant) -> dict[str, bool]:
    """Each step that this person has to take, in order, and whether it is taken."""
    copy = {"copy": not await is_asked_for_copy(tenant)} if tenant.is_admin else {}
    return copy | asdict(await first_steps(tenant))


routes = [welcome_page]
