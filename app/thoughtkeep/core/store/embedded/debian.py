"""Unpacking Debian 13's PostgreSQL with its own C library, for any Linux: it takes no root, apt or dpkg."""

import io
import logging
import platform
import re
import shutil
import sysconfig
import tarfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2

from thoughtkeep.core.errors import CannotStart
from thoughtkeep.core.store.embedded.mirror import fetch, find_packages
from thoughtkeep.core.store.embedded.programs import run

log = logging.getLogger(__name__)

BINARIES = Path("usr/lib/postgresql/17/bin")
PACKAGES = (
    "postgresql-17",
    "postgresql-client-17",
    "postgresql-17-age",
    "postgresql-17-cron",
    "postgresql-17-pgvector",
)
ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}
# Only the JIT compiler and Debian's Perl wrappers use those left out, which would double the download.
_USED_LIBRARY = re.compile(r"zlib|lib(?!llvm|z3|edit|perl|json-perl|c-l10n|sasl2-modules|.*-common$)")
_UNUSED_FILES = re.compile(
    r"\./usr/(share/(doc|man|locale|postgresql/17/man)|lib/postgresql/17/lib/bitcode)/"
)
_AT_ONCE = 6
_TIMEOUT_SECONDS = 60
_AR_MAGIC, _AR_HEADER = 8, 60


def unpack_postgres(root: Path, mirror_url: str) -> None:
    """Fill `root` with PostgreSQL, its extensions and every library that they load."""
    if platform.machine() not in ARCHITECTURES:
        raise CannotStart(
            f"The built-in database runs on x86-64 and arm64, not on {platform.machine()}. Install "
            "PostgreSQL 17 with pgvector, Apache AGE and pg_cron, or set DATABASE_URL.",
            code="postgres_missing",
        )
    architecture = ARCHITECTURES[platform.machine()]
    with (
        httpx2.Client(base_url=mirror_url, timeout=_TIMEOUT_SECONDS, follow_redirects=True) as mirror,
        ThreadPoolExecutor(_AT_ONCE) as threads,
    ):
        files = find_packages(mirror, architecture, PACKAGES, lambda name: bool(_USED_LIBRARY.match(name)))
        log.info("PostgreSQL is downloading (%.0f MB)", sum(file.size for file in files) / 1e6)
        run("mkdir", "-p", root)
        for package in threads.map(lambda file: fetch(mirror, file), files):
            _extract(package, root)
    _relink(root)
    log.info("PostgreSQL is ready")


def _extract(package: bytes, root: Path) -> None:
    """A package is an ar archive, whose last member is a tar of its files."""
    start = _AR_MAGIC
    while not package.startswith(b"data.tar", start):
        size = int(package[start + 48 : start + 58])
        start += _AR_HEADER + size + size % 2
    with tarfile.open(fileobj=io.BytesIO(package[start + _AR_HEADER :]), mode="r|*") as archive:
        # Python 3.14 would refuse the links to /etc. Debian 12's Python has no `filter` argument yet.
        archive.extraction_filter = getattr(tarfile, "tar_filter", None)
        archive.extractall(root, (member for member in archive if not _UNUSED_FILES.match(member.name)))


def _relink(root: Path) -> None:
    """Point each program at the unpacked loader and libraries, so that it needs none of this machine's."""
    patchelf = shutil.which("patchelf", path=sysconfig.get_path("scripts")) or "patchelf"
    loader = next(root.glob("usr/lib/*-linux-gnu/ld-linux*.so*"))
    for program in (root / BINARIES).iterdir():
        if program.read_bytes().startswith(b"\x7fELF"):
            run(patchelf, "--set-interpreter", loader, program)
            # RPATH, unlike RUNPATH, also holds for the libraries that extensions load.
            run(patchelf, "--force-rpath", "--set-rpath", loader.parent, program)
    run(root / BINARIES / "postgres", "--version")
