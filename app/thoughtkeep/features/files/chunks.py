"""A file's bytes: sealed into the database as they arrive, and given back a chunk at a time."""

import asyncio
import hashlib
import re
from collections.abc import AsyncIterable, AsyncIterator
from contextlib import suppress
from dataclasses import dataclass
from uuid import UUID, uuid4

from thoughtkeep.core.errors import DatabaseUnavailable, Gone, Invalid, TooLarge
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.files.media_types import HEAD_BYTES

# What is stored depends on it.
CHUNK_BYTES = 1024 * 1024
LONGEST_NAME = 255
_SEALED_AS = "file_chunk.data"
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Upload:
    """Bytes that are stored, and belong to no thought yet."""

    id: UUID
    size: int
    sha256: str
    head: bytes


def plain_name(name: str) -> str:
    """A file's name without its folders, and without what would hide its ending."""
    return _UNPRINTABLE.sub("", re.split(r"[/\\]", name)[-1]).strip()[-LONGEST_NAME:] or "file"


class Uploads:
    """`async with Uploads(tenant) as uploads`: what no thought has claimed by the end is removed."""

    def __init__(self, tenant: Tenant) -> None:
        self._tenant = tenant
        self._ids: list[UUID] = []
        self._sizes: dict[UUID, int] = {}

    async def __aenter__(self) -> "Uploads":
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._ids:
            await asyncio.shield(self._drop_unclaimed())

    async def receive(self, pieces: AsyncIterable[bytes], least_size: int = 0) -> Upload:
        """Store bytes as they come. `least_size` lets a file that is past a limit be refused at once."""
        tenant, file_id = self._tenant, uuid4()
        async with tenant.transaction() as db:
            claimed = await db.column(
                "SELECT id FROM file WHERE id = ANY(:ids) AND thought_id IS NOT NULL", ids=list(self._sizes)
            )
            self._sizes = {each: size for each, size in self._sizes.items() if each not in claimed}
            used = await _used_bytes(db) + sum(self._sizes.values())
            _refuse_oversize(tenant, least_size, used)
            await db.insert("file", id=file_id)
        self._ids.append(file_id)
        waiting, digest, head, size, number = bytearray(), hashlib.sha256(), b"", 0, 0
        async for piece in pieces:
            size += len(piece)
            _refuse_oversize(tenant, size, used)
            digest.update(piece)
            head += piece[: HEAD_BYTES - len(head)]
            waiting += piece
            while len(waiting) >= CHUNK_BYTES:
                await _save_chunk(tenant, file_id, number, bytes(waiting[:CHUNK_BYTES]))
                del waiting[:CHUNK_BYTES]
                number += 1
        if not size:
            raise Invalid("file: it is empty. Send one that holds something.", code="empty_file")
        if waiting:
            await _save_chunk(tenant, file_id, number, bytes(waiting))
        self._sizes[file_id] = size
        return Upload(file_id, size, digest.hexdigest(), head)

    async def _drop_unclaimed(self) -> None:
        # If this fails, or a crash comes first, the database's clock removes them after a day.
        with suppress(DatabaseUnavailable):
            async with self._tenant.transaction() as db:
                await db.run("DELETE FROM file WHERE thought_id IS NULL AND id = ANY(:ids)", ids=self._ids)


async def claim(db: Db, tenant: Tenant, upload: Upload, thought_id: UUID) -> None:
    """Make an upload a thought's file, in place of any that it had."""
    # Uploads that ran side by side must not each fit into the same free room.
    await db.run("SELECT pg_advisory_xact_lock(hashtextextended('file' || current_tenant(), 0))")
    await db.run("DELETE FROM file WHERE thought_id = :id", id=thought_id)
    _refuse_oversize(tenant, upload.size, await _used_bytes(db))
    # Chunks are not flushed one by one, so a crash of Postgres since then may have taken some.
    claimed = await db.run(
        "UPDATE file SET thought_id = :thought_id, size = :size"
        " WHERE id = :id AND (SELECT count(*) FROM file_chunk WHERE file_id = :id) = :chunks",
        id=upload.id,
        thought_id=thought_id,
        size=upload.size,
        chunks=-(-upload.size // CHUNK_BYTES),
    )
    if not claimed:
        raise DatabaseUnavailable("The database stopped during the upload. Send it again.", retry_after=2)


async def read_bytes(
    tenant: Tenant, thought_id: UUID, start: int = 0, stop: int | None = None
) -> AsyncIterator[bytes]:
    """The bytes of a thought's file from `start` up to `stop`. No connection is held between chunks."""
    async with tenant.transaction() as db:
        file = await db.first(
            "SELECT id, size FROM file"
            " WHERE thought_id = :id AND EXISTS (SELECT FROM thought WHERE id = :id)",
            id=thought_id,
        )
    if file is None:
        raise _gone()
    stop = file.size if stop is None else stop
    for number in range(start // CHUNK_BYTES, -(-stop // CHUNK_BYTES)):
        async with tenant.transaction() as db:
            sealed = await db.value(
                "SELECT data FROM file_chunk WHERE file_id = :id AND number = :number",
                id=file.id,
                number=number,
            )
        if sealed is None:
            raise _gone()
        offset = number * CHUNK_BYTES
        chunk = tenant.keys.unseal_bytes(sealed, _SEALED_AS, f"{file.id}/{number}")
        yield chunk[max(0, start - offset) : stop - offset]


def _gone() -> Gone:
    return Gone("The file was erased meanwhile.", code="file_gone")


async def _used_bytes(db: Db) -> int:
    return int(await db.value("SELECT coalesce(sum(size), 0) FROM file"))


def _refuse_oversize(tenant: Tenant, size: int, used: int) -> None:
    if size > (limit := tenant.settings.max_file_bytes):
        raise TooLarge(
            f"The file is over the limit of {limit:,} bytes. Make it smaller, or split it.",
            code="file_too_large",
        )
    if size > 0 and used + size > (quota := tenant.settings.max_account_file_bytes):
        raise TooLarge(
            f"With this one, your files would be over the limit of {quota:,} bytes. Erase some for good: "
            "those in the trash count too.",
            code="file_quota_reached",
        )


async def _save_chunk(tenant: Tenant, file_id: UUID, number: int, data: bytes) -> None:
    sealed = tenant.keys.seal_bytes(data, _SEALED_AS, f"{file_id}/{number}")
    async with tenant.transaction() as db:
        await db.run("SET LOCAL synchronous_commit = off")  # The commit that claims the file flushes them.
        await db.run(
            "INSERT INTO file_chunk (file_id, number, data)"
            " SELECT id, :number, :data FROM file WHERE id = :id",
            id=file_id,
            number=number,
            data=sealed,
        )
