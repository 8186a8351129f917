"""The reader's process, from the server's side. A file goes to it through a pipe, and never to the disk."""

import asyncio
import os
import signal
import subprocess
import sys
from collections.abc import AsyncGenerator, AsyncIterable
from contextlib import suppress
from uuid import UUID

from pydantic import TypeAdapter, ValidationError

from thoughtkeep.core.settings import Settings
from thoughtkeep.features.files.readers.findings import End, Finding, Request

COMMAND = (sys.executable, "-P", "-m", "thoughtkeep.features.files.readers")
LONGEST_LINE = 4 * 2**20
# It parses what strangers wrote, so it is told neither the master key nor the database's password.
_WITHHELD = ("THOUGHTKEEP_", "DATABASE_", "TENANT_MASTER_", "PG")
_LINE: TypeAdapter[Finding | End] = TypeAdapter(Finding | End)


class _Reader:
    """Serves one account, so that what a bad file does to it reaches nobody else's."""

    def __init__(self, user_id: UUID, process: asyncio.subprocess.Process) -> None:
        assert process.stdin and process.stdout
        self.user_id, self.process = user_id, process
        self.input, self.output = process.stdin, process.stdout
        self.timer: asyncio.TimerHandle | None = None

    def end(self) -> None:
        if self in _idle:
            _idle.remove(self)
        if self.process.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)  # With any program that it has called.
        self.input.close()


_idle: list[_Reader] = []


async def read_apart(
    settings: Settings, user_id: UUID, request: Request, data: AsyncIterable[bytes]
) -> AsyncGenerator[Finding | End]:
    """What a reader finds in a file. The last is always an `End`, however the process fares."""
    reader, end = await _take(settings, user_id), None
    deadline = asyncio.get_running_loop().time() + settings.reader_seconds
    try:
        with suppress(ConnectionError):  # It has died, which the first line shows.
            reader.input.write(request.model_dump_json().encode() + b"\n")
            async for piece in data:
                reader.input.write(piece)
                await asyncio.wait_for(reader.input.drain(), settings.reader_silence_seconds)
        while not isinstance(found := await _next(reader, settings, deadline), End):
            yield found
        end = found
    except TimeoutError:
        end = End(problem="Reading it took longer than the limit. Split it, or save it again.")
    finally:
        if end and not end.problem:
            reader.timer = asyncio.get_running_loop().call_later(settings.reader_idle_seconds, reader.end)
            _idle.append(reader)
        else:
            reader.end()
    yield end


async def _next(reader: _Reader, settings: Settings, deadline: float) -> Finding | End:
    async with asyncio.timeout_at(deadline), asyncio.timeout(settings.reader_silence_seconds):
        try:
            return _LINE.validate_json(await reader.output.readline())
        except (ValidationError, ValueError):
            return End(
                problem="Its reader stopped: the file is damaged, or needs more memory than the limit of "
                f"{settings.reader_memory_bytes:,} bytes. Split it, or save it again.",
                stopped=True,
            )


async def _take(settings: Settings, user_id: UUID) -> _Reader:
    """The account's idle reader, which has its models loaded, or else a new one in place of another's."""
    for reader in _idle:
        if reader.user_id == user_id and reader.process.returncode is None:
            _idle.remove(reader)
            if reader.timer:
                reader.timer.cancel()
            return reader
    if _idle:
        _idle[0].end()
    process = await asyncio.create_subprocess_exec(
        *COMMAND,
        str(settings.reader_memory_bytes),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,  # A library's warning may quote the file.
        env={name: value for name, value in os.environ.items() if not name.startswith(_WITHHELD)},
        limit=LONGEST_LINE,
        start_new_session=True,  # Ctrl-C is for the server: here it would look like a damaged file.
    )
    return _Reader(user_id, process)
