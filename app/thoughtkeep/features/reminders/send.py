"""Deliver the reminders that are due, once to each browser."""

import json
import time
from collections.abc import Sequence
from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit
from uuid import UUID

from babel import localedata
from babel.dates import format_date, format_time
from py_vapid import Vapid

from thoughtkeep.core.outbound import Unreachable, UrlRefused, fetch
from thoughtkeep.core.store.database import Db, Row
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.reminders.subscriptions import may_be_private, push_key
from thoughtkeep.memory.graph.agenda import labels_of, with_subjects
from thoughtkeep.memory.thoughts.read import load_thoughts

BODY_LENGTH = 300
# How long the push service keeps a message for a phone that is switched off.
KEEP_SECONDS = 4 * 3600
# Services refuse a token that is good for over 24 hours by their clock, or has run out by it.
TOKEN_SECONDS = 12 * 3600
UNSUBSCRIBED = ("http_404", "http_410")


async def send_due(tenant: Tenant) -> None:
    """Send what is due. What fails is due again at the next tick, until its time has passed."""
    async with tenant.transaction() as db:
        due = await db.all(
            """
            SELECT d.*, s.details, s.endpoint_key FROM due_reminder d
            JOIN push_subscription s ON s.id = d.subscription_id ORDER BY starts_at
            """
        )
        texts = await _texts(db, tenant, due)
        key = await push_key(db, tenant)
    failing = set()
    for row in due:
        if row.subscription_id in failing or row.subject_id not in texts or not await _claim(tenant, row):
            continue
        details = tenant.keys.unseal_json(row.details, "push_subscription.details", row.endpoint_key.hex())
        failure = await _push(tenant, key, details, _message(tenant, row, texts[row.subject_id]))
        await _settle(tenant, row, failure)
        if failure:
            failing.add(row.subscription_id)


async def _texts(db: Db, tenant: Tenant, due: Sequence[Row]) -> dict[UUID, str]:
    """What each reminder says: its thought, or else the label of its milestone or project."""
    thoughts = await load_thoughts(db, tenant, [row.thought_id for row in due if row.thought_id])
    told = await with_subjects(db, tenant, [(each.id, each.text) for each in thoughts.values()])
    dates = [row for row in due if row.thought_id is None]
    labels = await labels_of(db, tenant, dates)
    return dict(zip([*thoughts, *(row.subject_id for row in dates)], told + labels, strict=True))


async def _claim(tenant: Tenant, row: Row) -> bool:
    """Record it before sending: a crash in between then costs a reminder, but none rings twice."""
    async with tenant.transaction() as db:
        claimed = await db.run(
            """
            INSERT INTO reminder_sent (subscription_id, thought_id, milestone_id, project_id, starts_at)
            SELECT subscription_id, thought_id, milestone_id, project_id, starts_at FROM due_reminder
            WHERE (subscription_id, subject_id, starts_at) = (:subscription_id, :subject_id, :starts_at)
            ON CONFLICT DO NOTHING
            """,
            **row._asdict(),
        )
    return claimed > 0


async def _settle(tenant: Tenant, row: Row, failure: str | None) -> None:
    async with tenant.transaction() as db:
        if failure in UNSUBSCRIBED:
            await db.run("DELETE FROM push_subscription WHERE id = :id", id=row.subscription_id)
            return
        await db.run(
            "UPDATE push_subscription SET failure = :failure WHERE id = :id",
            id=row.subscription_id,
            failure=failure,
        )
        if failure:
            await db.run(
                """
                DELETE FROM reminder_sent
                WHERE (subscription_id, subject_id, starts_at) = (:subscription_id, :subject_id, :starts_at)
                """,
                **row._asdict(),
            )


def _message(tenant: Tenant, row: Row, text: str) -> dict[str, str]:
    start = tenant.localize(row.starts_at)
    locale = tenant.language if localedata.exists(tenant.language) else "en"
    readings = [start, start + timedelta(hours=12)] if row.unsure else [start]
    clock = " / ".join(format_time(each, "short", locale=locale) for each in readings) + "?" * row.unsure
    return {
        "title": format_date(start, "full", locale) if row.all_day else clock,
        "body": text if len(text) <= BODY_LENGTH else f"{text[:BODY_LENGTH]}…",
        "url": f"/thoughts/{row.thought_id}" if row.thought_id else f"/projects/{row.project_id}",
        # If a retry follows a delivery whose reply was lost, the device replaces the first notification.
        "tag": f"{row.subject_id}/{start.isoformat()}",
    }


async def _push(tenant: Tenant, key: Vapid, details: dict[str, Any], message: dict[str, str]) -> str | None:
    """Give a code for what went wrong, or None. pywebpush only encrypts: its own client has no URL guard."""
    from pywebpush import WebPusher  # It loads two HTTP clients, which most servers never need.

    service = urlsplit(details["endpoint"])
    claims = {
        "aud": f"{service.scheme}://{service.netloc}",
        "sub": _contact(tenant),
        "exp": int(time.time()) + TOKEN_SECONDS,
    }
    headers = {"Content-Encoding": "aes128gcm", "TTL": str(KEEP_SECONDS), "Urgency": "high"}
    encrypted = WebPusher(details).encode(json.dumps(message, ensure_ascii=False).encode())
    try:
        response = await fetch(
            details["endpoint"],
            method="POST",
            headers=headers | key.sign(claims),
            content=encrypted["body"],
            allow_private=may_be_private(tenant),
        )
    except (UrlRefused, Unreachable) as error:
        return error.code
    return None if response.is_success else f"http_{response.status_code}"


def _contact(tenant: Tenant) -> str:
    """Push services insist on a contact. The server's address tells them least about the user."""
    host = urlsplit(tenant.settings.public_url or "").hostname
    return f"https://{host}" if host and "." in host else "mailto:nobody@example.org"
