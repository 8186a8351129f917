"""The repositories, and each one's context, quality, layers and settings."""

from uuid import UUID

from litestar import get
from litestar.params import FromPath

from thoughtkeep.edge.access import CurrentTenant
from thoughtkeep.edge.origins import base_url
from thoughtkeep.errors import NotFound
from thoughtkeep.repos.context import Budget, get_context
from thoughtkeep.repos.links import list_links
from thoughtkeep.repos.listing import list_repositories
from thoughtkeep.repos.packs import list_packs
from thoughtkeep.repos.preferences import get_preferences
from thoughtkeep.repos.quality import assess_quality
from thoughtkeep.spaces.layers import list_layers
from thoughtkeep.spaces.spaces import list_spaces
from thoughtkeep.web.render import Page, PageRequest, page


@get("/repos")
async def repositories_page(request: PageRequest, tenant: CurrentTenant) -> Page:
    return page(
        request,
        "repos.html",
        repositories=await list_repositories(tenant),
        packs=await list_packs(tenant),
        address=base_url(request),
    )


@get("/repos/{id:uuid}")
async def repository_page(request: PageRequest, tenant: CurrentTenant, id: FromPath[UUID]) -> Page:
    spaces = await list_spaces(tenant)
    name = next((space.name for space in spaces if space.id == id and space.kind == "repository"), None)
    if name is None:
        raise NotFound("You have no repository at this address.", code="repository_not_found")
    layers = await list_layers(tenant, name)
    taken = {id, *(layer.space.id for layer in layers)}
    return page(
        request,
        "repo.html",
        name=name,
        context=await get_context(tenant, name, Budget()),
        quality=await assess_quality(tenant, name),
        preferences=await get_preferences(tenant, name),
        links=await list_links(tenant, name),
        layers=layers,
        mountable=[space for space in spaces if space.id not in taken],
    )


routes = [repositories_page, repository_page]
