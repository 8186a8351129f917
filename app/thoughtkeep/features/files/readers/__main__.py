"""The reader's process. It takes a request and a file's bytes from its input, until that is closed."""

import io
import os
import resource
import signal
import sys
from collections.abc import Iterator
from contextlib import suppress

from thoughtkeep.features.files.readers import read
from thoughtkeep.features.files.readers.findings import (
    End,
    Finding,
    NotReady,
    Request,
    Stopped,
    Text,
    Unreadable,
)
from thoughtkeep.language.pieces import split_text

NICENESS = 5
LONGEST_TEXT = 100_000
LONGEST_PART = 200


def main(memory_bytes: int) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A core dump would put the file on the disk.
    with suppress(ValueError, OSError):  # A lower limit may be in force, and macOS takes none.
        resource.setrlimit(resource.RLIMIT_DATA, (memory_bytes, memory_bytes))
    os.nice(NICENESS)
    # A service manager sends this to all of the server's processes. Dying would look like a damaged file.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    # The pipes move aside, so that no library's print and no program that a reader calls can touch them.
    source, sink = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for standard in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), standard)
    while line := source.readline():
        request = Request.model_validate_json(line)
        for found in _findings(source.read(request.size), request, memory_bytes):
            sink.write(found.model_dump_json().encode() + b"\n")
            sink.flush()


def _findings(data: bytes, request: Request, memory_bytes: int) -> Iterator[Finding | End]:
    end = End()
    try:
        for found in read(io.BytesIO(data), request):
            yield from _in_pieces(found) if isinstance(found, Text) else [found]
    except Unreadable as error:
        end = End(problem=str(error))
    except NotReady as error:
        end = End(problem=str(error), passing=True)
    except Stopped as error:
        end = End(problem=str(error), stopped=True)
    except MemoryError:
        end = End(problem=f"Reading it needs more memory than the limit of {memory_bytes:,} bytes. Split it.")
    except Exception as error:
        end = End(problem=f"It seems to be damaged ({type(error).__name__}). Save it again, and send that.")
    yield end


def _in_pieces(found: Text) -> Iterator[Text]:
    part = found.part and _storable(found.part)[:LONGEST_PART]
    for piece in split_text(found.text, LONGEST_TEXT):
        yield found.model_copy(update={"text": _storable(piece), "part": part})


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode().replace("\0", "").replace("\r\n", "\n")


if __name__ == "__main__":
    main(int(sys.argv[1]))
