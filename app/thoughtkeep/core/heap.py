"""Giving freed memory back to the system. glibc would keep each thread's peak for ever."""

import asyncio
import ctypes
import platform

RETURN_EVERY_SECONDS = 20

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def return_freed_memory() -> None:
    if _GLIBC:
        _GLIBC.malloc_trim(0)


async def keep_returning_freed_memory() -> None:
    while True:
        await asyncio.sleep(RETURN_EVERY_SECONDS)
        await asyncio.to_thread(return_freed_memory)
