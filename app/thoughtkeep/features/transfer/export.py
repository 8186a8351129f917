"""Everything that a user owns, as a zip that is made while it is sent."""

import io
import json
import zipfile
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from typing import IO, Any
from uuid import UUID

from pydantic_core import to_json

from thoughtkeep.core.errors import Gone
from thoughtkeep.core.exports import Line, Part, files
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.files.chunks import read_bytes
from thoughtkeep.features.files.exported import exported_path
from thoughtkeep.features.transfer.markdown_copy import Vault
from thoughtkeep.features.transfer.readers.thoughtkeep import FORMAT, MANIFEST, VERSION
from thoughtkeep.memory.thoughts.exported import read_thoughts
from thoughtkeep.memory.thoughts.schemas import Form

_FORMS: tuple[Form, ...] = ("thought", "note", "file")


class _Outbox(io.RawIOBase):
    """Collects what zipfile writes. It cannot seek, so zipfile never goes back."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def write(self, data: Any) -> int:
        self._pieces.append(bytes(data))
        return len(data)

    def take(self) -> bytes:
        pieces, self._pieces = self._pieces, []
        return b"".join(pieces)


async def export_zip(tenant: Tenant) -> AsyncIterator[bytes]:
    """The zip's bytes. If reading fails they stop before its directory, so it cannot pass for whole."""
    outbox, in_background = _Outbox(), tenant.runtime.in_background
    now = datetime.now(tenant.timezone)
    with zipfile.ZipFile(outbox, "w", zipfile.ZIP_DEFLATED) as archive:

        def table_file(name: str) -> IO[bytes]:
            entry = zipfile.ZipInfo(f"{name}.jsonl", now.timetuple()[:6])
            entry.compress_type = zipfile.ZIP_DEFLATED
            return archive.open(entry, "w", force_zip64=True)

        archive.writestr(MANIFEST, _manifest(tenant, now))
        for name, parts in files().items():
            async with tenant.transaction() as db:
                shares = [(part, await part.read(db, tenant)) for part in parts]
            with table_file(name) as file:
                await in_background(_write_joined, file, shares)
            yield outbox.take()
        kept: dict[UUID, str] = {}
        for form in _FORMS:
            with table_file(f"{form}s") as file:
                async for page in read_thoughts(tenant, form):
                    await in_background(_write_lines, file, page)
                    kept |= {each.id: exported_path(each.id, each.file) for each in page if each.file}
                    yield outbox.take()
        for thought_id, path in kept.items():
            # Not packed: most files are already. One that is purged meanwhile must not spoil the rest.
            entry = zipfile.ZipInfo(path, now.timetuple()[:6])
            with archive.open(entry, "w", force_zip64=True) as file, suppress(Gone):
                async for chunk in read_bytes(tenant, thought_id):
                    await in_background(file.write, chunk)
                    yield outbox.take()
        vault = Vault()
        for form in _FORMS:
            async for page in read_thoughts(tenant, form):
                await in_background(_write_files, archive, vault.files(page))
                yield outbox.take()
        await in_background(_write_files, archive, vault.last_day())
    yield outbox.take()


def _manifest(tenant: Tenant, now: datetime) -> str:
    account = {"email": tenant.email, "timezone": tenant.timezone.key, "language": tenant.language}
    manifest = {"format": FORMAT, "version": VERSION, "exported_at": now.isoformat(), "account": account}
    return json.dumps(manifest, indent=2)


def _write_lines(file: IO[bytes], lines: Iterable[Line]) -> None:
    for line in lines:
        file.write(line.model_dump_json().encode() + b"\n")


def _write_joined(file: IO[bytes], shares: Sequence[tuple[Part[Any], Sequence[Line]]]) -> None:
    blank = {
        name: field.get_default(call_default_factory=True)
        for part, _ in shares
        for name, field in part.line.model_fields.items()
    }
    joined: dict[object, dict[str, Any]] = {}
    for part, lines in shares:
        for line in lines:
            key = getattr(line, part.key) if part.key else len(joined)
            joined.setdefault(key, dict(blank)).update(line.model_dump(mode="json"))
    for fields in joined.values():
        file.write(to_json(fields) + b"\n")


def _write_files(archive: zipfile.ZipFile, texts: Iterable[tuple[str, str]]) -> None:
    for path, text in texts:
        archive.writestr(path, text)
