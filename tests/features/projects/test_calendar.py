from datetime import UTC, date, datetime

import icalendar

from tests.users import http_client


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
