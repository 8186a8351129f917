"""A repository is a space. This finds it, and says what can be read from it."""

import re
from typing import Annotated, Literal, get_args
from uuid import UUID

from pydantic import BeforeValidator

from thoughtkeep.core.errors import Forbidden, Invalid, NotFound
from thoughtkeep.core.fields import AnyCase, fold
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Scope, Tenant
from thoughtkeep.memory.capture.secrets import refuse_secrets
from thoughtkeep.memory.spaces.layers import load_layers
from thoughtkeep.memory.spaces.spaces import (
    DEFAULT_SPACE,
    PACK_PREFIX,
    Space,
    ensure_space,
    find_space,
    not_allowed,
    open_space,
)
from thoughtkeep.memory.thoughts.read import load_thought
from thoughtkeep.memory.thoughts.schemas import Thought

MemoryType = Literal["observation", "insight", "procedure", "heuristic"]
TYPES: tuple[MemoryType, ...] = get_args(MemoryType)
GivenType = AnyCase[MemoryType]
# Eidet's clients also write `UserStated`.
Provenance = Annotated[
    Literal["user_stated", "agent_inferred", "tool_output"],
    BeforeValidator(lambda value: re.sub(r"(?<=[a-z])-?(?=[A-Z])|-", "_", str(value)).lower()),
]


def type_of(category: str | None) -> MemoryType:
    """A thought of any other category counts as an observation."""
    return next((name for name in TYPES if name == category), "observation")


async def find_repository(db: Db, tenant: Tenant, name: str) -> Space | None:
    """The repository, and never a space of another kind. None until something is stored in it."""
    if fold(name) == DEFAULT_SPACE or fold(name).startswith(PACK_PREFIX):
        raise Invalid(
            "repo: that name belongs to your personal space or to a pack. Give the repository another.",
            code="not_a_repository",
        )
    space = await find_space(db, tenant, name, "repository")
    if space is None and tenant.grant.space_ids is not None:
        raise await not_allowed(db, tenant, "repository")
    return space


async def get_repository(db: Db, tenant: Tenant, name: str) -> Space:
    """A repository that must exist."""
    if space := await find_repository(db, tenant, name):
        return space
    raise NotFound("Nothing has been stored for that repository yet.", code="repository_not_found")


async def ensure_repository(db: Db, tenant: Tenant, name: str) -> Space:
    """Find a repository, or make it."""
    refuse_secrets(name)
    return await find_repository(db, tenant, name) or await ensure_space(db, tenant, name, "repository")


async def all_repositories(db: Db, tenant: Tenant) -> list[Space]:
    """Every repository that the caller's key may read."""
    rows = await db.all("SELECT id, name, kind FROM space WHERE kind = 'repository' ORDER BY created_at")
    return [open_space(tenant, row) for row in rows]


async def readable_memory(db: Db, tenant: Tenant, repo: str, memory_id: UUID) -> Thought:
    """A memory that this repository's recall could give. Personal thoughts are not among them."""
    space = await find_repository(db, tenant, repo)
    thought = await load_thought(db, tenant, memory_id)
    readable = await all_repositories(db, tenant)
    if space:
        readable += [space, *(layer.space for layer in await load_layers(db, tenant, space.id))]
    if all(each.id != thought.space_id for each in readable):
        raise NotFound("No memory has that id. Use an id that recall gave.", code="thought_not_found")
    return thought


async def own_memory(db: Db, tenant: Tenant, repo: str, memory_id: UUID) -> Thought:
    """A memory that may be changed from this repository."""
    thought = await readable_memory(db, tenant, repo, memory_id)
    space = await find_repository(db, tenant, repo)
    if space is None or space.id != thought.space_id:
        owner = thought.space if tenant.grant.allows(Scope.READ) else "another space"
        raise Forbidden(
            f"That memory belongs to {owner}, which is read-only from here. Store your own.",
            code="read_only_layer",
        )
    return thought
