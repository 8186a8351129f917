"""The operator's commands, run around storing, recalling and forgetting, with JSON on stdin."""

import asyncio
import logging
import os
import signal
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from pydantic_core import to_json

from thoughtkeep.core.errors import Forbidden, Unavailable
from thoughtkeep.core.settings import Settings
from thoughtkeep.core.settings.core import HookEvent
from thoughtkeep.core.turns import Turns, owner

log = logging.getLogger(__name__)

Payload = Callable[[], Mapping[str, Any]]
"""Called only when the event has a hook, so that having none costs nothing."""

MAX_REASON_LENGTH = 1_000
# A hook needs none of the server's secrets.
PASSED_VARIABLES = ("PATH", "HOME", "LANG", "TZ", "TMPDIR")

_running: set[asyncio.Task[None]] = set()
_post_hook_slots = asyncio.Semaphore(4)
_slots_of_an_owner = Turns(2)


async def before(settings: Settings, event: HookEvent, payload: Payload) -> None:
    """Run an event's pre-hooks in order. The first that fails refuses the operation."""
    for command in settings.hooks.get(event, ()):
        try:
            status, reason = await _run(command, to_json({"event": event, **payload()}), settings)
        except OSError as error:
            cause = "timed out" if isinstance(error, TimeoutError) else "could not be run"
            raise Unavailable(f"The {event} hook {cause}. Tell the operator.", code="hook_failed") from None
        if status != 0:
            raise Forbidden(reason or f"The {event} hook refused this.", code="hook_refused")


def after(settings: Settings, event: HookEvent, payload: Payload) -> None:
    """Start an event's post-hooks, without waiting for them."""
    for command in settings.hooks.get(event, ()):
        task = asyncio.create_task(_notify(event, command, to_json({"event": event, **payload()}), settings))
        _running.add(task)
        task.add_done_callback(_running.discard)


async def _notify(event: HookEvent, command: Sequence[str], stdin: bytes, settings: Settings) -> None:
    try:
        async with _slots_of_an_owner.of(owner.get()), _post_hook_slots:
            status, _ = await _run(command, stdin, settings)
    except OSError as error:
        log.warning("A %s hook failed: %s", event, type(error).__name__)
    else:
        if status != 0:
            log.warning("A %s hook exited with status %s", event, status)


async def _run(command: Sequence[str], stdin: bytes, settings: Settings) -> tuple[int | None, str]:
    process = await asyncio.create_subprocess_exec(
        *command,
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.DEVNULL,
        stderr=asyncio.subprocess.PIPE,
        env={name: os.environ[name] for name in PASSED_VARIABLES if name in os.environ},
        start_new_session=True,
    )
    try:
        _, stderr = await asyncio.wait_for(process.communicate(stdin), settings.hook_timeout)
    except (TimeoutError, asyncio.CancelledError):
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        await process.wait()
        raise
    return process.returncode, stderr.decode(errors="replace").strip()[:MAX_REASON_LENGTH]
