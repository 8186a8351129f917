"""Find and create spaces by name. Names match in any letter case."""

from collections.abc import Sequence
from typing import Literal
from uuid import UUID, uuid4

from thoughtkeep.core.errors import Forbidden, NotFound
from thoughtkeep.core.fields import Output, fold
from thoughtkeep.core.store.database import Db, Row
from thoughtkeep.core.tenant import Tenant

SpaceKind = Literal["personal", "repository", "pack"]

DEFAULT_SPACE = "personal"


class Space(Output):
    id: UUID
    name: str
    kind: SpaceKind


class SpaceSummary(Space):
    thoughts: int


def space_key(tenant: Tenant, name: str) -> bytes:
    """What `space.name_key` holds for this name."""
    return tenant.keys.digest("space", fold(name))


def open_space(tenant: Tenant, row: Row) -> Space:
    return Space(id=row.id, name=tenant.keys.unseal(row.name, "space.name", row.id), kind=row.kind)


async def find_space(db: Db, tenant: Tenant, name: str | None) -> Space | None:
    """The space of that name. With no name it is the default, or the only one that the key may use."""
    allowed = tenant.grant.space_ids
    if name is None and allowed is not None and len(allowed) == 1:
        row = await db.first("SELECT id, name, kind FROM space")
    else:
        row = await db.first(
            "SELECT id, name, kind FROM space WHERE name_key = :key",
            key=space_key(tenant, name or DEFAULT_SPACE),
        )
    return open_space(tenant, row) if row else None


async def ensure_space(db: Db, tenant: Tenant, name: str | None, kind: SpaceKind = "personal") -> Space:
    """Find a space or make it. One that exists keeps its kind, and the default is always personal."""
    if space := await find_space(db, tenant, name):
        return space
    if tenant.grant.space_ids is not None:
        raise await not_allowed(db, tenant)
    if name is None or fold(name) == DEFAULT_SPACE:
        name, kind = DEFAULT_SPACE, "personal"
    space_id = uuid4()
    await db.run(
        "INSERT INTO space (id, name, name_key, kind) VALUES (:id, :name, :key, :kind) "
        "ON CONFLICT DO NOTHING",
        id=space_id,
        name=tenant.keys.seal(name, "space.name", space_id),
        key=space_key(tenant, name),
        kind=kind,
    )
    return await get_space(db, tenant, name)


async def not_allowed(db: Db, tenant: Tenant) -> Forbidden:
    """The refusal for a key that is limited to other spaces. It names them, since a model cannot guess."""
    rows = await db.all("SELECT id, name, kind FROM space ORDER BY created_at")
    names = ", ".join(open_space(tenant, row).name for row in rows) or "none of which is left"
    return Forbidden(
        f"This key is limited to other spaces ({names}). Name one of those.", code="space_not_allowed"
    )


async def get_space(db: Db, tenant: Tenant, name: str) -> Space:
    if space := await find_space(db, tenant, name):
        return space
    raise NotFound("You have no space of that name. `GET /api/spaces` lists them.", code="space_not_found")


async def space_ids(tenant: Tenant, names: Sequence[str]) -> list[UUID]:
    """The ids of spaces that must exist. The default space always does."""
    async with tenant.transaction() as db:
        if any(fold(name) == DEFAULT_SPACE for name in names):
            await ensure_space(db, tenant, DEFAULT_SPACE)
        return [(await get_space(db, tenant, name)).id for name in dict.fromkeys(names)]


async def list_spaces(tenant: Tenant) -> list[SpaceSummary]:
    async with tenant.transaction() as db:
        rows = await db.all(
            """
            SELECT id, name, kind, (SELECT count(*) FROM live_thought WHERE space_id = space.id) AS thoughts
            FROM space ORDER BY created_at
            """
        )
    return [SpaceSummary(**dict(open_space(tenant, row)), thoughts=row.thoughts) for row in rows]
