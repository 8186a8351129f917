"""Files in an export. Their thoughts go out like any others, and their bytes beside them."""

import re
from pathlib import PurePosixPath
from uuid import UUID

from thoughtkeep.memory.thoughts.schemas import FileInfo

LEFT_OUT = {
    "file": "Made again when its bytes come back and are read.",
    "file_chunk": "No lines: each file goes out whole, at `exported_path`.",
}


def exported_path(thought_id: UUID, file: FileInfo) -> str:
    """Where a file lies in the zip. It keeps its ending, so that it opens. Exports depend on this."""
    suffix = PurePosixPath(file.name).suffix
    return f"files/{thought_id}{suffix if re.fullmatch(r'[.A-Za-z0-9]{2,10}', suffix) else ''}"
