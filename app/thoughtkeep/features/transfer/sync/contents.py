"""A file that is new, or has changed. Its thoughts and its entries are written in one transaction."""

import hashlib
import io
import json
from collections.abc import AsyncIterable
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import Any

from thoughtkeep.core.errors import Invalid, Problem, TooLarge
from thoughtkeep.core.fields import Moment, Name
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.files.chunks import Upload, Uploads
from thoughtkeep.features.files.keep import attach_file, describe
from thoughtkeep.features.transfer.drafts import incoming_of, label
from thoughtkeep.features.transfer.readers import markdown
from thoughtkeep.features.transfer.readers.records import MAX_RECORD, Fault, Reading, Record
from thoughtkeep.features.transfer.readers.walk import as_file
from thoughtkeep.features.transfer.report import ImportOptions
from thoughtkeep.features.transfer.sync.adoption import adopt
from thoughtkeep.features.transfer.sync.entries import (
    Entry,
    FilePath,
    PlacedFolder,
    file_key,
    is_note,
    load_entries,
    lock_folders,
    locked_thought,
    save_entries,
)
from thoughtkeep.features.transfer.sync.places import Outcome, Synced, bring_back, let_go, synced
from thoughtkeep.memory.capture.edit import Change, apply_change
from thoughtkeep.memory.capture.prepare import PreparedDraft
from thoughtkeep.memory.capture.store import store
from thoughtkeep.memory.capture.write import prepare_many
from thoughtkeep.memory.spaces.spaces import ensure_space
from thoughtkeep.memory.thoughts.labels import content_key, distinct_tags, label_key, set_source
from thoughtkeep.memory.thoughts.rows import Arrival
from thoughtkeep.memory.thoughts.schemas import FullDraft, Thought
from thoughtkeep.memory.thoughts.states import set_successors

CONFLICT_TAG = "sync-conflict"
ARRIVAL = Arrival("import", use_llm=False)
# Of the outcomes of a note's parts, the first of these is the file's.
_WEIGHTIEST: tuple[Outcome, ...] = (
    "conflict",
    "restored",
    "updated",
    "adopted",
    "added",
    "unchanged",
    "skipped",
)


class SentFile(PlacedFolder):
    path: FilePath
    modified: Moment | None = None
    space: Name | None = None
    """For a file that is new."""


@dataclass
class _Read:
    """What a file holds."""

    sha256: str
    drafts: list[FullDraft] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    states_date: bool = False
    upload: Upload | None = None


async def sync_file(tenant: Tenant, sent: SentFile, pieces: AsyncIterable[bytes]) -> Synced:
    async with Uploads(tenant) as uploads:
        if is_note(sent.path):
            read = await tenant.runtime.in_background(_read_note, tenant, sent, await _whole(pieces))
        else:
            read = _read_attachment(sent, await uploads.receive(pieces))
        prepared = []
        for each in await prepare_many(tenant, read.drafts):
            if isinstance(each, Problem):
                raise each
            prepared.append(each)
        async with tenant.transaction() as db:
            await lock_folders(db)
            result = await _keep(db, tenant, sent, read, prepared)
    return result.model_copy(update={"notes": read.notes})


async def _whole(pieces: AsyncIterable[bytes]) -> bytes:
    data = bytearray()
    async for piece in pieces:
        data += piece
        if len(data) > MAX_RECORD:
            raise TooLarge(
                f"The file is over the limit of {MAX_RECORD:,} bytes. Make it smaller, or split it."
            )
    return bytes(data)


def _read_note(tenant: Tenant, sent: SentFile, data: bytes) -> _Read:
    read, options = _Read(hashlib.sha256(data).hexdigest()), ImportOptions(space=sent.space)
    file = as_file(sent.name_of(sent.path), io.BytesIO(data), tenant.localize(sent.modified))
    try:
        text = io.TextIOWrapper(file.stream, json.detect_encoding(data[:3])).read()
    except UnicodeError:
        raise Invalid("This text is not UTF-8. Save the file as UTF-8.", code="not_utf8") from None
    for item in markdown.read(file, text, Reading(tenant.timezone, tenant.language)):
        if isinstance(item, Fault):
            read.notes.append(item.cause)
        elif isinstance(item, Record) and item.text:
            read.states_date = item.states_date
            for incoming in incoming_of(tenant, item, options, set()):
                # The entry is what makes a retry safe, and a path may be used again after a move.
                read.drafts.append(incoming.draft.model_copy(update={"client_id": None}))
    return read


def _read_attachment(sent: SentFile, upload: Upload) -> _Read:
    file = describe(upload, PurePosixPath(sent.name_of(sent.path)).name)
    draft = FullDraft(
        text=file.name,
        form="file",
        file=file,
        captured_at=sent.modified,
        space=sent.space,
        source=label(sent.name_of(sent.path)),
    )
    return _Read(upload.sha256, [draft], upload=upload)


async def _keep(db: Db, tenant: Tenant, sent: SentFile, read: _Read, parts: list[PreparedDraft]) -> Synced:
    blank = Entry(
        path_key=sent.path_key(tenant, sent.path),
        part=1,
        folder_key=sent.key(tenant),
        place_key=sent.place_key(tenant),
        file_key=file_key(tenant, read.sha256),
    )
    known = await load_entries(db, blank.path_key)
    if not parts:  # An editor may empty a file for a moment, so the note stays as it is.
        await save_entries(
            db, blank.path_key, [replace(each, file_key=blank.file_key) for each in known or [blank]]
        )
        return Synced(outcome="skipped")
    entries, results = [], []
    for number, part in enumerate(parts, 1):
        entry, draft = replace(blank, part=number), part.draft
        old = known[number - 1] if number <= len(known) else None
        adopted = (
            None if old else await adopt(db, tenant, entry, draft, sent.path_key(tenant, sent.path, number))
        )
        old = old or adopted
        thought = await locked_thought(db, tenant, old) if old else None
        restored = thought is not None and await bring_back(db, tenant, thought)
        if adopted and thought:
            await set_source(db, tenant, thought.id, draft.source)
        outcome, now = await _keep_part(db, tenant, read, part, old, thought)
        if outcome != "conflict":
            outcome = "restored" if restored else "adopted" if adopted and thought else outcome
        results.append(synced(outcome, now))
        results[-1].in_trash = bool(now and now.trashed_at and not restored)
        follows_date = now and (not thought or now.id != thought.id or now.captured_at != thought.captured_at)
        entries.append(
            replace(
                entry,
                thought_id=now.id if now else None,
                content_key=content_key(tenant, draft.text),
                title_key=content_key(tenant, draft.title or ""),
                tag_keys=[label_key(tenant, "tag", tag) or 0 for tag in draft.tags],
                captured_at=now.captured_at if now and follows_date else old.captured_at if old else None,
            )
        )
    for surplus in known[len(parts) :]:
        await let_go(db, tenant, surplus)
    await save_entries(db, blank.path_key, entries)
    return min(results, key=lambda each: _WEIGHTIEST.index(each.outcome))


async def _keep_part(
    db: Db, tenant: Tenant, read: _Read, part: PreparedDraft, old: Entry | None, thought: Thought | None
) -> tuple[Outcome, Thought | None]:
    """What became of it, and the thought that follows the file from here on."""
    draft, given = part.draft, content_key(tenant, part.draft.text)
    if old is None or thought is None:
        if old and old.content_key == given and not draft.file:  # It was purged here.
            return "skipped", None
        return "added", await _add(db, tenant, read, part)
    if draft.file:
        if (thought.file and thought.file.sha256) == draft.file.sha256:
            return "unchanged", thought
        # A file's bytes have no versions, so the earlier ones stay behind the new.
        new = await _add(db, tenant, read, part, beside=thought)
        await set_successors(db, {thought.id: new.id})
        return "updated", await apply_change(
            db, tenant, new.id, Change(tags=thought.tags)
        ) if thought.tags else new
    present = content_key(tenant, thought.text)
    if len({given, present, old.content_key}) == 3:
        tags = [*thought.tags[: tenant.settings.max_tags - 1], CONFLICT_TAG]
        await apply_change(db, tenant, thought.id, Change(tags=tags))
        return "conflict", await _add(db, tenant, read, part, beside=thought)
    change: dict[str, Any] = {} if given in (present, old.content_key) else {"text": draft.text}
    if old.title_key not in (None, content_key(tenant, draft.title or "")) and draft.title != thought.title:
        change["title"] = draft.title
    if (tags := _merged_tags(tenant, thought, draft, old)) != thought.tags:
        change["tags"] = tags
    if read.states_date and old.captured_at == thought.captured_at != draft.captured_at:
        change["captured_at"] = draft.captured_at
    if not change:
        return "unchanged", thought
    return "updated", await apply_change(db, tenant, thought.id, Change(**change))


def _merged_tags(tenant: Tenant, thought: Thought, draft: FullDraft, old: Entry) -> list[str]:
    """The file adds and removes its own tags. Those that were added or removed here stay so."""
    given = {label_key(tenant, "tag", tag): tag for tag in draft.tags}
    dropped = set(old.tag_keys) - given.keys()
    kept = [tag for tag in thought.tags if label_key(tenant, "tag", tag) not in dropped]
    added = [tag for key, tag in given.items() if key not in old.tag_keys]
    return distinct_tags([*kept, *added])[: tenant.settings.max_tags]


async def _add(
    db: Db, tenant: Tenant, read: _Read, part: PreparedDraft, beside: Thought | None = None
) -> Thought:
    if beside:
        part.draft.space = beside.space
    else:
        await ensure_space(
            db, tenant, part.draft.space, "personal"
        )  # A repository may happen to have that name.
    (outcome,) = await store(db, tenant, [part], ARRIVAL)
    if isinstance(outcome, Problem):
        raise outcome
    if read.upload and part.draft.file:
        await attach_file(db, tenant, outcome.thought.id, read.upload, part.draft.file, bulk=True)
    return outcome.thought
