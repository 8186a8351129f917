"""Find and create spaces by name. Names match in any letter case.

A folder can be called anything, so a repository and a personal space may want one name. The personal space
then has it, and the repository is `repo:NAME`. That form always means the repository.
"""

from collections.abc import Sequence
from typing import Literal
from uuid import UUID, uuid4

from thoughtkeep.core.errors import Conflict, Forbidden, NotFound
from thoughtkeep.core.fields import Output, fold
from thoughtkeep.core.store.database import Db, Row
from thoughtkeep.core.tenant import Tenant

SpaceKind = Literal["personal", "repository", "pack"]

DEFAULT_SPACE = "personal"
REPOSITORY_PREFIX = "repo:"
PACK_PREFIX = "pack:"
# The id of each space that `naming_keys` names, as `find_space` would find it. The keys are `:space`.
SPACES_NAMED = """
    SELECT (SELECT id FROM space
        WHERE name_key = keys[n] OR (name_key = keys[n + 1] AND kind = 'repository')
        ORDER BY name_key = keys[n] DESC LIMIT 1)
    FROM (SELECT :space::bytea[] AS keys) given, generate_series(1, cardinality(keys), 2) n
"""


class Space(Output):
    id: UUID
    name: str
    kind: SpaceKind


class SpaceSummary(Space):
    thoughts: int


def space_key(tenant: Tenant, name: str) -> bytes:
    """What `space.name_key` holds for this name."""
    return tenant.keys.digest("space", fold(name))


def naming_keys(tenant: Tenant, *names: str) -> list[bytes]:
    """For each name its own key, and then that of a repository's other name."""
    return [
        space_key(tenant, each)
        for name in names
        for each in (name, _bare(name) if name == as_repository(name) else as_repository(name))
    ]


def open_space(tenant: Tenant, row: Row) -> Space:
    return Space(id=row.id, name=tenant.keys.unseal(row.name, "space.name", row.id), kind=row.kind)


def as_repository(name: str) -> str:
    """The name that means this repository, whatever other spaces there are."""
    return name if fold(name).startswith(REPOSITORY_PREFIX) else REPOSITORY_PREFIX + name


def _bare(name: str) -> str:
    return as_repository(name)[len(REPOSITORY_PREFIX) :]


async def find_space(db: Db, tenant: Tenant, name: str | None, kind: SpaceKind | None = None) -> Space | None:
    """The space of that name. With no name it is the default, or the only one that the key may use."""
    allowed = tenant.grant.space_ids
    if name is None and allowed is not None and len(allowed) == 1:
        row = await db.first("SELECT id, name, kind FROM space")
    else:
        name = name or DEFAULT_SPACE
        row = await db.first(
            """
            SELECT id, name, kind FROM space
            WHERE name_key = ANY(:keys) AND (name_key = :key OR kind = 'repository')
              AND coalesce(kind = :kind, true)
            ORDER BY name_key = :key DESC LIMIT 1
            """,
            key=space_key(tenant, name),
            keys=[space_key(tenant, each) for each in (_bare(name), as_repository(name))],
            kind=kind,
        )
    return open_space(tenant, row) if row else None


async def ensure_space(db: Db, tenant: Tenant, name: str | None, kind: SpaceKind | None = None) -> Space:
    """Find a space of that kind, or make it. With no kind any will do, and a new one is personal."""
    space = await find_space(db, tenant, name, None if kind == "personal" else kind)
    if space and not (kind == "personal" and _only_shares_the_name(tenant, space, name)):
        return space
    if tenant.grant.space_ids is not None:
        raise await not_allowed(db, tenant)
    if name is None or fold(name) == DEFAULT_SPACE:
        name, kind = DEFAULT_SPACE, "personal"
    if space:
        await _give_up_name(db, tenant, space)
    names = [name]
    if kind == "repository" or name == as_repository(name):
        names, kind = (
            [each for each in (_bare(name), as_repository(name)) if _may_hold_code(each)],
            "repository",
        )
    kind = kind or "personal"
    for each in names:
        space_id = uuid4()
        await db.run(
            "INSERT INTO space (id, name, name_key, kind) VALUES (:id, :name, :key, :kind) "
            "ON CONFLICT DO NOTHING",
            id=space_id,
            name=tenant.keys.seal(each, "space.name", space_id),
            key=space_key(tenant, each),
            kind=kind,
        )
        if space := await find_space(db, tenant, name, kind):
            return space
    raise Conflict(f"A space of another kind is called {name}. Choose another name.", code="space_exists")


async def claim_personal(tenant: Tenant, name: str | None) -> None:
    """Before writing a person's memory in an agent's name: see that no folder's repository has this name."""
    if name:
        async with tenant.transaction() as db:
            if await find_space(db, tenant, name, "repository"):
                await ensure_space(db, tenant, name, "personal")


async def exact_name(tenant: Tenant, name: str) -> str:
    """The name under which a person's capture goes to this very space, also if it is a repository."""
    async with tenant.transaction() as db:
        return as_repository(name) if (await get_space(db, tenant, name)).kind == "repository" else name


def _may_hold_code(name: str) -> bool:
    return fold(name) not in ("", DEFAULT_SPACE) and not fold(name).startswith(PACK_PREFIX)


def _only_shares_the_name(tenant: Tenant, space: Space, name: str | None) -> bool:
    """Nobody types a remote such as `github.com/acme/shop` by chance, but any word can be a folder's name."""
    if name is None or name == as_repository(name) or "/" in name:
        return False
    return space.kind == "repository" and tenant.grant.space_ids is None


async def _give_up_name(db: Db, tenant: Tenant, repository: Space) -> None:
    name = as_repository(repository.name)
    await db.run(
        "UPDATE space SET name = :name, name_key = :key"
        " WHERE id = :id AND NOT EXISTS (SELECT FROM space WHERE name_key = :key)",
        id=repository.id,
        name=tenant.keys.seal(name, "space.name", repository.id),
        key=space_key(tenant, name),
    )


async def not_allowed(db: Db, tenant: Tenant, wanted: SpaceKind | None = None) -> Forbidden:
    """The refusal for a key that is limited to other spaces. It names them, since a model cannot guess."""
    rows = await db.all("SELECT id, name, kind FROM space ORDER BY created_at")
    names = ", ".join(open_space(tenant, row).name for row in rows) or "none of which is left"
    advice = "Name one of those."
    if wanted == "repository" and all(row.kind != wanted for row in rows):
        advice = "None of them is a repository. Use a key for the repository."
    return Forbidden(f"This key is limited to other spaces ({names}). {advice}", code="space_not_allowed")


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


async def delete_space(db: Db, space_id: UUID) -> None:
    """Purge its thoughts first, or they leave no tombstone."""
    await db.run("DELETE FROM space WHERE id = :id", id=space_id)
