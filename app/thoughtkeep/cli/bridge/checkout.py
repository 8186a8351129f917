"""Which repository a folder belongs to. Every clone and worktree of it gives the same name."""

import os
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

MAX_LOCAL_CLONES = 5

_URL = re.compile(
    r"(?:[\w+]+://(?:[^/]*@)?(?P<host>[^/:]+)(?::\d*)?/|(?:[^/@]*@)?(?P<scp>[^/:\\]{2,}):(?!//))(.+)"
)
# Where a host's SSH and HTTPS addresses differ by more than their form.
_HOST_SPELLINGS = re.compile(r"^(?:ssh|altssh|www)\.|(?<=dev\.azure\.com)/v3(?=/)|/_git(?=/)|/scm(?=/.+/)")


class Checkout(NamedTuple):
    """A repository's name, and the top folder of this copy of it."""

    name: str
    root: Path


def find_checkout(folder: Path, name: str | None = None) -> Checkout:
    """The checkout that holds a folder, named by its remote, or else by its folder."""
    root = Path(_git(folder, "rev-parse", "--show-toplevel") or folder).resolve()
    return Checkout(name or _name(root, MAX_LOCAL_CLONES), root)


def repository_meant(checkout: Checkout, target: str) -> str:
    """The name for a remote's URL, or for a path to another checkout. Anything else is a name already."""
    if "://" in target or "@" in target:
        return remote_name(target) or target
    if target.startswith((".", "~")) or Path(target).is_absolute():
        folder = checkout.root / Path(target).expanduser()
        return find_checkout(folder).name if folder.is_dir() else target
    return target


def remote_name(url: str) -> str | None:
    """`host/owner/name` for a remote's URL, without any credentials. A local path has none."""
    parts = _URL.fullmatch(url.strip())
    if not parts:
        return None
    name = f"{parts['host'] or parts['scp']}/{parts[3].strip('/')}".lower().removesuffix(".git")
    return _HOST_SPELLINGS.sub("", name)


def _name(root: Path, hops: int) -> str:
    remotes = _git(root, "remote").split()
    if remotes:
        url = _git(root, "remote", "get-url", "origin" if "origin" in remotes else remotes[0])
        if name := remote_name(url):
            return name
        source = root / url.removeprefix("file://")
        if hops and source.is_dir():
            return _name(source.resolve(), hops - 1)
    # Worktrees share the first one's git folder.
    shared = (root / _git(root, "rev-parse", "--git-common-dir")).resolve()
    return (shared.parent if shared.name == ".git" else shared).name.removesuffix(".git") or "root"


def _git(folder: Path, *arguments: str) -> str:
    """What git prints, which is nothing outside a repository or on a machine without it."""
    command = ["git", "-C", str(folder), *arguments]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
    except FileNotFoundError:
        return ""
    return os.fsdecode(done.stdout).strip()
