"""What holds on every page. The pages are found by following links, so new ones are covered too."""

import re
from urllib.parse import urlsplit

import pytest
from playwright.async_api import expect

from thoughtkeep.cli.demo import fill
from thoughtkeep.web.languages import LANGUAGES, SOURCE_LANGUAGE, untranslated

PHONE = {"width": 360, "height": 740}
MARKUP = """"'><img id=planted src=x><script>planted()</script></textarea>{{7*7}}"""
LINKS = (
    """[...document.querySelectorAll('a[href^="/"]:not([download])')].map((a) => a.getAttribute("href"))"""
)


def kind_of(address):
    """Addresses that differ only in an id or a query are one kind of page."""
    return re.sub(r"[0-9a-f-]{36}", "ID", urlsplit(address).path)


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
    await user.settled()
    await user.call("POST", "/api/sleep/runs", {"wait": True})

    page = await new_page(user, viewport=PHONE)
    waiting, seen = [f"/thoughts/{last['id']}", "/search?q=Ana+Lopez+<img+id=planted>"], set()
    while waiting:
        address = waiting.pop(0)
        if kind_of(address) in seen or address.startswith(("/api/", "/login")):
            continue
        seen.add(kind_of(address))
        with subtests.test(address):
            await check_page(page, address, check_accessibility)
        waiting += await page.evaluate(LINKS)
    assert {"/", "/capture", "/entities/ID", "/settings/admin", "/settings/ontology"} <= seen

    await page.goto("/capture")
    await page.locator("#text").fill(MARKUP)
    await page.keyboard.press("Control+Enter")
    await expect(page.locator("#kept .words")).to_have_text(MARKUP)


async def test_the_dark_desktop_is_accessible_too(new_page, user, check_accessibility):
    await user.capture("Send the proposal by next Friday.", tags=["work"])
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
