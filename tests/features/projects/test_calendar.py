import asyncio
import subprocess
import sys
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import icalendar

from tests.users import http_client
from thoughtkeep.memory.graph.agenda import load_agenda


async def test_the_feed_lists_what_is_due_until_it_is_revoked(new_user, other_user, server):
    user = await new_user(timezone="Europe/Berlin")
    await user.call(
        "POST", "/api/projects", {"label": "Move; house,\nEND:VEVENT", "target_date": "2099-06-01"}
    )
    await user.capture("Dentist appointment on 5 March 2099 at 15:00")
    await user.capture("I must file the tax return by 31 July 2099")
    done = await user.capture("I must pay the fine by 2 April 2099")
    await user.call("PATCH", f"/api/thoughts/{done['id']}", {"status": "completed"})
    await other_user.call("POST", "/api/projects", {"label": "Theirs", "target_date": "2099-06-02"})
    await user.settled()

    old, new = [(await user.call("POST", "/api/calendar"))["url"] for _ in range(2)]
    async with http_client(server.url) as app:
        feed = await app.get(new)
        assert feed.headers["Content-Type"].startswith("text/calendar")
        assert {
            str(event["summary"]): event.start for event in icalendar.Calendar.from_ical(feed.content).events
        } == {
            "Dentist appointment on 5 March 2099 at 15:00": datetime(2099, 3, 5, 14, tzinfo=UTC),
            "I must file the tax return by 31 July 2099": date(2099, 7, 31),
            "Move; house, END:VEVENT": date(2099, 6, 1),
        }
        as_bearer = {"Authorization": f"Bearer {new.partition('key=')[2]}"}
        assert (await app.get("/api/thoughts", headers=as_bearer)).status_code == 401
        for refused in (old, "/api/calendar.ics", f"/api/calendar.ics?key={user.api_key}"):
            assert (await app.get(refused)).status_code == 401
        await user.call("DELETE", "/api/calendar")
        assert (await app.get(new)).status_code == 401


async def test_khal_shows_each_series_when_the_agenda_does_across_summer_time(new_user, server, tmp_path):
    user = await new_user(timezone="Europe/Berlin")
    year = datetime.now(UTC).year + 2
    for text in (
        "Gym every Monday at 7am",
        "Choir every other Thursday at 7:30pm",
        "Standup every weekday at 9:15am",
        f"Pills every day at 8pm until 2 April {year}",
        "Jeden letzten Freitag im Monat um 18 Uhr Stammtisch",
        "Book club on the second Tuesday of every month",
        "Rent is due on the 30th of every month",
        "Invoices on the last day of each month",
        "Sam's birthday is 22 March",
        "Leo's birthday is 29 February",
    ):
        await user.capture(text)
    dentist = await user.capture(f"Dentist on 12 March {year} at 10am")
    await user.settled()
    await user.call("PATCH", f"/api/thoughts/{dentist['id']}", {"text": f"Dentist on 5 April {year} at 3pm"})
    await user.settled()
    async with http_client(server.url) as app:
        (tmp_path / "feed.ics").write_bytes(
            (await app.get((await user.call("POST", "/api/calendar"))["url"])).content
        )
    (tmp_path / "calendar").mkdir()
    (tmp_path / "config").write_text(
        f"[calendars]\n[[feed]]\npath = {tmp_path}/calendar\n[sqlite]\npath = {tmp_path}/khal.db\n[locale]\n"
        "local_timezone = UTC\ndefault_timezone = UTC\ntimeformat = %H:%M\ndateformat = %Y-%m-%d\n"
        "longdateformat = %Y-%m-%d\ndatetimeformat = %Y-%m-%d %H:%M\nlongdatetimeformat = %Y-%m-%d %H:%M\n"
    )

    async def khal(*arguments):
        command = [sys.executable, "-m", "khal", "-c", tmp_path / "config", *arguments]
        done = await asyncio.to_thread(subprocess.run, command, capture_output=True, text=True, check=True)
        assert not done.stderr
        return done.stdout.splitlines()

    await khal("import", "--batch", tmp_path / "feed.ics")
    shape = ["--day-format", "", "--format", "{start-date} {start-time} {title}"]
    shown = {" ".join(line.split()) for line in await khal("list", *shape, f"{year}-02-20", f"{year}-04-10")}

    expected, zone = set(), ZoneInfo("Europe/Berlin")
    async with user.tenant.transaction() as db:
        for day in range((date(year, 4, 11) - date(year, 2, 20)).days):
            since = datetime(year, 2, 20, tzinfo=zone) + timedelta(day)
            for entry in await load_agenda(db, user.tenant, since, 100):
                if entry.start.date() == since.date():
                    clock = "" if entry.all_day else f" {entry.start.astimezone(UTC):%H:%M}"
                    expected.add(f"{since.date()}{clock} {entry.label}")
    assert shown == expected
    assert len({line.lstrip("0123456789-: ") for line in shown}) == 11
    assert [line[:16] for line in shown if "Dentist" in line] == [f"{year}-04-05 13:00"]
    assert {line.split()[1] for line in shown if "Gym" in line} == {"06:00", "05:00"}
