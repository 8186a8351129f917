"""The job that reads a file, and keeps what was found. However that goes, the file itself stays."""

import time
from collections.abc import Iterator, Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any
from uuid import UUID

from thoughtkeep.core.errors import Gone, NotFound
from thoughtkeep.core.jobs.kinds import Job
from thoughtkeep.core.jobs.queue import Priority, enqueue
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.files.chunks import read_bytes
from thoughtkeep.features.files.contents import THUMBNAIL
from thoughtkeep.features.files.process import read_apart
from thoughtkeep.features.files.readers import has_reader
from thoughtkeep.features.files.readers.findings import About, End, Progress, Request, Text, Thumbnail
from thoughtkeep.language.pieces import split_text
from thoughtkeep.memory.capture.edit import Change, apply_change
from thoughtkeep.memory.capture.secrets import mask_secrets
from thoughtkeep.memory.index.sections import (
    LONGEST_SECTION,
    Section,
    add_sections,
    clear_sections,
    section_row,
)
from thoughtkeep.memory.index.terms import blind_terms, document_of, index_terms
from thoughtkeep.memory.thoughts.labels import set_file
from thoughtkeep.memory.thoughts.progress import mark_undone
from thoughtkeep.memory.thoughts.read import get_thought, load_thought, lock_thought
from thoughtkeep.memory.thoughts.schemas import FileInfo

PROGRESS_SECONDS = 1.0
TRY_AGAIN_AFTER = timedelta(minutes=15)
# A file is blamed only when so many readers in a row have died of it.
READERS_TRIED = 3
# Embedding more would keep the next typed thought waiting.
MOST_LIVE_CHARACTERS = 30_000
# A recording's segments are joined up to this length, which is as near as a hit's time gets.
STRETCH_SECONDS = 10
LEAST_CHARACTERS = 100  # Each section counts for so many, which bounds their number.
LONGEST_TITLE = 300
ROWS_AT_ONCE = 50


@dataclass
class _Reading:
    texts: list[Text] = field(default_factory=list)
    about: dict[str, Any] = field(default_factory=dict)
    thumbnail: bytes | None = None
    end: End = field(default_factory=End)


async def read_files(tenant: Tenant, thought_ids: list[UUID]) -> None:
    for thought_id in thought_ids:
        with suppress(NotFound, Gone):  # It was purged meanwhile.
            file = (await get_thought(tenant, thought_id)).file
            if file and file.state in ("reading", "failed"):
                reading = await _read(tenant, thought_id, file) if has_reader(file.media_type) else _Reading()
                await _keep(tenant, thought_id, file, reading)


async def _read(tenant: Tenant, thought_id: UUID, file: FileInfo) -> _Reading:
    for _ in range(READERS_TRIED):
        if not (reading := await _read_once(tenant, thought_id, file)).end.stopped:
            break
    return reading


async def _read_once(tenant: Tenant, thought_id: UUID, file: FileInfo) -> _Reading:
    settings, reading, characters, told = tenant.settings, _Reading(), 0, time.monotonic()
    request = Request(
        name=file.name,
        media_type=file.media_type,
        size=file.size,
        language=tenant.language,
        cache_dir=settings.cache_dir,
        speech_model=settings.speech_model,
        max_pages=settings.max_file_pages,
        max_pixels=settings.max_file_pixels,
        max_seconds=settings.max_file_seconds,
        max_characters=settings.max_file_characters,
    )
    async with aclosing(read_apart(settings, tenant.id, request, read_bytes(tenant, thought_id))) as findings:
        async for found in findings:
            match found:
                case Text() if characters >= request.max_characters:
                    reading.end = End(
                        problem=f"Its text is over the limit of {request.max_characters:,} characters, and "
                        "the rest was not read. Split it."
                    )
                    break
                case Text():
                    reading.texts.append(found)
                    characters += max(len(found.text), LEAST_CHARACTERS)
                case About():
                    reading.about |= found.model_dump(exclude={"kind"}, exclude_none=True)
                case Thumbnail():
                    reading.thumbnail = found.jpeg
                case End():
                    reading.end = found
                case Progress() if time.monotonic() - told > PROGRESS_SECONDS:
                    told = time.monotonic()
                    async with tenant.transaction() as db:
                        await db.run(
                            "UPDATE file SET progress = :share WHERE thought_id = :id",
                            id=thought_id,
                            share=min(max(found.share, 0), 1),
                        )
    return reading


async def _keep(tenant: Tenant, thought_id: UUID, file: FileInfo, reading: _Reading) -> None:
    sections = await tenant.runtime.in_background(_sections, reading.texts)
    is_speech = bool(sections) and all(each.seconds is not None and not each.part for each in sections)
    transcript = " ".join(each.text for each in sections) if is_speech else ""
    rows = await tenant.runtime.in_background(
        lambda: [section_row(tenant, thought_id, each, indexed=True) for each in sections]
    )
    async with tenant.transaction() as db:
        await lock_thought(db, thought_id)
        thought = await load_thought(db, tenant, thought_id)
        old = thought.file
        if old is None or old.sha256 != file.sha256 or old.state not in ("reading", "failed"):
            return
        if reading.end.passing:
            await enqueue(db, Job.READ_FILE, [thought_id], priority=Priority.BULK, delay=TRY_AGAIN_AFTER)
        # What is spoken is the user's own word, so it becomes the text, where it can be corrected.
        transcript = "" if thought.link else transcript  # But not what is spoken at a link.
        text = transcript if thought.text == old.name else f"{thought.text}\n\n{transcript}"
        fits = bool(transcript) and not reading.end.problem and len(text) <= tenant.settings.max_text_length
        transcribed_in = old.transcribed_in or (
            thought.version + 1 if fits and text != thought.text else None
        )
        new = _described(old, reading, len(sections), transcribed_in)
        await _note_outcome(db, tenant, thought_id, reading)
        if new == old:  # Its reader is still not ready.
            return
        await set_file(db, tenant, thought_id, new)
        await clear_sections(db, thought_id)
        for start in range(0, len(rows), ROWS_AT_ONCE):
            some = rows[start : start + ROWS_AT_ONCE]
            await add_sections(db, [row | {"indexed": not transcribed_in} for row in some])
        if transcribed_in != old.transcribed_in:
            await apply_change(db, tenant, thought_id, Change(text=text))
        else:
            await _index(db, tenant, thought_id, sum(len(each.text) for each in sections))


def _described(old: FileInfo, reading: _Reading, sections: int, transcribed_in: int | None) -> FileInfo:
    title = " ".join(mask_secrets(reading.about.get("title", ""))[0].split())[:LONGEST_TITLE]
    state = "failed" if reading.end.problem else "read" if has_reader(old.media_type) else "kept"
    found = {
        "state": state,
        "problem": reading.end.problem,
        "title": title or None,
        "sections": sections,
        "has_thumbnail": reading.thumbnail is not None,
        "transcribed_in": transcribed_in,
    }
    return old.model_copy(update=reading.about | found)


async def _note_outcome(db: Db, tenant: Tenant, thought_id: UUID, reading: _Reading) -> None:
    await db.run(
        "UPDATE file SET progress = 1, awaits_reader = :passing, thumbnail = :thumbnail"
        " WHERE thought_id = :id",
        id=thought_id,
        passing=reading.end.passing,
        thumbnail=reading.thumbnail and tenant.keys.seal_bytes(reading.thumbnail, THUMBNAIL, thought_id),
    )


async def _index(db: Db, tenant: Tenant, thought_id: UUID, characters: int) -> None:
    thought = await load_thought(db, tenant, thought_id)
    document = document_of(thought_id, thought.text, thought)
    terms = await tenant.runtime.in_background_if_long(thought.text, blind_terms, tenant, document)
    await index_terms(db, [terms], replace=True)
    await mark_undone(db, "embedded_version", [thought_id])
    await mark_undone(db, "enriched_version", [thought_id])
    is_load = characters > MOST_LIVE_CHARACTERS or thought.origin != "direct"
    await enqueue(db, Job.EMBED, [thought_id], priority=Priority.BULK if is_load else Priority.LIVE)


def _sections(texts: Sequence[Text]) -> list[Section]:
    pieces = (
        (text, piece)
        for text in _stretches(texts)
        for piece in split_text(mask_secrets(text.text)[0], LONGEST_SECTION)
    )
    return [
        Section(section=number, text=piece, page=text.page, seconds=text.seconds, part=text.part)
        for number, (text, piece) in enumerate(pieces, 1)
    ]


def _stretches(texts: Sequence[Text]) -> Iterator[Text]:
    held: Text | None = None
    for text in texts:
        timed = held and held.seconds is not None and text.seconds is not None and held.part == text.part
        if held and timed and (text.seconds or 0) - (held.seconds or 0) < STRETCH_SECONDS:
            held = held.model_copy(update={"text": f"{held.text.strip()} {text.text.strip()}"})
            continue
        if held:
            yield held
        held = text
    if held:
        yield held
