"""Makes a model's folder appear whole or not at all."""

import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from thoughtkeep.core.inference.prepare.download import download
from thoughtkeep.core.inference.prepared import local_folder


def prepare(
    source: str, folder: Path, convert: Callable[[Path, Path], None], report: Callable[[str], None]
) -> None:
    """Fetch `source`, and let `convert` fill an empty folder from the checkpoint's."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    report("is waiting to be prepared")
    # One lock for the whole cache: servers may share it, and two conversions at once double the peak memory.
    with FileLock(folder.parent / "prepare.lock"):
        if folder.exists():
            return
        downloads, draft = folder.with_suffix(".download"), folder.with_suffix(".draft")
        checkpoint = local_folder(source) or download(source, downloads, report)
        report("is being prepared for this processor")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        convert(checkpoint, draft)
        draft.rename(folder)
        shutil.rmtree(downloads, ignore_errors=True)
