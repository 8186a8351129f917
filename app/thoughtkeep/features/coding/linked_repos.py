"""Links from one repository to another. Recall trusts a linked repository as it does a layer."""

from typing import Annotated, Literal
from uuid import UUID

from pydantic import BeforeValidator

from thoughtkeep.core.errors import Invalid, NotFound
from thoughtkeep.core.fields import Input, Name, Output, fold
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Scope, Tenant
from thoughtkeep.features.coding.repository import (
    all_repositories,
    ensure_repository,
    find_repository,
    own_memory,
)
from thoughtkeep.memory.spaces.spaces import Space, as_repository, open_space

Relation = Literal["depends-on", "uses-library", "forked-from", "related", "supports", "conflicts", "refines"]


class NewLink(Input):
    target_repo: Name
    """Its name, or the end of it: `lib` for `github.com/acme/lib`. Over stdio, also its path or remote."""
    relation: Annotated[Relation, BeforeValidator(lambda value: fold(str(value)).replace("_", "-"))]
    target_memory_id: UUID | None = None
    """One memory of that repository, if the link is to that alone."""


class Link(Output):
    id: UUID
    target: Space
    relation: Relation
    target_memory_id: UUID | None


async def link_repository(tenant: Tenant, repo: str, new: NewLink) -> Link:
    """Link two repositories. Linking them again in the same way changes nothing."""
    tenant.require(Scope.WRITE)
    async with tenant.transaction() as db:
        space = await ensure_repository(db, tenant, repo)
        target = await ensure_repository(db, tenant, await _full_name(db, tenant, new.target_repo))
        if target.id == space.id and not new.target_memory_id:
            raise Invalid("target_repo: name another repository.", code="invalid_link")
        if new.target_memory_id:
            await own_memory(db, tenant, target.name, new.target_memory_id)
        link_id = await add_link(db, space.id, target.id, new.relation, new.target_memory_id)
    return Link(id=link_id, target=target, relation=new.relation, target_memory_id=new.target_memory_id)


async def _full_name(db: Db, tenant: Tenant, given: str) -> str:
    """Agents know a neighbour by its short name, and a link to a new, empty one of that name helps nobody."""
    names = [each.name for each in await all_repositories(db, tenant)]
    longer = [name for name in names if fold(name).endswith(f"/{fold(given)}")]
    if not longer or fold(as_repository(given)) in (fold(as_repository(name)) for name in names):
        return given
    if len(longer) > 1:
        raise Invalid(f"target_repo: say which of {', '.join(longer)} is meant.", code="invalid_link")
    return longer[0]


async def add_link(
    db: Db, space_id: UUID, target_id: UUID, relation: Relation, thought_id: UUID | None
) -> UUID:
    """Link within the caller's transaction."""
    link_id: UUID = await db.value(
        """
        INSERT INTO repository_link (space_id, target_id, relation, thought_id)
        VALUES (:space, :target, :relation, :thought)
        ON CONFLICT (user_id, space_id, target_id, relation, thought_id) DO UPDATE SET relation = :relation
        RETURNING id
        """,
        space=space_id,
        target=target_id,
        relation=relation,
        thought=thought_id,
    )
    return link_id


async def load_links(db: Db, tenant: Tenant, space_id: UUID) -> list[Link]:
    """A repository's links, without those whose target the caller's key may not read."""
    rows = await db.all(
        """
        SELECT l.id AS link_id, l.relation, l.thought_id, s.id, s.name, s.kind
        FROM repository_link l JOIN space s ON s.id = l.target_id WHERE l.space_id = :id ORDER BY l.created_at
        """,
        id=space_id,
    )
    return [
        Link(
            id=row.link_id,
            target=open_space(tenant, row),
            relation=row.relation,
            target_memory_id=row.thought_id,
        )
        for row in rows
    ]


async def list_links(tenant: Tenant, repo: str) -> list[Link]:
    """The links of the repository of that name."""
    async with tenant.transaction() as db:
        space = await find_repository(db, tenant, repo)
        return await load_links(db, tenant, space.id) if space else []


async def remove_link(tenant: Tenant, link_id: UUID) -> None:
    """Take a link away."""
    tenant.require(Scope.WRITE)
    async with tenant.transaction() as db:
        if not await db.run("DELETE FROM repository_link WHERE id = :id", id=link_id):
            raise NotFound("You have no link with that id.", code="link_not_found")
