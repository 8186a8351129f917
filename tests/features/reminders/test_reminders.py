"""Reminders, from a thought's date to a decrypted message at a push service on loopback."""

import asyncio
import json
import os
import time
from base64 import urlsafe_b64decode, urlsafe_b64encode
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo, available_timezones

import http_ece
import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from py_vapid import Vapid

from tests.users import until
from thoughtkeep.features.reminders.send import send_due

SUBSCRIPTIONS = "/api/push-subscriptions"
TEXT = "Dentist appointment tomorrow at 9:30."


class Device:
    """A push service, and the browser behind it."""

    def __init__(self):
        self.key, self.auth = ec.generate_private_key(ec.SECP256R1()), os.urandom(16)
        self.status, self.messages, self.authorizations, self.port = 201, [], [], None

    def subscription(self):
        point = self.key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
        keys = {
            name: urlsafe_b64encode(raw).decode().rstrip("=")
            for name, raw in (("p256dh", point), ("auth", self.auth))
        }
        return {"endpoint": f"http://127.0.0.1:{self.port}/push", "keys": keys}

    async def handle(self, reader, writer):
        _, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
        headers = {name.lower(): value for name, value in (line.split(": ", 1) for line in lines)}
        body = await reader.readexactly(int(headers["content-length"]))
        if self.status == 201:
            self.messages.append(
                json.loads(http_ece.decrypt(body, private_key=self.key, auth_secret=self.auth))
            )
            self.authorizations.append(headers["authorization"])
        writer.write(f"HTTP/1.1 {self.status} X\r\nContent-Length: 0\r\nConnection: close\r\n\r\n".encode())
        writer.close()


@pytest.fixture
async def device():
    device = Device()
    async with await asyncio.start_server(device.handle, "127.0.0.1", 0) as service:
        device.port = service.sockets[0].getsockname()[1]
        yield device


@pytest.fixture
async def admin(new_user, device):
    """Only an admin's subscription may lead to loopback."""
    admin = await new_user(is_admin=True)
    await admin.call("POST", SUBSCRIPTIONS, device.subscription())
    return admin


async def appointment(user, starts_in, stored_ago=timedelta(days=1), status="open"):
    """A thought whose event the real pipeline found, then moved in time."""
    thought = await user.capture(TEXT)
    await user.settled()
    async with user.tenant.transaction() as db:
        await db.run(
            "UPDATE thought SET created_at = now() - :ago::interval, status = :status",
            ago=stored_ago,
            status=status,
        )
        assert await db.run(
            "UPDATE event SET starts_at = now() + :gap, ends_at = now() + :gap + '1 hour'", gap=starts_in
        )
    return thought


async def test_the_clock_has_a_due_reminder_sent_once(admin, device, admin_db):
    thought = await appointment(admin, timedelta(minutes=20))
    tick = await admin_db.fetchval("SELECT command FROM cron.job WHERE jobname = 'thoughtkeep-reminders'")
    for _ in range(2):
        await admin_db.execute(tick)
        await admin.settled()
    await admin.call("POST", SUBSCRIPTIONS, device.subscription())
    await send_due(admin.tenant)

    assert [(each["body"], each["url"]) for each in device.messages] == [(TEXT, f"/thoughts/{thought['id']}")]
    assert Vapid.verify(device.authorizations[0])
    assert device.authorizations[0].endswith((await admin.call("GET", SUBSCRIPTIONS))["public_key"])
    claims = json.loads(urlsafe_b64decode(device.authorizations[0].split(".")[1] + "=="))
    assert claims["aud"] == f"http://127.0.0.1:{device.port}"
    assert 3600 < claims["exp"] - time.time() < 20 * 3600


async def test_a_zone_that_postgres_lacks_does_not_stop_the_clock(admin, new_user, device, admin_db):
    await appointment(admin, timedelta(minutes=20))
    stranger = await new_user(is_admin=True)
    await stranger.call("POST", SUBSCRIPTIONS, device.subscription())
    await appointment(stranger, timedelta(hours=-12))
    await admin_db.execute(
        "UPDATE event SET all_day = true, ends_at = starts_at + '1 day', timezone = 'Mars/Olympus' "
        "WHERE user_id = $1",
        stranger.id,
    )
    tick = await admin_db.fetchval("SELECT command FROM cron.job WHERE jobname = 'thoughtkeep-reminders'")
    await admin_db.execute(tick)
    await until(lambda: len(device.messages) == 2)


async def test_an_old_zone_name_keeps_its_time_under_the_name_that_postgres_has(admin_db):
    known = dict(
        await admin_db.fetch(
            "SELECT name, known_zone(name) FROM unnest($1::text[]) name", available_timezones()
        )
    )
    assert (known["Asia/Calcutta"], known["Europe/Kiev"]) == ("Asia/Kolkata", "Europe/Kyiv")
    for moment in (datetime(2025, 1, 15, tzinfo=UTC), datetime(2025, 7, 15, tzinfo=UTC)):
        for name in known.keys() - {"localtime"}:
            assert (
                moment.astimezone(ZoneInfo(name)).utcoffset()
                == moment.astimezone(ZoneInfo(known[name])).utcoffset()
            ), name


async def test_two_workers_send_it_once(admin, device):
    await appointment(admin, timedelta(minutes=20))
    await asyncio.gather(send_due(admin.tenant), send_due(admin.tenant))
    await admin.settled()
    assert len(device.messages) == 1


@pytest.mark.parametrize(
    "circumstances",
    [
        {"starts_in": timedelta(minutes=45)},
        {"starts_in": timedelta(hours=-2)},
        {"starts_in": timedelta(minutes=20), "status": "completed"},
        {"starts_in": timedelta(minutes=20), "stored_ago": timedelta(minutes=1)},
        {"starts_in": timedelta(minutes=-5), "stored_ago": timedelta(minutes=1)},
    ],
    ids=["too early", "long past", "completed", "just written", "stored after its time"],
)
async def test_what_is_not_due_is_not_sent(admin, device, circumstances):
    await appointment(admin, **circumstances)
    await send_due(admin.tenant)
    assert device.messages == []


async def test_a_failed_delivery_shows_and_is_tried_again(admin, device):
    device.status = 503
    await appointment(admin, timedelta(minutes=20))
    await send_due(admin.tenant)
    await admin.settled()
    assert "http_503" in " ".join((await admin.status())["degraded"])
    device.status = 201
    await send_due(admin.tenant)
    await admin.settled()
    assert len(device.messages) == 1
    assert (await admin.status())["degraded"] == []


async def test_a_subscription_that_the_service_has_dropped_is_dropped(admin, device):
    device.status = 410
    await appointment(admin, timedelta(minutes=20))
    await send_due(admin.tenant)
    await admin.settled()
    assert (await admin.call("GET", SUBSCRIPTIONS))["items"] == []


async def test_a_subscription_ends_with_the_credential_that_made_it(admin, device):
    browser = await admin.with_key(name="browser", scopes=["admin"])
    made = await browser.call("POST", SUBSCRIPTIONS, device.subscription())
    await admin.call("DELETE", f"/api/keys/{made['credential_id']}")
    assert (await admin.call("GET", SUBSCRIPTIONS))["items"] == []


async def test_a_private_address_and_bad_keys_are_refused(user, device):
    subscription = device.subscription()
    assert (await user.client.post(SUBSCRIPTIONS, json=subscription)).json()["code"] == "url_refused"
    subscription["keys"]["p256dh"] = "AAAA"
    assert (await user.client.post(SUBSCRIPTIONS, json=subscription)).json()["code"] == "invalid"


async def test_a_routine_rings_each_time_and_a_guessed_evening_in_the_morning_too(admin, device):
    soon = datetime.now(UTC) + timedelta(minutes=20)
    # A zone in which it is about 09:00, so that the test holds at any hour.
    zone = f"Etc/GMT{(soon.hour - 9 + 14) % 24 - 14:+d}"
    for text in ("Standup meeting every day at 9:30am", "Dentist appointment tomorrow at 5:30"):
        await admin.capture(text)
    await admin.settled()
    async with admin.tenant.transaction() as db:
        await db.run("UPDATE thought SET created_at = now() - interval '9 days'")
        await db.run(
            """
            UPDATE event SET timezone = :zone, starts_at = :soon::timestamptz + shift,
                ends_at = :soon::timestamptz + shift + '1 hour'
            FROM (VALUES (true, interval '-7 days'), (false, '12 hours')) moved (recurs, shift)
            WHERE recurs = (repeat IS NOT NULL)
            """,
            zone=zone,
            soon=soon,
        )
    for _ in range(2):
        await send_due(admin.tenant)
    assert sorted((each["body"][:7], each["title"].endswith("?")) for each in device.messages) == [
        ("Dentist", True),
        ("Standup", False),
    ]


async def test_a_milestone_rings_once_on_its_day_in_the_accounts_zone(admin, device, admin_db):
    zone = f"Etc/GMT{(datetime.now(UTC).hour - 10 + 14) % 24 - 14:+d}"  # It is about 10:00 there.
    await admin_db.execute("UPDATE account SET timezone = $1 WHERE id = $2", zone, admin.id)
    project = await admin.call("POST", "/api/projects", {"label": "Shed"})
    for label in ("Dry", "Painted"):
        await admin.call("POST", f"/api/projects/{project['id']}/milestones", {"label": label})
    async with admin.tenant.transaction() as db:
        await db.run("UPDATE project SET moved_at = now() - interval '2 days'")
        today = datetime.now(ZoneInfo(zone)).date()
        await db.run("UPDATE milestone SET target_date = :day::date + rank - 1", day=today)
    for _ in range(2):
        await send_due(admin.tenant)
    assert [(each["body"], each["url"]) for each in device.messages] == [
        ("Shed: Dry", f"/projects/{project['id']}")
    ]
