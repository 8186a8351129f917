"""A repository's own settings."""

from uuid import UUID

from pydantic import Field

from thoughtkeep.core.fields import Input, Output
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.store.edits import rebase
from thoughtkeep.core.tenant import Scope, Tenant
from thoughtkeep.features.coding.repository import ensure_repository, get_repository
from thoughtkeep.memory.sleep.fold import duplicate_threshold, set_duplicate_threshold

DEFAULT_CONTEXT_TOKENS = 600
MAX_CONTEXT_TOKENS = 100_000


class Preferences(Output):
    context_tokens: int
    automatic_intake: bool
    duplicate_threshold: float


class PreferenceChange(Input):
    """Fields that are left out stay as they are."""

    context_tokens: int | None = Field(None, ge=50, le=MAX_CONTEXT_TOKENS)
    """The context's size, when the caller gives none."""
    automatic_intake: bool | None = None
    """Whether the bridge takes in the project's files by itself."""
    duplicate_threshold: float | None = Field(None, ge=0.5, le=1)
    """The share of their words that makes two memories near-duplicates."""


class PreferenceEdit(PreferenceChange):
    base: PreferenceChange | None = None
    """What you read of the fields that you change. If another edit has changed one since, it is a 409."""


async def context_tokens(db: Db, space_id: UUID) -> int:
    """The size of the repository's context."""
    size = await db.value("SELECT context_tokens FROM repository_setting WHERE space_id = :id", id=space_id)
    return size or DEFAULT_CONTEXT_TOKENS


async def load_preferences(db: Db, space_id: UUID) -> Preferences:
    """A repository's settings, or the defaults."""
    row = await db.first("SELECT * FROM repository_setting WHERE space_id = :id", id=space_id)
    return Preferences(
        context_tokens=row.context_tokens if row else DEFAULT_CONTEXT_TOKENS,
        automatic_intake=row.automatic_intake if row else True,
        duplicate_threshold=await duplicate_threshold(db, space_id),
    )


async def save_preferences(db: Db, space_id: UUID, change: PreferenceChange) -> Preferences:
    """Change settings within the caller's transaction."""
    wanted = (await load_preferences(db, space_id)).model_copy(update=change.model_dump(exclude_none=True))
    await db.run(
        """
        INSERT INTO repository_setting (space_id, context_tokens, automatic_intake)
        VALUES (:id, :size, :intake)
        ON CONFLICT (user_id, space_id) DO UPDATE SET context_tokens = :size, automatic_intake = :intake
        """,
        id=space_id,
        size=wanted.context_tokens,
        intake=wanted.automatic_intake,
    )
    await set_duplicate_threshold(db, space_id, wanted.duplicate_threshold)
    return wanted


async def get_preferences(tenant: Tenant, repo: str) -> Preferences:
    """The settings of the repository of that name."""
    async with tenant.transaction() as db:
        return await load_preferences(db, (await get_repository(db, tenant, repo)).id)


async def change_preferences(tenant: Tenant, repo: str, change: PreferenceEdit) -> Preferences:
    """Change a repository's settings, even before its first memory."""
    tenant.require(Scope.WRITE)
    async with tenant.transaction() as db:
        space_id = (await ensure_repository(db, tenant, repo)).id
        await db.run("SELECT FROM space WHERE id = :id FOR NO KEY UPDATE", id=space_id)
        wanted = rebase(
            change.model_dump(exclude={"base"}, exclude_none=True),
            change.base.model_dump(exclude_none=True) if change.base else {},
            vars(await load_preferences(db, space_id)),
        )
        return await save_preferences(db, space_id, PreferenceChange(**wanted))
