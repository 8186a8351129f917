"""Fuzzing the readers of files, of imports and of Debian's lists. Each gives a result or a clear refusal."""

import base64
import gzip
import hashlib
import io
import lzma
import random
import tarfile
import traceback
import warnings
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from itertools import takewhile
from typing import Any
from unittest.mock import patch
from zoneinfo import ZoneInfo

import httpx2
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from evals.faults import samples
from evals.faults.findings import Findings
from evals.faults.mutations import as_bytes, mutated, mutated_bytes, mutated_files
from evals.faults.tries import Tries, Wrong
from evals.files.making import zipped
from evals.releases import RELEASES
from thoughtkeep.core.errors import CannotStart
from thoughtkeep.core.settings import Settings
from thoughtkeep.core.store.embedded import mirror, signature
from thoughtkeep.features.files import readers
from thoughtkeep.features.files.media_types import sniff
from thoughtkeep.features.files.readers.ffmpeg import samples_of
from thoughtkeep.features.files.readers.findings import Request, Thumbnail
from thoughtkeep.features.transfer.readers.detect import read_upload
from thoughtkeep.features.transfer.readers.records import Fault, Reading, Record
from thoughtkeep.features.transfer.readers.walk import Allowance, as_file

KEY = Ed25519PrivateKey.from_private_bytes(bytes(32))
INDEX = "main/binary-amd64/Packages.xz"
PACKAGES = "Package: server\nDepends: libone (>= 1)\nFilename: a\nSize: 1\nSHA256: 0\n\n"
PACKAGES += "Package: libone\nFilename: b\nSize: 1\nSHA256: 0\n"
# ffmpeg takes a while to start.
EXAMPLES_A_RECORDING = 10
HEIC = RELEASES[0].parents[1] / "features/files/readers/label.heic"
_settings = cache(Settings)


def formats(examples: int, seed: int) -> Findings:
    """So many mutations of a sample of each format."""
    findings, chance = Findings(), random.Random(seed)
    tries = Tries(findings)
    for name, files in samples.EXPORTS.items():
        read = _import("a.zip", zipped({path: as_bytes(path, each) for path, each in files.items()}))
        findings.expect(read, f"{name} is no sound sample.")
        for _ in range(examples):
            tries.run(name, _import, *mutated_export(chance, files))
    for name, content in (samples.documents() | samples.pictures() | {"a.heic": HEIC.read_bytes()}).items():
        for _ in range(examples):
            tries.run(name, _read, name, mutated(chance, name, content))
    for name, data in samples.recordings().items():
        for _ in range(-(-examples // EXAMPLES_A_RECORDING)):
            tries.run(name, lambda each: list(samples_of(io.BytesIO(each), 60)), mutated_bytes(chance, data))
    index = lzma.compress(PACKAGES.encode())
    release = signed(f"SHA256:\n {hashlib.sha256(index).hexdigest()} {len(index)} {INDEX}".encode())
    with patch.object(signature, "RELEASE_KEY", KEY.public_key().public_bytes_raw()):
        findings.expect(_find_packages(release, index), "The release is no sound sample.")
        for _ in range(examples):
            tries.run("Word's XML", _read, "a.docx", zipped(mutated_files(chance, samples.WORD_FILES)))
            tries.run("release", _find_packages, mutated(chance, "", release.decode()), index)
            tries.run("signature", _find_packages, _with_mutated_signature(chance, release), index)
            tries.run("index", _find_packages, release, mutated_bytes(chance, index))
    return findings


def mutated_export(chance: random.Random, files: Mapping[str, Any]) -> tuple[str, bytes]:
    """A name and bytes: odd files, bare or in an archive, which may be damaged too."""
    changed = {name: as_bytes(name, each) for name, each in mutated_files(chance, files).items()}
    name, data = next(iter(changed.items()))
    if len(changed) > 1 or chance.random() < 0.2:
        name, data = ("a.zip", zipped({**changed})) if chance.random() < 0.7 else ("a.tar", _tarred(changed))
    elif chance.random() < 0.1:
        data = gzip.compress(data, mtime=0)
    return name, mutated_bytes(chance, data) if chance.random() < 0.1 else data


def signed(text: bytes, key: Ed25519PrivateKey = KEY) -> bytes:
    """A release file as Debian signs it, but with a key of our own."""
    head = b"\x04\x01\x16\x08\x00\x00"
    both = key.sign(hashlib.sha256(text.replace(b"\n", b"\r\n") + head + b"\x04\xff\0\0\0\x06").digest())
    body = head + bytes(4) + b"\x01\x00" + both[:32] + b"\x01\x00" + both[32:]
    armour = base64.encodebytes(bytes([0xC2, len(body)]) + body)
    start = b"-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\n"
    return b"%s%s\n-----BEGIN PGP SIGNATURE-----\n\n%s-----END PGP SIGNATURE-----\n" % (start, text, armour)


def _tarred(files: Mapping[str, bytes]) -> bytes:
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        for name, data in files.items():
            (entry := tarfile.TarInfo(name)).size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return packed.getvalue().rstrip(b"\0") + bytes(1536)


def _import(name: str, data: bytes) -> bool:
    items = read_upload(as_file(name, io.BytesIO(data)), Reading(ZoneInfo("Pacific/Apia")), Allowance())
    kinds = set(map(type, items))
    return Record in kinds and Fault not in kinds


def _read(name: str, data: bytes) -> bool:
    """The models are not ours and only see pixels, so a picture is followed up to its thumbnail."""
    settings = _settings()
    request = Request(
        name=name,
        media_type=sniff(data, name),
        size=len(data),
        language="en",
        cache_dir=settings.cache_dir,
        speech_model=settings.speech_model,
        max_pages=settings.max_file_pages,
        max_pixels=settings.max_file_pixels,
        max_seconds=settings.max_file_seconds,
        max_characters=settings.max_file_characters,
    )
    is_picture = request.media_type.startswith("image/")
    found = readers.read(io.BytesIO(data), request)
    try:
        with warnings.catch_warnings(action="ignore"):
            list(takewhile(lambda each: not (is_picture and isinstance(each, Thumbnail)), found))
    except Exception as error:
        # What a library raises, the reader's process reports as damage. Our own lines must not raise.
        if "thoughtkeep/" in traceback.extract_tb(error.__traceback__)[-1].filename:
            raise
        return False
    return True


def _with_mutated_signature(chance: random.Random, release: bytes) -> bytes:
    armour = release.rpartition(b"\n\n")[2].partition(b"-----")[0]
    return release.replace(armour, base64.encodebytes(mutated_bytes(chance, base64.b64decode(armour))))


def _find_packages(release: bytes, index: bytes) -> bool:
    def answer(request: httpx2.Request) -> httpx2.Response:
        return httpx2.Response(200, content=index if request.url.path.endswith(INDEX) else release)

    client = httpx2.Client(base_url="http://mirror.test", transport=httpx2.MockTransport(answer))
    with client, suppress(CannotStart):
        if [each.path for each in mirror.find_packages(client, "amd64", ["server"], bool)] != ["a", "b"]:
            raise Wrong("it took what was not signed")
        return True
    return False
