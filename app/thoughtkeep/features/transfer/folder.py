"""Pack a folder or a note for upload, on the user's own machine."""

import os
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO


def needs_packing(path: Path) -> bool:
    """A note may have no date but its file's, which only a zip carries to the server."""
    return path.is_dir() or path.suffix.lower() in (".md", ".markdown", ".txt")


def pack(source: Path, target: IO[bytes]) -> None:
    """Zip a file, or a folder under its own name, without hidden files or links."""
    with zipfile.ZipFile(
        target, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
    ) as archive:
        for path in _walk(source) if source.is_dir() else [source]:
            inside = os.fsencode(path.relative_to(source.parent)).decode(errors="replace")
            archive.write(path, inside.lstrip("."))  # What was named is wanted, hidden or not.


def is_hidden(name: str) -> bool:
    """Whether a file is a program's own. Keep names its files by their titles, such as ".NET tips"."""
    return name.startswith("._") or (name.startswith(".") and not name.endswith((".json", ".html")))


def _walk(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder, onerror=_raise):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for path in (Path(parent, name) for name in sorted(names) if not is_hidden(name)):
            if path.is_file() and not path.is_symlink():
                yield path


def _raise(error: OSError) -> None:
    raise error
