"""Unpacking Debian 13's signed PostgreSQL packages into a folder, with no need for root."""

import re
import shutil
import sysconfig
from pathlib import Path
from tempfile import TemporaryDirectory

from thoughtkeep.core.errors import CannotStart
from thoughtkeep.core.store.embedded.programs import run

BINARIES = Path("usr/lib/postgresql/17/bin")
PACKAGES = (
    "postgresql-17",
    "postgresql-client-17",
    "postgresql-17-age",
    "postgresql-17-cron",
    "postgresql-17-pgvector",
)
_KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")
_SUITES = {"bookworm", "trixie", "forky", "oldstable", "stable", "testing"}
_LIBRARY_DEPENDENCY = re.compile(r"Depends: ((?:lib|zlib)\S+)")
# Only the JIT compiler and Debian's Perl wrappers use these, and they would double the download.
_UNUSED_LIBRARY = re.compile(r"lib(llvm|z3|edit|perl|json-perl|c-l10n|sasl2-modules|.*-common$)")
_UNUSED_FILES = ("usr/share/doc", "usr/share/man", "usr/share/locale", "usr/lib/postgresql/17/lib/bitcode")

# apt reads this after the system's settings, so the proxy stays while the hooks and the state go.
_APT_SETTINGS = """
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
#clear APT::Default-Release;
#clear Acquire::IndexTargets::deb::DEP-11;
Dir::Etc::SourceList "{state}/sources.list";
Dir::Etc::SourceParts "{state}/empty";
Dir::Etc::Preferences "{state}/status";
Dir::Etc::PreferencesParts "{state}/empty";
Dir::State "{state}";
Dir::State::Lists "{state}/lists";
Dir::State::status "{state}/status";
Dir::Cache "{state}";
Dir::Cache::pkgcache "pkgcache.bin";
Acquire::Languages "none";
Acquire::Retries "3";
APT::Update::Error-Mode "any";
"""


def unpack_postgres(root: Path) -> None:
    """Fill `root` with PostgreSQL, its extensions and every library that they load."""
    mirror = _mirror()
    run("mkdir", "-p", root)
    with TemporaryDirectory(dir=root) as scratch:
        for package in _download(Path(scratch), mirror):
            run("dpkg-deb", "--extract", package, root)
    for unused in _UNUSED_FILES:
        shutil.rmtree(root / unused, ignore_errors=True)
    _relink(root)


def _mirror() -> str:
    """The Debian mirror that this machine's apt already uses."""
    mirrors = []
    if shutil.which("apt-get") and _KEYRING.exists():
        targets = run("apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI) $(RELEASE)")
        sources = (line.partition(" ") for line in targets.splitlines())
        mirrors = [address for address, _, suite in sources if suite in _SUITES]
    if not mirrors:
        raise CannotStart(
            "Install PostgreSQL 17 with pgvector, Apache AGE and pg_cron (or Docker, and run ./install.sh): "
            "this machine has neither them nor a Debian mirror to fetch them from.",
            code="postgres_missing",
        )
    # Other vendors name their suites after Debian's too.
    return min(mirrors, key=lambda address: not re.search(r"[^/]/debian/?$", address))


def _download(state: Path, mirror: str) -> list[Path]:
    """Fetch the packages with an apt state of our own; apt checks each against Debian's signed index."""
    for folder in ("lists/partial", "archives/partial", "empty"):
        (state / folder).mkdir(parents=True)
    (state / "status").touch()
    (state / "sources.list").write_text(f"deb [signed-by={_KEYRING}] {mirror} trixie main\n")
    settings = state / "apt.conf"
    settings.write_text(_APT_SETTINGS.format(state=state))
    run("apt-get", "-c", settings, "-qq", "update")

    wanted: set[str] = set()
    found = set(PACKAGES)
    while found:
        wanted |= found
        dependencies = run("apt-cache", "-c", settings, "depends", "--important", *found)
        libraries = _LIBRARY_DEPENDENCY.findall(dependencies)
        found = {name for name in libraries if not _UNUSED_LIBRARY.match(name)} - wanted
    run("apt-get", "-c", settings, "-qq", "download", *wanted, cwd=state)
    return sorted(state.glob("*.deb"))


def _relink(root: Path) -> None:
    """Point each program at the unpacked loader and libraries, which are newer than Debian 12's."""
    patchelf = shutil.which("patchelf", path=sysconfig.get_path("scripts")) or "patchelf"
    loader = next(root.glob("usr/lib/*-linux-gnu/ld-linux*.so*"))
    for program in (root / BINARIES).iterdir():
        if program.read_bytes().startswith(b"\x7fELF"):
            run(patchelf, "--set-interpreter", loader, program)
            # RPATH, unlike RUNPATH, also holds for the libraries that extensions load.
            run(patchelf, "--force-rpath", "--set-rpath", loader.parent, program)
    run(root / BINARIES / "postgres", "--version")
