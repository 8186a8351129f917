"""Searching, browsing and editing in a browser."""

import re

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


async def test_a_stale_edit_stays_in_the_box_beside_the_other_text(page, user):
    thought = await user.capture("The code is 4711")
    await user.settled()
    await page.goto(f"/thoughts/{thought['id']}")
    await page.get_by_role("button", name="Edit").click()
    await page.get_by_label("Text").fill("The code is 1234")
    await user.call("PATCH", f"/api/thoughts/{thought['id']}", {"text": "The code is 4712"})
    await page.get_by_role("button", name="Save").click()
    await expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("The code is 4712")
    await expect(page.get_by_label("Text")).to_have_value("The code is 1234")
    await page.get_by_role("button", name="Save").click()
    await expect(page.locator("article .words")).to_have_text("The code is 1234")


async def test_edits_from_two_tabs_are_both_kept_and_a_cancelled_one_is_not(page, user):
    thought = await user.capture("Ring the dentist", tags=["old"])
    await user.settled()
    other = await page.context.new_page()
    for tab in (page, other):
        await tab.goto(f"/thoughts/{thought['id']}")
        await tab.get_by_role("button", name="Edit").click()
    await page.get_by_label("Text").fill("Never mind")
    await page.get_by_role("button", name="Cancel").click()
    await page.get_by_role("button", name="Edit").click()
    await page.get_by_label("Tags").fill("old, health")
    await page.get_by_role("button", name="Save").click()
    await expect(page.get_by_role("link", name="#health")).to_be_visible()
    await expect(page.locator("article .words")).to_have_text("Ring the dentist")

    await other.get_by_label("Text").fill("Ring Dr Okafor")
    await other.get_by_label("Tags").fill("calls")
    await other.reload()
    await other.get_by_role("button", name="Save").click()
    await expect(other.locator("article .words")).to_have_text("Ring Dr Okafor")
    assert (await user.call("GET", f"/api/thoughts/{thought['id']}"))["tags"] == ["health", "calls"]


async def test_part_of_a_word_gives_the_same_list_after_back_and_enter(page, user):
    await user.capture("The dishwasher's filter is under the lower rack.")
    await user.capture("Planted garlic in the raised bed.")
    await user.settled()
    found, wanted = page.locator("#strong .words"), ["The dishwasher's filter is under the lower rack."]
    await page.goto("/search")
    await page.get_by_role("searchbox").fill("dishw")
    await expect(found).to_have_text(wanted)
    await found.click()
    await expect(page.get_by_role("button", name="Edit")).to_be_visible()
    await page.go_back()
    await expect(found).to_have_text(wanted)
    await page.get_by_role("searchbox").press("Enter")
    await expect(page).to_have_url(re.compile(r"q=dishw$"))
    await page.reload()
    await expect(found).to_have_text(wanted)


async def test_filters_need_no_words_and_a_year_can_be_typed(page, user):
    await user.capture("Old work", tags=["work"], captured_at="2020-05-01")
    await user.capture("New work", tags=["work"])
    await user.capture("New garden", tags=["garden"])
    await page.goto("/search")
    await page.get_by_text("Filters", exact=True).click()
    await page.get_by_label("Tag").select_option("work")
    await expect(page.locator("#strong .thought > .words")).to_have_text(["New work", "Old work"])
    async with page.expect_response("**/search/results*") as half_typed:
        await page.get_by_label("From").press_sequentially("010120")
    assert (await half_typed.value).ok
    await page.keyboard.type("24")
    await expect(page.locator("#strong .thought > .words")).to_have_text(["New work"])


async def test_a_match_late_in_a_long_note_is_in_every_excerpt(page, user):
    filler = "The garden needs water on warm days, and the hedge is cut in June. "
    text = f"{filler * 41}The stopcock is behind the washer. {filler * 30}"
    await user.call("POST", "/api/notes", {"title": "House", "text": text})
    await user.settled()
    for address in ("/notes?q=stopcock", "/search?q=stopcock", "/search?q=garden+stopcock+washer"):
        await page.goto(address)
        await expect(page.locator("main .list")).to_contain_text("stopcock is behind the washer")
    await page.goto("/chat")
    await page.get_by_label("Your question").fill("Where is the stopcock?")
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("log").get_by_role("listitem")).to_contain_text("behind the washer")


async def test_a_saved_address_can_be_tapped_wherever_it_shows(page, user):
    url = "https://example.org/wiki/Dal_(dish)?a=1&b=2"
    thought = await user.capture(f"Try this ({url}). javascript:alert(1)")
    note = await user.call("POST", "/api/notes", {"title": "Food", "text": f"{url}, not `{url}`"})
    await user.settled()
    for address in ("/thoughts", f"/thoughts/{thought['id']}", f"/notes/{note['id']}"):
        await page.goto(address)
        outward = page.locator("main > :is(article, .list) a:not([href^='/'])")
        await expect(outward).to_have_attribute("href", url)


async def test_browsing_by_category_tag_and_space_keeps_the_filter_while_paging(page, user):
    for number in range(3):
        await user.capture(f"Seed number {number}", tags=["a&b"], category="idea", space="garden")
    await user.capture("Something else", category="goal")
    for query in ("tag=a%26b", "category=idea", "space=garden"):
        await page.goto(f"/thoughts?{query}&limit=2")
        await page.get_by_role("link", name="Older thoughts").click()
        await expect(page.locator(".thought > .words")).to_have_text(["Seed number 0"])


async def test_another_accounts_thought_is_not_found(user, other_user):
    thought = await other_user.capture("Not yours")
    assert (await user.client.get(f"/thoughts/{thought['id']}")).status_code == 404


@pytest.mark.parametrize(
    ("text", "query", "html"),
    [
        ("Café <b> runs", "cafe running", "<mark>Café</mark> &lt;b&gt; <mark>runs</mark>"),
        ("The kitchen", "the kitc", "The <mark>kitchen</mark>"),
        ("Running late", "runni", "<mark>Running</mark> late"),
        ("a & b", "!", "a &amp; b"),
        ("word " * 200 + "zebra", "zebra", "…" + "word " * 15 + "<mark>zebra</mark>"),
    ],
)
def test_highlights(text, query, html):
    assert highlight(text, query, "en") == html


async def test_a_vague_time_is_not_given_as_its_first_day(page, user):
    move = await user.capture("David is moving to Singapore next year", captured_at="2024-11-01T10:00Z")
    await user.settled()
    async with user.mcp() as client:
        context = (await client.call_tool("get_context", {"as_of": "2024-12-30T10:00Z"})).content[0].text
    assert "- Some time from 2025-01-01 to 2025-12-31: David" in context
    await page.goto(f"/thoughts/{move['id']}")
    assert "Dec 31, 2025" in await page.content()
