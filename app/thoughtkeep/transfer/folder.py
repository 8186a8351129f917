"""Pack a folder for upload, on the user's own machine."""

import mimetypes
import os
import zipfile
from pathlib import Path
from typing import IO


def pack_folder(folder: Path, target: IO[bytes]) -> None:
    """Zip a folder under its own name, without hidden files, links or media."""
    with zipfile.ZipFile(
        target, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
    ) as archive:
        for parent, folders, names in os.walk(folder, onerror=_raise):
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            for path in (Path(parent, name) for name in sorted(names) if not name.startswith(".")):
                if path.is_file() and not path.is_symlink() and not _is_media(path):
                    inside = os.fsencode(path.relative_to(folder.parent)).decode(errors="replace")
                    archive.write(path, inside)


def _is_media(path: Path) -> bool:
    """Attachments are not imported, so they need not travel."""
    return (mimetypes.guess_type(path)[0] or "").startswith(("image/", "audio/", "video/"))


def _raise(error: OSError) -> None:
    raise error
