"""What holds on every page. The pages are found by following links, so new ones are covered too."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from playwright.async_api import expect

from tests.server.web.crawl import crawl, kind_of
from thoughtkeep.cli.demo import fill
from thoughtkeep.server.web.filters import when
from thoughtkeep.server.web.languages import LANGUAGES, SOURCE_LANGUAGE, untranslated

PHONE = {"width": 360, "height": 740}
MARKUP = """"'><img id=planted src=x><script>planted()</script></textarea>{{7*7}}"""
WIDEST = (
    "Math.max(...[document.documentElement, ...document.querySelectorAll('.tabs')].map((e) => e.scrollWidth))"
)


async def check_page(page, address, check_accessibility):
    response = await page.goto(address)
    assert response.ok
    assert "unsafe" not in response.headers["content-security-policy"]
    await check_accessibility(page)
    assert await page.locator("#planted").count() == 0
    assert await page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


async def test_on_every_page_markup_stays_text_and_axe_finds_nothing(
    new_page, new_user, check_accessibility, subtests
):
    user = await new_user(is_admin=True)
    await user.call("PUT", "/api/ontology/category/<img id=planted>", {"description": MARKUP})
    await user.with_key(name=MARKUP)
    labels = {"tags": [MARKUP], "thread": MARKUP, "speaker": MARKUP}
    await user.capture(f"Ana Lopez saw Acme {MARKUP}", space=MARKUP, category="<img id=planted>", **labels)
    for number in range(3):
        last = await user.capture(f"Call Ana Lopez at Acme tomorrow at {number + 1}pm {MARKUP}", **labels)
    await user.call("PATCH", f"/api/thoughts/{last['id']}", {"text": f"{last['text']} again"})
    await user.call("POST", "/api/notes", {"title": MARKUP, "text": f"Ana Lopez {MARKUP}", "tags": [MARKUP]})
    project = (await user.call("POST", "/api/projects", {"label": MARKUP}))["id"]
    await user.call("POST", f"/api/projects/{project}/tasks", {"text": MARKUP})
    await user.call("POST", f"/api/projects/{project}/milestones", {"label": MARKUP})
    await user.settled()
    await user.client.post("/api/chat", json={"message": f"Ana Lopez {MARKUP}"})
    await user.call("POST", "/api/sleep/runs", {"wait": True})

    page = await new_page(user, viewport=PHONE)
    seen = set()
    async for address in crawl(page, f"/thoughts/{last['id']}", "/search?q=Ana+Lopez+<img+id=planted>"):
        seen.add(kind_of(address))
        with subtests.test(address):
            await check_page(page, address, check_accessibility)
    assert {"/notes/ID", "/notes/ID/edit", "/projects/ID", "/chat/ID"} <= seen
    assert {"/", "/capture", "/entities/ID", "/settings/admin", "/settings/ontology"} <= seen

    await page.goto("/capture")
    await page.locator("#text").fill(MARKUP)
    await page.keyboard.press("Control+Enter")
    await expect(page.locator("#kept .words")).to_have_text(MARKUP)


async def test_every_german_page_fits_a_phone_with_all_its_tabs_in_sight(new_page, new_user):
    user = await new_user(language="de", is_admin=True)
    await user.capture("Milch kaufen", category="task")
    page = await new_page(user, viewport=PHONE)
    widths = {}
    async for address in crawl(page, "/"):
        await page.goto(address)
        widths[address] = await page.evaluate(WIDEST)
    assert "/settings/admin" in widths
    assert {address: width for address, width in widths.items() if width > PHONE["width"]} == {}


async def test_dates_are_written_as_the_browsers_region_does(new_page, user):
    await user.capture("Long ago", captured_at="2024-05-01T12:00")
    for locale, written in (("en-GB", "1 May 2024"), ("en-US", "May 1, 2024"), ("en-ZZ", "May 1, 2024")):
        page = await new_page(user, locale=locale)
        await page.goto("/thoughts")
        await expect(page.locator("time")).to_have_text(written)


def test_days_ago_are_days_of_the_calendar():
    zone = ZoneInfo("Asia/Singapore")
    midnight = datetime.now(zone).replace(hour=0, minute=0, second=0, microsecond=0)
    late_the_day_before_yesterday = midnight - timedelta(days=1, microseconds=1)
    context = {"timezone": zone, "language": "en", "locale": "en"}
    assert when(context, late_the_day_before_yesterday) == "2 days ago"


async def test_the_dark_desktop_is_accessible_too(new_page, user, check_accessibility):
    await user.capture("Send the proposal by next Friday.", tags=["work"])
    done = await user.capture("Write the proposal.")
    await user.call("PATCH", f"/api/thoughts/{done['id']}", {"status": "completed"})
    await user.settled()
    page = await new_page(user, color_scheme="dark")
    for address in ("/", "/search?q=proposal", "/settings"):
        await page.goto(address)
        await check_accessibility(page)


async def test_a_phone_reaches_every_page_through_the_menu(new_page, user):
    page = await new_page(user, viewport=PHONE)
    await page.goto("/search")
    await page.get_by_role("button", name="More").click()
    await page.get_by_role("link", name="Settings").click()
    await expect(page.get_by_role("heading", name="Settings")).to_be_visible()


async def test_a_missing_page_is_a_page(page, check_accessibility):
    assert (await page.goto("/nothing/here")).status == 404
    await expect(page.get_by_role("heading", name="Not found")).to_be_visible()
    await check_accessibility(page)


@pytest.mark.parametrize("language", sorted(set(LANGUAGES) - {SOURCE_LANGUAGE}))
def test_every_message_is_translated(language):
    assert [message.id for message in untranslated(language) if message.id] == []


async def test_the_demo_keeps_every_sample_once(user):
    added = await fill(user.tenant)
    assert added == (await user.status())["thoughts"] == 214
    assert await fill(user.tenant) == 0
    projects = (await user.call("GET", "/api/projects", status="active"))["items"]
    assert [len(each["milestones"]) for each in projects if each["target_date"]] == [1, 3, 1]
    assert len((await user.call("GET", "/api/notes"))["items"]) == 3
