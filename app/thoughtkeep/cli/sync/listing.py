"""What a folder holds. It is only ever read."""

import hashlib
import os
import re
import stat
from dataclasses import dataclass, field
from pathlib import Path

from thoughtkeep.core.errors import Unavailable

# Hidden files, and what editors, browsers and systems leave about.
_IGNORED = re.compile(
    r"(?is)\..*|~\$.*|#.*#|.*(~|\.(tmp|sw[a-p]|bak|part|crdownload|canvas|base))"
    r"|Thumbs\.db|desktop\.ini|Icon\r|lost\+found|node_modules|__MACOSX"
)
_IN_THE_CLOUD = re.compile(r"\.(.+)\.icloud")
_UNSENDABLE = re.compile("[\n\r\ud800-\udfff]")


@dataclass
class Listing:
    hashes: dict[str, str | None] = field(default_factory=dict)
    """By path. None stands for a file that is there, and has nothing to send."""
    troubles: dict[str, str] = field(default_factory=dict)
    is_whole: bool = True
    """False if a folder in it could not be listed, so that nothing can be called missing."""


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._hashed: dict[str, tuple[tuple[int, ...], str]] = {}

    def listing(self) -> Listing:
        """A file is read again only if it has been touched since the last listing."""
        found, waiting = Listing(), [""]
        while waiting:
            inside = waiting.pop()
            try:
                names = sorted(os.listdir(self.root / inside))  # noqa: PTH208 - only the names are wanted.
            except OSError as error:
                if not inside:
                    raise Unavailable(
                        f"Cannot read {self.root}: {error.strerror}. Nothing was changed."
                    ) from None
                found.troubles[inside], found.is_whole = (
                    f"{error.strerror}. Nothing goes to the trash meanwhile.",
                    False,
                )
                continue
            for name in names:
                if evicted := _IN_THE_CLOUD.fullmatch(name):
                    found.hashes[inside + evicted[1]] = None
                elif _IGNORED.fullmatch(name) or inside + name == "logseq":
                    continue
                elif _UNSENDABLE.search(name):
                    found.troubles[ascii(inside + name)] = "Its name is not one line of UTF-8. Rename it."
                elif self._add(found, inside + name):
                    waiting.append(f"{inside}{name}/")
        self._hashed = {path: each for path, each in self._hashed.items() if path in found.hashes}
        if not found.hashes:
            raise Unavailable(
                f"{self.root} holds no files. If it is on a disk, mount that. Nothing was changed."
            )
        return found

    def _add(self, found: Listing, path: str) -> bool:
        """Gives whether it is a folder. A symbolic link is not followed, since it may lead anywhere."""
        try:
            status = (self.root / path).lstat()
        except OSError as error:
            found.troubles[path], found.is_whole = (
                f"{error.strerror}. Nothing goes to the trash meanwhile.",
                False,
            )
            return False
        if stat.S_ISREG(status.st_mode):
            try:
                found.hashes[path] = self._hash(path, status) if status.st_size else None
            except OSError as error:
                found.hashes[path], found.troubles[path] = None, f"{error.strerror}."
        return stat.S_ISDIR(status.st_mode)

    def _hash(self, path: str, status: os.stat_result) -> str:
        mark = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        if path not in self._hashed or self._hashed[path][0] != mark:
            with (self.root / path).open("rb") as file:
                self._hashed[path] = mark, hashlib.file_digest(file, "sha256").hexdigest()
        return self._hashed[path][1]
