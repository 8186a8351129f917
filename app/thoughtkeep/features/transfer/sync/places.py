"""A file that has moved, gone or come back."""

from dataclasses import replace
from pathlib import PurePosixPath
from typing import Literal
from uuid import UUID

from thoughtkeep.core import hooks
from thoughtkeep.core.errors import Conflict
from thoughtkeep.core.fields import Output
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.files.keep import rename_file
from thoughtkeep.features.transfer.drafts import label, title_of
from thoughtkeep.features.transfer.sync.entries import (
    Entry,
    EntryId,
    FilePath,
    Folder,
    load_entries,
    lock_folders,
    locked_thought,
    save_entries,
)
from thoughtkeep.memory.capture.edit import Change, apply_change
from thoughtkeep.memory.thoughts.labels import content_key, set_source
from thoughtkeep.memory.thoughts.schemas import Thought
from thoughtkeep.memory.thoughts.states import restore_thoughts, trash_thoughts

# Stored data depends on it: it tells what the sync trashed from what the user did.
DELETED = "Its file was deleted from the folder."

Outcome = Literal[
    "added", "adopted", "updated", "unchanged", "skipped", "moved", "restored", "trashed", "kept", "conflict"
]


class Synced(Output):
    outcome: Outcome
    """`kept` was edited here, and so stays out of the trash. With `conflict`, both texts are notes."""
    thought_id: UUID | None = None
    source: str | None = None
    in_trash: bool = False
    notes: list[str] = []
    """What could not be read of the file."""


class Deletion(Folder):
    id: EntryId


class Move(Deletion):
    path: FilePath


def synced(outcome: Outcome, thought: Thought | None) -> Synced:
    return Synced(outcome=outcome, thought_id=thought and thought.id, source=thought and thought.source)


async def move_file(tenant: Tenant, move: Move) -> Synced:
    old_key, new_key, result = (
        bytes.fromhex(move.id),
        move.path_key(tenant, move.path),
        Synced(outcome="skipped"),
    )
    async with tenant.transaction() as db:
        await lock_folders(db)
        entries = await _entries(db, tenant, move)
        if new_key != old_key:
            if not all(each.gone for each in await load_entries(db, new_key)):
                raise _overtaken()
            await save_entries(db, new_key, [])
        for entry in reversed(entries):
            if thought := await locked_thought(db, tenant, entry):
                result = synced("restored" if await bring_back(db, tenant, thought) else "moved", thought)
                await rename(db, tenant, thought, move.name_of(move.path), entry.part)
        await save_entries(db, old_key, [replace(each, path_key=new_key, gone=False) for each in entries])
    return result


async def delete_file(tenant: Tenant, deletion: Deletion) -> Synced:
    """Move a file's thoughts to the trash, unless they were edited here."""
    async with tenant.transaction() as db:
        ids = [each.thought_id for each in await _entries(db, tenant, deletion) if each.thought_id]
    payloads = [{"user_id": tenant.id, "id": each, "purge": False, "reason": DELETED} for each in ids]
    for payload in payloads:
        await hooks.before(tenant.settings, "preForget", payload.copy)
    async with tenant.transaction() as db:
        await lock_folders(db)
        entries = await _entries(db, tenant, deletion)
        results = [await let_go(db, tenant, each) for each in entries]
        await save_entries(db, entries[0].path_key, [replace(each, gone=True) for each in entries])
    for payload in payloads:
        if any(each.outcome == "trashed" and each.thought_id == payload["id"] for each in results):
            hooks.after(tenant.settings, "postForget", payload.copy)
    return next((each for each in results if each.outcome == "kept"), results[0])


async def let_go(db: Db, tenant: Tenant, entry: Entry) -> Synced:
    thought = await locked_thought(db, tenant, entry)
    if thought is None or thought.trashed_at or entry.gone:
        return synced("unchanged", thought)
    if thought.form == "note" and content_key(tenant, thought.text) != entry.content_key:
        return synced("kept", thought)
    await trash_thoughts(db, tenant, [thought.id], DELETED)
    return synced("trashed", thought)


async def bring_back(db: Db, tenant: Tenant, thought: Thought) -> bool:
    """Restore what the sync trashed. What the user trashed stays there."""
    if ours := thought.trash_reason == DELETED:
        await restore_thoughts(db, tenant, [thought.id])
    return ours


async def rename(db: Db, tenant: Tenant, thought: Thought, name: str, part: int) -> None:
    """Follow the file's path. A title that is not the file's name stays."""
    await set_source(db, tenant, thought.id, label(name))
    new, old = PurePosixPath(name), PurePosixPath(thought.source or "")
    if thought.file and new.name != old.name:
        await rename_file(db, tenant, thought, thought.file, new.name)
    elif new.stem != old.stem and thought.title == title_of(old.stem, part):
        await apply_change(db, tenant, thought.id, Change(title=title_of(new.stem, part)))


async def _entries(db: Db, tenant: Tenant, named: Deletion) -> list[Entry]:
    entries = await load_entries(db, bytes.fromhex(named.id))
    if not entries or entries[0].folder_key != named.key(tenant):
        raise _overtaken()
    return entries


def _overtaken() -> Conflict:
    return Conflict("Another `thoughtkeep sync` has changed that meanwhile.", code="sync_overtaken")
