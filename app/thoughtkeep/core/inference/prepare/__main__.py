"""Prepare SOURCE into FOLDER, with any ADAPTER, printing `state ...` lines, and `error ...` if it fails."""

import sys
from pathlib import Path

from thoughtkeep.core.inference.prepare.folder import prepare
from thoughtkeep.core.inference.prepared import ModelError


def main(source: str, folder: Path, adapter: Path | None = None) -> None:
    def fill(checkpoint: Path, draft: Path) -> None:
        # Imported late: on a first start several of these wait their turn, while the server needs the cores.
        from thoughtkeep.core.inference.prepare.convert import convert

        convert(source, checkpoint, draft, adapter)

    prepare(source, folder, fill, _report)


def _report(state: str) -> None:
    print("state", state, flush=True)


if __name__ == "__main__":
    try:
        main(sys.argv[1], *map(Path, sys.argv[2:]))
    except Exception as error:
        cause = str(error) if isinstance(error, ModelError) else f"preparing it failed with {error!r}"
        print("error", " ".join(cause.split()))
        sys.exit(1)
