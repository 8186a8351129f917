"""Prepare SOURCE into FOLDER, with any ADAPTER, printing `state ...` lines, and `error ...` if it fails."""

import shutil
import sys
from pathlib import Path

from filelock import FileLock

from thoughtkeep.core.inference.prepare.convert import convert
from thoughtkeep.core.inference.prepare.download import download
from thoughtkeep.core.inference.prepared import ModelError, local_folder


def prepare(source: str, folder: Path, adapter: Path | None = None) -> None:
    """Make `folder` appear whole or not at all."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    _report("is waiting to be prepared")
    # One lock for the whole cache: servers may share it, and two conversions at once double the peak memory.
    with FileLock(folder.parent / "prepare.lock"):
        if folder.exists():
            return
        downloads, draft = folder.with_suffix(".download"), folder.with_suffix(".draft")
        checkpoint = local_folder(source) or download(source, downloads, _report)
        _report("is being prepared for this processor")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        convert(source, checkpoint, draft, adapter)
        draft.rename(folder)
        shutil.rmtree(downloads, ignore_errors=True)


def _report(state: str) -> None:
    print("state", state, flush=True)


if __name__ == "__main__":
    try:
        prepare(sys.argv[1], *map(Path, sys.argv[2:]))
    except Exception as error:
        cause = str(error) if isinstance(error, ModelError) else f"preparing it failed with {error!r}"
        print("error", " ".join(cause.split()))
        sys.exit(1)
