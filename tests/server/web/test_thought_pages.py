"""Searching, browsing and editing in a browser."""

import pytest
from playwright.async_api import expect

from thoughtkeep.server.web.highlight import highlight


async def test_search_as_you_type_highlights_explains_filters_and_takes_feedback(page, user):
    boiler = await user.capture("The boiler's pressure should be 1.5 bar.", tags=["home"])
    await user.capture("Pressure at work is high this month.", tags=["work"])
    await user.capture("Planted garlic in the raised bed.")
    await user.settled()
    await page.goto("/search")
    await page.get_by_role("searchbox").press_sequentially("boiler pressure")
    first = page.locator("#strong .thought").first
    await expect(first.locator("mark")).to_have_text(["boiler's", "pressure"])

    await first.get_by_text("Why this result?").click()
    await expect(first.get_by_text("It has your words")).to_be_visible()
    await first.get_by_role("button", name="This helped").click()
    await expect(first.get_by_role("button", name="Not what I meant")).to_be_disabled()
    assert (await user.call("GET", f"/api/thoughts/{boiler['id']}"))["importance"] > boiler["importance"]

    await page.get_by_text("Filters", exact=True).click()
    await page.get_by_label("Tag").select_option("work")
    await expect(page.locator(".thought .words")).to_have_text(["Pressure at work is high this month."])
    await page.reload()
    await expect(page.get_by_role("searchbox")).to_have_value("boiler pressure")
    await expect(page.get_by_label("Tag")).to_have_value("work")


async def test_a_failed_search_is_an_error_and_not_an_empty_result(page):
    await page.goto("/search")
    await page.context.set_offline(True)
    await page.get_by_role("searchbox").fill("anything")
    await expect(page.get_by_role("alert")).to_contain_text("cannot be reached")


async def test_edit_complete_trash_and_restore(page, user):
    thought = await user.capture("\nRing the dentist")
    address = f"/api/thoughts/{thought['id']}"
    await user.settled()
    await page.goto(f"/thoughts/{thought['id']}")
    await page.get_by_role("button", name="Edit").click()
    await page.get_by_label("Tags").fill("health")
    await page.get_by_role("button", name="Save").click()
    await expect(page.get_by_role("link", name="#health")).to_be_visible()
    assert (await user.call("GET", address))["version"] == 1

    await page.get_by_role("button", name="Edit").click()
    await page.get_by_label("Text").fill("Ring Dr Okafor")
    await page.get_by_role("button", name="Save").click()
    await expect(page.get_by_role("listitem").filter(has_text="Original")).to_contain_text("Ring the dentist")
    await expect(page.get_by_role("heading", name="What it is about")).to_be_visible()
    await user.settled()

    await page.reload()
    await page.get_by_role("button", name="Complete").click()
    await expect(page.get_by_role("button", name="Reopen")).to_be_visible()
    await page.get_by_role("button", name="Move to trash").click()
    await expect(page.get_by_text("This is in the trash.")).to_be_visible()
    await page.goto("/thoughts?view=trash")
    await page.get_by_role("button", name="Restore").click()
    await expect(page.get_by_text("Nothing in the trash")).to_be_visible()
    now = await user.call("GET", address)
    assert (now["text"], now["status"], now["trashed_at"]) == ("Ring Dr Okafor", "completed", None)


async def test_a_stale_edit_is_refused_and_stays_in_the_box(page, user):
    thought = await user.capture("The code is 4711")
    await user.settled()
    await page.goto(f"/thoughts/{thought['id']}")
    await page.get_by_role("button", name="Edit").click()
    await page.get_by_label("Text").fill("The code is 1234")
    await user.call("PATCH", f"/api/thoughts/{thought['id']}", {"text": "The code is 4712"})
    await page.get_by_role("button", name="Save").click()
    await expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("version")
    await expect(page.get_by_label("Text")).to_have_value("The code is 1234")


async def test_browsing_by_category_tag_and_space_keeps_the_filter_while_paging(page, user):
    for number in range(3):
        await user.capture(f"Seed number {number}", tags=["a&b"], category="idea", space="garden")
    await user.capture("Something else", category="goal")
    for query in ("tag=a%26b", "category=idea", "space=garden"):
        await page.goto(f"/thoughts?{query}&limit=2")
        await page.get_by_role("link", name="Older thoughts").click()
        await expect(page.locator(".thought .words")).to_have_text(["Seed number 0"])


async def test_another_accounts_thought_is_not_found(user, other_user):
    thought = await other_user.capture("Not yours")
    assert (await user.client.get(f"/thoughts/{thought['id']}")).status_code == 404


@pytest.mark.parametrize(
    ("text", "query", "html"),
    [
        ("Café <b> runs", "cafe running", "<mark>Café</mark> &lt;b&gt; <mark>runs</mark>"),
        ("The kitchen", "the kitc", "The <mark>kitchen</mark>"),
        ("a & b", "!", "a &amp; b"),
        ("word " * 200 + "zebra", "zebra", "…" + "word " * 15 + "<mark>zebra</mark>"),
    ],
)
def test_highlights(text, query, html):
    assert highlight(text, query, "en") == html
