"""A recording's samples, from ffmpeg. It is called as a program, since its builds are under the GPL."""

import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from thoughtkeep.features.files.readers.findings import NotReady, Stopped, Unreadable

RATE = 16_000
BLOCK_BYTES = 2**20
ENDED_BY_SIGNAL = 255  # Its exit code after SIGTERM or Ctrl-C.
MISSING = "Recordings are kept but not transcribed, because ffmpeg is missing."
REMEDY = "Install it on the server (on Debian: apt install ffmpeg)."
# A playlist, which ffmpeg would take too, could make it open other files and addresses.
_INPUT = "-protocol_whitelist file -format_whitelist aac,amr,flac,matroska,mov,mp3,ogg,wav -i /dev/stdin"

Samples = NDArray[np.float32]


def is_installed() -> bool:
    return shutil.which("ffmpeg") is not None


def samples_of(stream: BinaryIO, seconds: int) -> Generator[Samples]:
    """The first `seconds` of its sound in one channel, a block at a time."""
    if not is_installed():
        raise NotReady(f"{MISSING} {REMEDY}")
    command = f"ffmpeg -nostdin -v quiet {_INPUT} -vn -t {seconds} -ac 1 -ar {RATE} -f s16le pipe:1".split()
    stream.seek(0)
    with (
        _as_input(stream) as source,
        subprocess.Popen(command, stdin=source, stdout=subprocess.PIPE) as child,
    ):
        assert child.stdout
        while block := child.stdout.read(BLOCK_BYTES):
            yield np.frombuffer(block, "<i2").astype(np.float32) / np.float32(2**15)
    if child.returncode < 0 or child.returncode == ENDED_BY_SIGNAL:
        raise Stopped("ffmpeg was stopped each time. Check the server's memory, and have it read again.")
    if child.returncode:
        raise Unreadable(
            "Its sound cannot be decoded: it is damaged, cut off or copy-protected, or has none. "
            "Save it again, and send that."
        )


@contextmanager
def _as_input(stream: BinaryIO) -> Iterator[BinaryIO]:
    """The bytes, off the disk. A phone puts an m4a's index at its end, so a pipe is the last resort."""
    if sys.platform == "linux":
        with os.fdopen(os.memfd_create("recording"), "w+b") as memory:
            shutil.copyfileobj(stream, memory)
            memory.seek(0)
            yield memory
    else:
        source, sink = os.pipe()
        threading.Thread(target=_feed, args=(stream.read(), sink), daemon=True).start()
        with os.fdopen(source, "rb") as pipe:
            yield pipe


def _feed(data: bytes, sink: int) -> None:
    with suppress(BrokenPipeError), os.fdopen(sink, "wb") as pipe:
        pipe.write(data)
