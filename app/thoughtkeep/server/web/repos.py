"""The repositories, and each one's context, quality, layers and settings."""

from uuid import UUID

from litestar import get
from litestar.params import FromPath

from thoughtkeep.core.errors import NotFound
from thoughtkeep.features.coding.context import Budget, get_context
from thoughtkeep.features.coding.conversations import list_conversations
from thoughtkeep.features.coding.linked_repos import list_links
from thoughtkeep.features.coding.listing import list_repositories
from thoughtkeep.features.coding.packs import list_packs
from thoughtkeep.features.coding.preferences import get_preferences
from thoughtkeep.features.coding.quality import assess_quality
from thoughtkeep.memory.spaces.layers import list_layers
from thoughtkeep.memory.spaces.spaces import list_spaces
from thoughtkeep.server.admission.access import CurrentTenant
from thoughtkeep.server.admission.origins import base_url
from thoughtkeep.server.web.render import Page, PageRequest, page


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
        conversations=await list_conversations(tenant, name),
        quality=await assess_quality(tenant, name),
        preferences=await get_preferences(tenant, name),
        links=await list_links(tenant, name),
        layers=layers,
        mountable=[space for space in spaces if space.id not in taken],
    )


routes = [repositories_page, repository_page]
