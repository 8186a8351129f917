"""The files that tools name, which only the bridge opens: the server never sees a path."""

import json
import os
import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from pathspec import GitIgnoreSpec

from thoughtkeep.core.errors import Conflict, Invalid, NotFound, TooLarge

MAX_FILE_BYTES = 1024 * 1024
MAX_SENT_BYTES = 3 * 1024 * 1024
MAX_PACK_BYTES = 12 * 1024 * 1024
PROJECT_DEPTH = 3
EXPORT_HEADING = "# Memories of "

_AT_THE_TOP = ("readme.md", ".editorconfig", "package.json", "pyproject.toml")
_ANYWHERE = ("claude.md", "agents.md", "*.csproj")
_VENDORED = ("node_modules", "site-packages", "__pycache__")

Ignores = list[tuple[Path, GitIgnoreSpec]]


def project_files(root: Path) -> list[Path]:
    """The files in which a project describes itself."""

    def wanted(path: Path) -> bool:
        patterns = _ANYWHERE + _AT_THE_TOP if path.parent == root else _ANYWHERE
        return any(fnmatch(path.name.lower(), pattern) for pattern in patterns)

    return list(_walk(root, _ignores_above(root, root), wanted, PROJECT_DEPTH))


def intake_content(
    root: Path, path: str | None = None, pattern: str = "*.md", recursive: bool = True
) -> dict[str, Any]:
    """The `content` and `scope` of an intake: the project's own files, or those that a path names."""
    target = resolve(root, path or ".")
    scope = None
    if path is None and pattern == "*.md":
        files, scope = project_files(root), "project"
    elif target.is_dir():
        ignores = _ignores_above(root, target)
        name = pattern.removeprefix("**/")
        files = list(_walk(target, ignores, lambda file: file.match(name), 64 if recursive else 0))
        scope = f"{_shown(root, target)}/{'**/' if recursive else ''}{name}"
    else:
        files = [target]
    content = {_shown(root, file): read_text(file, MAX_FILE_BYTES) for file in files}
    if sum(map(len, content.values())) > MAX_SENT_BYTES:
        raise TooLarge(f"These files hold over {MAX_SENT_BYTES:,} characters. Take in one folder at a time.")
    return {"content": content, "scope": scope}


def resolve(root: Path, path: str) -> Path:
    """A path as an agent means it: from the top of its checkout."""
    return (root / Path(path).expanduser()).resolve()


def read_text(path: Path, limit: int) -> str:
    """A file's text, if it is no larger than the limit."""
    if not path.is_file():
        raise NotFound(f"There is no file {path}. A relative path starts at the top of the repository.")
    if path.stat().st_size > limit:
        raise TooLarge(f"{path} is over the limit of {limit:,} bytes. Split it, or leave it out.")
    try:
        data = path.read_bytes()
    except OSError as error:
        raise Invalid(f"Cannot read {path}: {error.strerror}.") from None
    return data.decode(json.detect_encoding(data[:3]), errors="replace")


def write_export(path: Path, content: str) -> None:
    """Write a pack or a Markdown export. It may replace an earlier one, and no other file."""
    if path.exists() and not _is_export(path):
        raise Conflict(f"{path} exists and is not an earlier export. Choose another path.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content, encoding="utf-8")
    except OSError as error:
        raise Invalid(f"Cannot write {path}: {error.strerror}. Choose another path.") from None


def _is_export(path: Path) -> bool:
    if not path.is_file():
        return False
    text = read_text(path, MAX_PACK_BYTES)
    return not text or text.startswith(EXPORT_HEADING) or (text[0] == "{" and '"applicablePackages":' in text)


def _shown(root: Path, path: Path) -> str:
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()


def _ignores_above(root: Path, folder: Path) -> Ignores:
    above = [parent for parent in reversed(folder.parents) if parent.is_relative_to(root)]
    sources = [(root, root / ".git/info/exclude"), *((parent, parent / ".gitignore") for parent in above)]
    return [(base, _spec(file)) for base, file in sources if file.is_file() and folder.is_relative_to(base)]


def _spec(file: Path) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines(filter(_is_pattern, read_text(file, MAX_FILE_BYTES).splitlines()))


def _is_pattern(line: str) -> bool:
    """Git passes over a line that is no valid pattern, such as `build\\`."""
    try:
        GitIgnoreSpec.from_lines([line])
    except (ValueError, re.error):
        return False
    return True


def _is_ignored(path: Path, ignores: Ignores, *, is_folder: bool) -> bool:
    for base, spec in reversed(ignores):  # The nearest .gitignore that speaks of it decides.
        verdict = spec.check_file(path.relative_to(base).as_posix() + "/" * is_folder).include
        if verdict is not None:
            return verdict
    return False


def _walk(folder: Path, ignores: Ignores, wanted: Callable[[Path], bool], depth: int) -> Iterator[Path]:
    """Links are not followed, since a cloned repository could point one at any file of its reader's."""
    if (folder / ".gitignore").is_file():
        ignores = [*ignores, (folder, _spec(folder / ".gitignore"))]
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        path = Path(entry)
        if entry.is_file(follow_symlinks=False):
            if wanted(path) and not _is_ignored(path, ignores, is_folder=False):
                yield path
        elif depth and _is_ours(entry) and not _is_ignored(path, ignores, is_folder=True):
            yield from _walk(path, ignores, wanted, depth - 1)


def _is_ours(folder: os.DirEntry[str]) -> bool:
    return (
        folder.is_dir(follow_symlinks=False)
        and not folder.name.startswith(".")
        and folder.name not in _VENDORED
        and os.access(folder, os.R_OK | os.X_OK)
        and not Path(folder, ".git").exists()
    )
