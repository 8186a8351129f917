"""An upload: sealed into the database in chunks as it arrives, and read back as a file."""

import asyncio
import io
from collections.abc import AsyncIterator
from concurrent.futures import Future
from typing import Any
from uuid import UUID

from thoughtkeep.core.errors import DatabaseUnavailable, Gone, TooLarge
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant

CHUNK_BYTES = 1024 * 1024


async def save_upload(tenant: Tenant, import_id: UUID, pieces: AsyncIterator[bytes]) -> int:
    """Store a file as it arrives, and give its size."""
    waiting, size, number = bytearray(), 0, 0
    async for piece in pieces:
        size += len(piece)
        refuse_oversize(tenant, size)
        waiting += piece
        while len(waiting) >= CHUNK_BYTES:
            await _save_chunk(tenant, import_id, number, bytes(waiting[:CHUNK_BYTES]))
            del waiting[:CHUNK_BYTES]
            number += 1
    if waiting:
        await _save_chunk(tenant, import_id, number, bytes(waiting))
    return size


async def require_whole(db: Db, import_id: UUID, size: int) -> None:
    """Chunks are not flushed one by one, so a crash of Postgres since the first may have taken some."""
    chunks = await db.value("SELECT count(*) FROM import_chunk WHERE import_id = :id", id=import_id)
    if chunks != -(-size // CHUNK_BYTES):
        raise DatabaseUnavailable("The database stopped during the upload. Send it again.", retry_after=2)


def refuse_oversize(tenant: Tenant, size: int) -> None:
    """Hold an upload to the operator's limit."""
    if size > (limit := tenant.settings.max_import_bytes):
        raise TooLarge(
            f"The file is over the limit of {limit:,} bytes. Import it in parts.", code="upload_too_large"
        )


async def _save_chunk(tenant: Tenant, import_id: UUID, number: int, data: bytes) -> None:
    sealed = tenant.keys.seal_bytes(data, "import_chunk.data", f"{import_id}/{number}")
    async with tenant.transaction() as db:
        await db.run("SET LOCAL synchronous_commit = off")  # The commit that starts the import flushes them.
        await db.insert("import_chunk", import_id=import_id, number=number, data=sealed)


class UploadFile(io.RawIOBase):
    """A stored upload, for a reader in another thread. It holds one chunk at a time."""

    def __init__(self, tenant: Tenant, import_id: UUID, size: int) -> None:
        self._tenant, self._import_id, self._size = tenant, import_id, size
        self._loop = asyncio.get_running_loop()
        self._fetching: Future[bytes] | None = None
        self._number, self._chunk = -1, b""
        self.position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (0, self.position, self._size)[whence]
        if position < 0:
            raise OSError("That is before the start of the file.")
        self.position = position
        return position

    def readinto(self, buffer: Any) -> int:
        if self.position >= self._size:
            return 0
        number, start = divmod(self.position, CHUNK_BYTES)
        if number != self._number:
            self._fetching = asyncio.run_coroutine_threadsafe(self._fetch(number), self._loop)
            self._number, self._chunk = number, self._fetching.result()
        data = self._chunk[start : start + len(buffer)]
        buffer[: len(data)] = data
        self.position += len(data)
        return len(data)

    def close(self) -> None:
        """Also frees a thread that waits for a chunk, which would keep a stopping server alive."""
        super().close()
        if self._fetching:
            self._fetching.cancel()

    async def _fetch(self, number: int) -> bytes:
        async with self._tenant.transaction() as db:
            sealed = await db.value(
                "SELECT data FROM import_chunk WHERE import_id = :id AND number = :number",
                id=self._import_id,
                number=number,
            )
        if sealed is None:
            raise Gone("The upload is no longer there. Import the file again.", code="upload_gone")
        return self._tenant.keys.unseal_bytes(sealed, "import_chunk.data", f"{self._import_id}/{number}")
