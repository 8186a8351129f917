"""The files of an upload, unpacked as streams. Nothing is written to disk, and bombs are refused."""

import gzip
import io
import json
import re
import stat
import struct
import tarfile
import zipfile
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import PurePosixPath
from typing import IO, Any, NamedTuple

from thoughtkeep.features.transfer.folder import is_hidden
from thoughtkeep.features.transfer.readers.records import MAX_RECORD, Unreadable
from thoughtkeep.language.normal_forms import normalize

BAD_ENCODING = "Its encoding is damaged. Save the file as UTF-8, and import it again."
HEAD_BYTES = 64 * 1024
MAX_FOLDER_DEPTH = 64
LONGEST_PATH = 4_096
# Text packs about 5 to 1, and deflate can do no better than 1,032 to 1.
MAX_RATIO = 500
RATIO_APPLIES_ABOVE = 16 * 1024 * 1024
DIRECTORY_BYTES_A_FILE = 512
ENCRYPTED_OR_PATCHED = 0x61
DAMAGE = (zipfile.BadZipFile, gzip.BadGzipFile, tarfile.TarError, zlib.error, EOFError)
UTF8_FLAG = 0x800
UNICODE_PATH_FIELD = 0x7075

# Zip's own code page is right for "Küche". Of any other, it makes signs and long runs of accents.
_GARBLED = re.compile(r"[^\x00-\x7fÀ-ÖØ-öø-ÿ]|[^\x00-\x7f]{3}")
_ESCAPES = re.compile(r"^/|^[A-Za-z]:/|(?:^|/)\.\.(?:/|$)")


@dataclass
class Allowance:
    """What an upload may still unpack to, its inner archives included."""

    bytes: int = 8 * 1024**3
    files: int = 200_000
    uploaded: int = 0
    unpacked: int = 0

    def spend(self, size: int, files: int = 0) -> None:
        """Take from the allowance, or refuse."""
        if files > self.files:
            raise Unreadable(f"It holds more than the limit of {self.files:,} files. Import it in parts.")
        if size > self.bytes:
            raise Unreadable(
                f"It unpacks to more than the limit of {self.bytes:,} bytes. Import it in parts."
            )
        self.bytes -= size
        self.files -= files
        self.unpacked += size
        # Against the upload itself, since archives can nest, and a zip's files can share their bytes.
        _refuse_bomb(self.unpacked, self.uploaded)


class File(NamedTuple):
    """An open file whose first bytes can be looked at without being consumed."""

    name: str
    stream: "io.BufferedReader[Any]"
    modified: datetime | None = None
    again: "Callable[[], File] | None" = None
    """Opens it a second time."""

    @property
    def path(self) -> PurePosixPath:
        """The name, to take apart."""
        return PurePosixPath(self.name)

    @property
    def size(self) -> int:
        """Its length in bytes, as long as nothing has been read."""
        size = self.stream.seek(0, io.SEEK_END)
        self.stream.seek(0)
        return size

    @property
    def head(self) -> bytes:
        """The first bytes, as long as nothing has been read."""
        return self.stream.peek(HEAD_BYTES)

    @property
    def encoding(self) -> str:
        """By its byte order mark, or else UTF-8."""
        return json.detect_encoding(self.head[:3])

    def text(self) -> str:
        """All of a file that is one note."""
        try:
            text = io.TextIOWrapper(self.stream, self.encoding, errors="surrogateescape").read(MAX_RECORD + 1)
        except UnicodeError:
            raise Unreadable(BAD_ENCODING) from None
        if len(text) > MAX_RECORD:
            raise Unreadable(f"This note is over {MAX_RECORD:,} characters. Split it, or rename it to .txt.")
        return text


class _Stream(io.RawIOBase):
    """Passes reads and seeks on to another stream."""

    def __init__(self, source: IO[bytes] | io.BufferedIOBase) -> None:
        self._source = source

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._source.seek(offset, whence)

    def tell(self) -> int:
        return self._source.tell()

    def readinto(self, buffer: Any) -> int:
        data = self.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def read(self, size: int = -1) -> bytes:
        return self._source.read(size)


class _Listing(_Stream):
    """Refuses a zip's directory of too many files before zipfile makes an object for each."""

    max_files: int | None = None

    def read(self, size: int = -1) -> bytes:
        if self.max_files is None:
            return super().read(size)
        too_many = Unreadable(
            f"It holds more than the limit of {self.max_files:,} files. Import it in parts."
        )
        if size > HEAD_BYTES + self.max_files * DIRECTORY_BYTES_A_FILE:
            raise too_many
        data = super().read(size)
        if data.count(b"PK\x01\x02") > self.max_files:
            raise too_many
        return data


class _TarListing(_Stream):
    """Refuses a header that claims a huge name, which tarfile would read at once."""

    is_listed = False

    def read(self, size: int = -1) -> bytes:
        if not self.is_listed and not 0 <= size <= HEAD_BYTES:
            raise tarfile.ReadError
        return super().read(size)


class _Gunzipped(_Stream):
    """Gzip declares no size that can be trusted, so it is measured as it unpacks."""

    def __init__(self, packed: "io.BufferedReader[Any]", allowance: Allowance) -> None:
        super().__init__(gzip.GzipFile(fileobj=packed))
        self._packed = packed
        self._allowance = allowance

    def read(self, size: int = -1) -> bytes:
        data = super().read(size)
        self._allowance.spend(len(data))
        _refuse_bomb(self.tell(), self._packed.tell())
        return data


def as_file(name: str, source: IO[bytes], modified: datetime | None = None) -> File:
    """Wrap a seekable stream."""
    return File(normalize("NFC", name), io.BufferedReader(_Stream(source), HEAD_BYTES), modified)


def gunzip(file: File, allowance: Allowance) -> File:
    """The file inside a gzip file."""
    stream = io.BufferedReader(_Gunzipped(file.stream, allowance), HEAD_BYTES)
    return File(file.name.removesuffix(".gz"), stream, file.modified)


class Archive(ABC):
    """Files by their names. Its directory has passed every check before any of it is unpacked."""

    is_tar = False

    def __init__(self, file: File, entries: Iterable[tuple[str, Any]]) -> None:
        self.name = file.path.name
        self._entries: dict[str, Any] = {}
        for name, entry in entries:
            _refuse_unsafe(name)
            if _is_content(name):
                self._entries[name] = entry

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __contains__(self, name: str) -> bool:
        return name in self._entries

    @abstractmethod
    def open(self, name: str) -> File:
        """One of its files."""

    @abstractmethod
    def fingerprint(self, name: str) -> object:
        """What tells a file from others without unpacking it."""


class Zip(Archive):
    def __init__(self, file: File, allowance: Allowance) -> None:
        listing = _Listing(file.stream)
        listing.max_files = allowance.files
        try:
            self._zip = zipfile.ZipFile(listing)
        except (NotImplementedError, UnicodeDecodeError) as error:
            raise zipfile.BadZipFile from error
        listing.max_files = None
        # In the order in which they lie, since going backwards in an inner zip unpacks it again.
        entries = sorted(self._zip.infolist(), key=lambda entry: entry.header_offset)
        allowance.spend(sum(entry.file_size for entry in entries), len(entries))
        for entry in entries:
            if entry.header_offset < 0:
                raise zipfile.BadZipFile
            _refuse_bomb(entry.file_size, entry.compress_size)
        files = (entry for entry in entries if not stat.S_ISLNK(entry.external_attr >> 16))
        super().__init__(file, ((_tidy(_unicode_name(entry) or entry.filename), entry) for entry in files))

    def open(self, name: str) -> File:
        entry: zipfile.ZipInfo = self._entries[name]
        if entry.flag_bits & ENCRYPTED_OR_PATCHED:
            raise Unreadable("It is protected by a password. Unpack it, and import the folder.")
        # The other methods unpack a block of any size at once.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Unreadable("It is packed by a method other than deflate. Unpack it, and import the folder.")
        path = PurePosixPath(name)
        is_shown = path.suffix.lower() not in (".json", ".jsonl", ".csv", ".enex", ".zip")
        if is_shown and _unicode_name(entry) is None and _GARBLED.search(path.name):
            raise Unreadable(
                "The zip has its name in an encoding other than UTF-8. Unpack it, and import the folder."
            )
        modified = None
        with suppress(ValueError):
            if entry.date_time[0] > 1980:  # Zip's first year stands for "unknown".
                modified = datetime(*entry.date_time)  # noqa: DTZ001 - zip times are local, with no zone.
        try:
            return as_file(name, self._zip.open(entry), modified)._replace(again=partial(self.open, name))
        except UnicodeDecodeError as error:
            raise zipfile.BadZipFile from error

    def fingerprint(self, name: str) -> object:
        return PurePosixPath(name).name, self._entries[name].file_size, self._entries[name].CRC


class Tar(Archive):
    is_tar = True

    def __init__(self, file: File, allowance: Allowance) -> None:
        listing = _TarListing(file.stream)
        entries = []
        try:
            self._tar = tarfile.TarFile(fileobj=listing, errors="replace")
            for entry in self._tar:
                allowance.spend(abs(entry.size), 1)
                entry.pax_headers = {}
                if entry.isfile() and not entry.issparse() and len(entry.name) <= LONGEST_PATH:
                    entries.append((_tidy(entry.name), entry))
        except (RecursionError, OverflowError) as error:
            raise tarfile.ReadError from error
        listing.is_listed = True
        super().__init__(file, entries)

    def open(self, name: str) -> File:
        return as_file(name, self._tar.extractfile(self._entries[name]) or io.BytesIO())

    def fingerprint(self, name: str) -> object:
        return PurePosixPath(name).name, self._entries[name].size


def _unicode_name(entry: zipfile.ZipInfo) -> str | None:
    if entry.flag_bits & UTF8_FLAG:
        return entry.filename
    extra = entry.extra
    with suppress(UnicodeError):
        while len(extra) >= 4:
            field, size = struct.unpack_from("<HH", extra)
            if field == UNICODE_PATH_FIELD:  # A version and a checksum come first.
                return extra[9 : 4 + size].decode()
            extra = extra[4 + size :]
        return entry.filename.encode("cp437").decode()  # macOS writes UTF-8 names, and does not say so.
    return None


def _tidy(name: str) -> str:
    return normalize("NFC", name.replace("\\", "/").removeprefix("./"))


def _is_content(path: str) -> bool:
    *folders, name = path.split("/")
    hidden = is_hidden(name) or any(folder.startswith(".") or folder == "__MACOSX" for folder in folders)
    return bool(name) and not hidden


def _refuse_unsafe(name: str) -> None:
    if _ESCAPES.search(name):
        raise Unreadable(f"The path {name[:200]!r} leads out of the archive. Pack the folder again.")
    if name.count("/") > MAX_FOLDER_DEPTH:
        raise Unreadable(f"Its folders are nested more than {MAX_FOLDER_DEPTH} deep. Flatten them.")


def _refuse_bomb(size: int, packed: int) -> None:
    if size > RATIO_APPLIES_ABOVE and size > MAX_RATIO * packed:
        raise Unreadable(
            f"It unpacks to over {MAX_RATIO} times its size, as a zip bomb does. "
            "If you trust it, unpack it and import its files."
        )
