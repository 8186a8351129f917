"""One-time links: to set the server up, to invite someone, to set a password, and to sign a phone in."""

import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal
from uuid import UUID

from thoughtkeep.accounts.accounts import list_accounts
from thoughtkeep.accounts.credentials import hash_secret
from thoughtkeep.core.errors import Gone, Problem
from thoughtkeep.core.runtime import Runtime

LinkKind = Literal["setup", "invitation", "password", "phone"]

LIFETIMES: dict[LinkKind, timedelta] = {
    "setup": timedelta(days=1),
    "invitation": timedelta(days=7),
    "password": timedelta(days=1),
    "phone": timedelta(minutes=5),
}


@dataclass(frozen=True)
class Link:
    kind: LinkKind
    account_id: UUID | None
    """Whose it is; for an invitation, who made it."""
    expires_at: datetime


async def make_link(runtime: Runtime, kind: LinkKind, account_id: UUID | None = None) -> str:
    """Give a new link's path. Only a hash of its secret is kept."""
    secret = secrets.token_urlsafe(24)
    await _add(runtime, secret, Link(kind, account_id, datetime.now(UTC) + LIFETIMES[kind]))
    return f"/link/{secret}"


async def needs_setup(runtime: Runtime) -> bool:
    """Whether the server still lacks an admin."""
    return not any(account.is_admin for account in await list_accounts(runtime))


async def find_link(runtime: Runtime, secret: str) -> Link:
    """Look at a link without using it up: mail scanners and chat previews open links too."""
    return await _get(runtime, "find_link", secret)


@asynccontextmanager
async def redeem(runtime: Runtime, secret: str) -> AsyncIterator[Link]:
    """Use a link up, unless the work is refused: a mistyped form must not cost it."""
    link = await _get(runtime, "take_link", secret)
    try:
        yield link
    except Problem:
        await _add(runtime, secret, link)
        raise


async def _add(runtime: Runtime, secret: str, link: Link) -> None:
    async with runtime.database.shared() as db:
        await db.run(
            "SELECT add_link(:hash, :kind, :account_id, :expires_at)", hash=hash_secret(secret), **vars(link)
        )


async def _get(runtime: Runtime, function: str, secret: str) -> Link:
    async with runtime.database.shared() as db:
        row = await db.first(f"SELECT * FROM {function}(:hash)", hash=hash_secret(secret))
    if row is None:
        raise Gone("This link was used already, or has expired. Ask for a new one.", code="link_gone")
    return Link(row.kind, row.account_id, row.expires_at)
