"""Links in a browser."""

from playwright.async_api import expect

from tests.server.web.test_capture_page import open_capture, stored, write
from tests.sites import article

BREAD = article("Rye at home", "Feed the sourdough starter twice a day.")


async def test_an_address_alone_or_shared_is_a_link_and_a_mention_waits_for_its_button(page, user, site):
    url, missing = site.serve("/rye", BREAD), f"{site.url}/oats"
    await open_capture(page)
    await write(page, f" {url}\n")
    await expect(page.locator("#kept .words")).to_have_text("Rye at home", timeout=60_000)
    await write(page, f"Tom recommends {missing}")
    await expect(page.locator("#kept li")).to_have_count(2)
    await open_capture(page, text=f"Call the baker tomorrow {url}")
    await page.get_by_role("button", name="Save").click()
    await expect(page.locator("#kept li")).to_have_count(1)
    await user.settled()
    _, mention, shared = await stored(user)
    assert (mention["link"], len(site.requests)) == (None, 2)
    assert (shared["text"], shared["title"]) == (url, "Call the baker tomorrow")

    await page.goto(f"/thoughts/{mention['id']}")
    await page.get_by_role("button", name="Keep this page").click()
    await expect(page.locator("#link")).to_contain_text("no such page", timeout=60_000)
    site.serve("/oats", article("Oats", "Soak them overnight in cold milk."))
    await page.get_by_role("button", name="Try again").click()
    await expect(page.locator("#read")).to_contain_text("Soak them overnight", timeout=60_000)


async def test_the_bookmarklet_opens_the_box_with_the_page(page, user, site):
    url = site.serve("/rye?a=1&b=%20", BREAD)
    await page.goto("/settings/devices")
    bookmarklet = await page.locator("#bookmarklet").get_attribute("href")
    await page.goto(url)
    async with page.context.expect_page() as opened:
        await page.evaluate("(address) => void (location.href = address)", bookmarklet)
    box = (await opened.value).locator("#text")
    await expect(box).to_have_value(f"Rye at home\n{url}")
    await box.fill(f"Rye at home\n{url}\nFor Sunday")
    await (await opened.value).get_by_role("button", name="Save").click()
    await expect((await opened.value).locator("#kept li")).to_have_count(1)
    (link,) = await stored(user)
    assert (link["title"], link["text"], link["link"]["url"]) == ("Rye at home", f"{url}\nFor Sunday", url)
