"""Fetching Debian 13's packages. The signed release has the index's hash, and the index each package's."""

import hashlib
import lzma
import re
import shutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import httpx2

from thoughtkeep.core.errors import CannotStart
from thoughtkeep.core.store.embedded.programs import run
from thoughtkeep.core.store.embedded.signature import signed_text

SUITE = "dists/trixie"
_ATTEMPTS = 3
# Other repositories name their suites after Debian's too, but have no `-updates`.
_OWN = re.compile(
    r"'((?:https?|mirror\+file):\S+)/dists/(?:bookworm|trixie|forky|stable|testing)-updates/InRelease'"
)
_LISTED = re.compile(r"^https?://\S+", re.MULTILINE)
_REMEDY = "Try again, or name another Debian mirror in THOUGHTKEEP_DEBIAN_MIRROR."


@dataclass(frozen=True)
class File:
    """What a mirror must give for a path."""

    path: str
    size: int
    sha256: str


def own_mirror() -> str:
    """The mirror from which this machine's apt takes Debian itself."""
    sources = run("apt-get", "--print-uris", "update") if shutil.which("apt-get") else ""
    for source in _OWN.findall(sources):
        # Debian's cloud images name a file that lists their mirrors.
        listing = Path(source.removeprefix("mirror+file:"))
        if found := _LISTED.search(
            listing.read_text() if listing.is_absolute() and listing.is_file() else source
        ):
            return found[0]
    raise CannotStart(
        "PostgreSQL is fetched from a Debian mirror, and this machine uses none. Set "
        "THOUGHTKEEP_DEBIAN_MIRROR to the address of one; Debian's website lists them.",
        code="postgres_missing",
    )


def find_packages(
    mirror: httpx2.Client, architecture: str, names: Iterable[str], follows: Callable[[str], bool]
) -> list[File]:
    """These packages and, at any depth, those of their dependencies that `follows` accepts."""
    index = lzma.decompress(fetch(mirror, _index(mirror, architecture))).decode()
    entries = {entry[: entry.find("\n")].removeprefix("Package: "): entry for entry in index.split("\n\n")}
    found: dict[str, File] = {}
    wanted = list(names)
    while wanted:
        if (name := wanted.pop()) not in found:
            fields = dict(re.findall(r"^([\w-]+): (.*)", entries[name], re.MULTILINE))
            found[name] = File(fields["Filename"], int(fields["Size"]), fields["SHA256"])
            needs = f"{fields.get('Pre-Depends', '')},{fields.get('Depends', '')}"
            wanted += filter(follows, re.findall(r"(?:^|,) ?([\w.+-]+)", needs))
    return list(found.values())


def fetch(mirror: httpx2.Client, file: File) -> bytes:
    """A file's bytes, if they are the ones that Debian signed for."""
    content = _get(mirror, file.path)
    if hashlib.sha256(content).hexdigest() != file.sha256:
        raise _failure(mirror, f"{file.path} is not the file that Debian signed")
    return content


def _index(mirror: httpx2.Client, architecture: str) -> File:
    path = f"main/binary-{architecture}/Packages.xz"
    release = signed_text(_get(mirror, f"{SUITE}/InRelease")) or ""
    listed = re.search(rf"^ (\w{{64}}) +(\d+) {re.escape(path)}$", release, re.MULTILINE)
    if not listed:
        raise _failure(mirror, "its list of packages does not carry Debian's signature")
    return File(f"{SUITE}/{path}", int(listed[2]), listed[1])


def _get(mirror: httpx2.Client, path: str) -> bytes:
    for _ in range(_ATTEMPTS):
        try:
            reply = mirror.get(path)
        except httpx2.HTTPError as error:
            cause = f"the connection failed ({type(error).__name__})"
        else:
            if reply.is_success:
                return reply.content
            cause = f"it answered {reply.status_code} for {path}"
    raise _failure(mirror, cause)


def _failure(mirror: httpx2.Client, cause: str) -> CannotStart:
    return CannotStart(
        f"PostgreSQL could not be fetched from {mirror.base_url.host}: {cause}. {_REMEDY}",
        code="postgres_missing",
    )
