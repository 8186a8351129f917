"""Bring a pack in: mounted read-only, or as the repository's own memories. Its text is untrusted."""

from datetime import UTC, datetime
from typing import Any
from uuid import UUID

from pydantic import ValidationError

from thoughtkeep.core.errors import NotFound
from thoughtkeep.core.fields import Input, Output, explain
from thoughtkeep.core.store.database import Db, Row
from thoughtkeep.core.tenant import Scope, Tenant
from thoughtkeep.features.coding.pack_file import About, Entry, Pack, read_pack
from thoughtkeep.features.coding.repository import ensure_repository
from thoughtkeep.memory.capture.secrets import refuse_secrets
from thoughtkeep.memory.capture.store import CapturedThought
from thoughtkeep.memory.capture.write import capture_many
from thoughtkeep.memory.spaces.layers import add_layer
from thoughtkeep.memory.spaces.spaces import (
    PACK_PREFIX,
    REPOSITORY_PREFIX,
    Space,
    as_repository,
    delete_space,
    ensure_space,
    open_space,
)
from thoughtkeep.memory.thoughts.labels import content_key, label_key
from thoughtkeep.memory.thoughts.rows import Arrival
from thoughtkeep.memory.thoughts.schemas import FullDraft
from thoughtkeep.memory.thoughts.states import purge_thoughts

MAX_ERRORS = 100


class PackImport(Input):
    content: str | dict[str, Any]
    """The text of an `.eidet` file."""
    as_own: bool = False
    """Make them the repository's own, writable memories: for someone who moves from Eidet."""


class PackReport(Output):
    pack_id: str
    space: str
    """Where its memories now are."""
    imported: int
    skipped: int
    removed: int
    """Memories of an earlier import of the pack that this one no longer has."""
    errors: list[str]


class InstalledPack(Output):
    space: Space
    name: str | None
    version: str
    author: str | None
    description: str | None
    memories: int


async def import_pack(tenant: Tenant, repo: str, wanted: PackImport) -> PackReport:
    """Store a pack's entries, skipping those that are there already."""
    tenant.require(Scope.WRITE)
    pack = await tenant.runtime.in_background(read_pack, wanted.content)
    about = About(**{name: getattr(pack, name) for name in About.model_fields})
    refuse_secrets("\n".join(filter(None, vars(about).values())))
    name = as_repository(repo) if wanted.as_own else PACK_PREFIX + pack.id
    drafts, errors = await tenant.runtime.in_background(_drafts, tenant, pack, name)
    removed = 0
    async with tenant.transaction() as db:
        space = repository = await ensure_repository(db, tenant, repo)
        if not wanted.as_own:
            space = await ensure_space(db, tenant, name, "pack")
            removed = await _withdraw(db, tenant, space.id, drafts)
            await save_about(db, tenant, space.id, about)
            await add_layer(db, repository.id, space)
        present = set(await db.column("SELECT content_key FROM thought WHERE space_id = :id", id=space.id))

    new = [numbered for key, numbered in drafts.items() if key not in present]
    arrival = Arrival("import" if wanted.as_own else "pack", use_llm=False)
    imported = 0
    for start in range(0, len(new), tenant.settings.max_batch):
        batch = new[start : start + tenant.settings.max_batch]
        outcomes = await capture_many(tenant, [draft for _, draft in batch], arrival)
        for (number, _), outcome in zip(batch, outcomes, strict=True):
            if isinstance(outcome, CapturedThought):
                imported += outcome.created
            else:
                errors.append(f"entry {number}: {outcome.detail}")
    return PackReport(
        pack_id=pack.id,
        space=space.name,
        imported=imported,
        skipped=len(pack.entries) - imported - len(errors),
        removed=removed,
        errors=errors[:MAX_ERRORS],
    )


async def list_packs(tenant: Tenant) -> list[InstalledPack]:
    """The packs that were imported, mounted or not."""
    async with tenant.transaction() as db:
        rows = await db.all(
            """
            SELECT s.id, s.name, s.kind, p.about, (SELECT count(*) FROM live_thought WHERE space_id = s.id)
            FROM pack p JOIN space s ON s.id = p.space_id ORDER BY s.created_at
            """
        )
    return [
        InstalledPack(
            space=open_space(tenant, row),
            memories=row[-1],
            **tenant.keys.unseal_json(row.about, "pack.about", row.id),
        )
        for row in rows
    ]


async def remove_pack(tenant: Tenant, space_id: UUID) -> None:
    """Erase a pack, and so unmount it everywhere."""
    tenant.require(Scope.WRITE)
    async with tenant.transaction() as db:
        if await db.value("SELECT kind FROM space WHERE id = :id FOR UPDATE", id=space_id) != "pack":
            raise NotFound("You have no pack with that id.", code="pack_not_found")
        await purge_thoughts(
            db,
            await db.column("SELECT id FROM thought WHERE space_id = :id", id=space_id),
            free_client_ids=True,
        )
        await delete_space(db, space_id)


async def save_about(db: Db, tenant: Tenant, space_id: UUID, about: About) -> None:
    """Record what a pack says of itself."""
    await db.run(
        """
        INSERT INTO pack (space_id, about) VALUES (:id, :about)
        ON CONFLICT (user_id, space_id) DO UPDATE SET about = excluded.about
        """,
        id=space_id,
        about=tenant.keys.seal_json(vars(about), "pack.about", space_id),
    )


def _drafts(tenant: Tenant, pack: Pack, space: str) -> tuple[dict[bytes, tuple[int, FullDraft]], list[str]]:
    now = datetime.now(UTC)
    drafts, errors = {}, []
    place = tenant.keys.digest("pack", space.removeprefix(REPOSITORY_PREFIX)).hex()
    for number, value in enumerate(pack.entries, 1):
        try:
            entry = Entry.model_validate(value)
        except ValidationError as error:
            errors.append(f"entry {number}: {explain(error)}")
            continue
        if entry.is_latest and (tenant.localize(entry.validity.valid_until) or now) >= now:
            key = content_key(tenant, entry.content)
            drafts[key] = (
                number,
                FullDraft(
                    text=entry.content,
                    # Two imports of one pack at once then store each entry once.
                    client_id=f"pack:{place}:{key.hex()}",
                    space=space,
                    category=entry.type,
                    tags=entry.tags,
                    # A date in the future would keep an entry at the top of every context.
                    captured_at=min(tenant.localize(entry.created_at) or now, now),
                    forget_after=entry.forget_after or entry.validity.valid_until,
                    importance=entry.importance,
                    confidence=entry.confidence,
                    author="agent",
                    provenance="pack",
                    source=PACK_PREFIX + pack.id,
                ),
            )
    return drafts, errors


async def _withdraw(
    db: Db, tenant: Tenant, space_id: UUID, drafts: dict[bytes, tuple[int, FullDraft]]
) -> int:
    """Nobody can forget a read-only memory, so the file that is imported says what a pack holds.

    Its version says nothing: an export is 1.0.0 unless told otherwise. An entry whose type, tags or end has
    changed goes too, and is then stored anew.
    """
    rows = await db.all(
        "SELECT id, content_key, category_key, tag_keys, forget_after FROM thought WHERE space_id = :id",
        id=space_id,
    )
    gone = [row.id for row in rows if row.content_key not in drafts]
    changed = await tenant.runtime.in_background(
        lambda: [
            row.id
            for row in rows
            if row.content_key in drafts and _differs(tenant, row, drafts[row.content_key][1])
        ]
    )
    await purge_thoughts(db, [*gone, *changed], free_client_ids=True)
    return len(gone)


def _differs(tenant: Tenant, row: Row, draft: FullDraft) -> bool:
    return (
        row.category_key != label_key(tenant, "category", draft.category)
        or row.forget_after != tenant.localize(draft.forget_after)
        or not all(label_key(tenant, "tag", tag) in row.tag_keys for tag in draft.tags)
    )
