"""The list beside the backups of what was erased or revoked, which keeps a restore from bringing it back.

Each line is `account ID`, `thought ACCOUNT_ID ID CLIENT_KEY`, or one of `accounts.revocations`.
The list only ever grows.
"""

import asyncio
import fcntl
import re
from dataclasses import dataclass
from pathlib import Path
from uuid import UUID

import asyncpg

from thoughtkeep.accounts.revocations import revocation_lines
from thoughtkeep.core.sealing.master import flush_to_disk

ERASED = "erased.txt"
_ID = r"([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})"
_ACCOUNT = re.compile(rf"\baccount {_ID}")
_THOUGHT = re.compile(rf"\bthought {_ID} {_ID} ((?:[0-9a-f]{{2}})+|-)[ \t]*$", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class PurgedThought:
    user_id: UUID
    id: UUID
    client_key: bytes | None


@dataclass(frozen=True)
class Erasures:
    accounts: list[UUID]
    thoughts: list[PurgedThought]
    text: str


async def record_erasures(admin: asyncpg.Connection, folder: Path) -> None:
    """Add the database's tombstones and revocations to the list."""
    lines = await admin.fetchval(
        """
        SELECT ARRAY(
          SELECT 'account ' || id FROM erased_account
          UNION ALL
          SELECT concat_ws(' ', 'thought', user_id, thought_id, coalesce(encode(client_key, 'hex'), '-'))
          FROM purged)
        """
    )
    await asyncio.to_thread(_add, folder, {*lines, *await revocation_lines(admin)})


def copy_erasures(source: Path, folder: Path) -> None:
    """Add another folder's list to this one's."""
    _add(folder, set(_text(source).splitlines()))


def read_erasures(folder: Path) -> Erasures:
    text = _text(folder)
    thoughts = [
        PurgedThought(UUID(user_id), UUID(thought_id), None if key == "-" else bytes.fromhex(key))
        for user_id, thought_id, key in _THOUGHT.findall(text)
    ]
    return Erasures([UUID(each) for each in _ACCOUNT.findall(text)], thoughts, text)


def _text(folder: Path) -> str:
    return (folder / ERASED).read_text(errors="replace") if (folder / ERASED).exists() else ""


def _add(folder: Path, lines: set[str]) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (folder / ERASED).open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        known = _text(folder)
        # A crash may have cut the last line short; it is then written again, on a line of its own.
        if known and not known.endswith("\n"):
            file.write("\n")
        file.writelines(f"{line}\n" for line in sorted(lines - set(known.splitlines())))
    flush_to_disk(folder / ERASED, folder)
