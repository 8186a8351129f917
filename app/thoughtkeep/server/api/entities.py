"""Entities, events and the graph."""

from uuid import UUID

from litestar import delete, get, patch, post
from litestar.di import NamedDependency
from litestar.params import FromPath, JSONBody

from thoughtkeep.core.fields import Page
from thoughtkeep.memory.graph import browse, curate, entities
from thoughtkeep.memory.graph.entities import Entity
from thoughtkeep.memory.graph.events import Event, Half, choose_half
from thoughtkeep.memory.graph.neighbourhood import (
    Neighbourhood,
    Picture,
    PictureFilter,
    neighbourhood,
    picture,
)
from thoughtkeep.server.admission.access import EDITS, READS, WRITES, CurrentTenant
from thoughtkeep.server.admission.queries import QueryModel


@get("/api/entities", opt=READS, dependencies={"wanted": QueryModel(browse.EntityFilter)})
async def list_entities(tenant: CurrentTenant, wanted: NamedDependency[browse.EntityFilter]) -> Page[Entity]:
    """List entities, newest first, or search them by name and meaning."""
    return await browse.list_entities(tenant, wanted)


@get("/api/entities/{id:uuid}", opt=READS)
async def get_entity(tenant: CurrentTenant, id: FromPath[UUID]) -> Entity:
    """Read one entity."""
    return await entities.get_entity(tenant, id)


@patch("/api/entities/{id:uuid}", opt=EDITS)
async def edit_entity(
    tenant: CurrentTenant, id: FromPath[UUID], data: JSONBody[curate.EntityChange]
) -> Entity:
    """Rename an entity, or change its type or its other names."""
    return await curate.edit_entity(tenant, id, data)


@delete("/api/entities/{id:uuid}", opt=WRITES)
async def delete_entity(tenant: CurrentTenant, id: FromPath[UUID]) -> None:
    """Delete an entity for good. Its thoughts stay."""
    await curate.delete_entity(tenant, id)


@post("/api/entities/{id:uuid}/merge", opt=EDITS, status_code=200)
async def merge_entities(tenant: CurrentTenant, id: FromPath[UUID], data: JSONBody[curate.Merger]) -> Entity:
    """Fold other entities into this one."""
    return await curate.merge(tenant, id, data)


@get("/api/entities/{id:uuid}/neighbourhood", opt=READS)
async def get_neighbourhood(tenant: CurrentTenant, id: FromPath[UUID]) -> Neighbourhood:
    """The entities, thoughts and events next to an entity in the graph."""
    return await neighbourhood(tenant, id)


@get("/api/events", opt=READS, dependencies={"wanted": QueryModel(browse.EventFilter)})
async def list_events(tenant: CurrentTenant, wanted: NamedDependency[browse.EventFilter]) -> Page[Event]:
    """List the events that thoughts tell of, the earliest first, or search them by meaning."""
    return await browse.list_events(tenant, wanted)


@patch("/api/events/{id:uuid}", opt=EDITS)
async def choose_event_half(tenant: CurrentTenant, id: FromPath[UUID], data: JSONBody[Half]) -> Event:
    """Say which half of the day is meant, where the words leave it open."""
    return await choose_half(tenant, id, data)


@get("/api/graph", opt=READS, dependencies={"wanted": QueryModel(PictureFilter)})
async def get_graph(tenant: CurrentTenant, wanted: NamedDependency[PictureFilter]) -> Picture:
    """The most mentioned entities and their relations, for drawing."""
    return await picture(tenant, wanted)


routes = [
    list_entities,
    get_entity,
    edit_entity,
    delete_entity,
    merge_entities,
    get_neighbourhood,
    list_events,
    choose_event_half,
    get_graph,
]
