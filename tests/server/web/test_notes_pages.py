from playwright.async_api import expect


async def test_a_note_is_written_rendered_linked_found_and_deleted(page, user, check_accessibility):
    await user.capture("The boiler was serviced in May")
    await page.goto("/notes/new")
    await page.get_by_label("Title").fill("House")
    await page.get_by_label("Text, in Markdown").fill(
        "# Heating\n\n**Bleed** it <img src=x>\n\n|a|\n|-:|\n|1|"
    )
    await page.get_by_role("button", name="Save").click()
    await expect(page.locator("article strong")).to_have_text("Bleed")
    await expect(page.locator("article")).to_contain_text("<img src=x>")
    await page.get_by_label("Add to this note").fill("The stopcock is behind the washer")
    await page.get_by_role("button", name="Append").click()
    await expect(page.locator("article")).to_contain_text("stopcock")
    await page.get_by_label("Find a thought to link").fill("boiler")
    async with page.expect_response("**/api/recall"):
        await page.get_by_role("button", name="Find").click()
    await page.get_by_role("button", name="Link it").click()
    await expect(page.locator("#linked")).to_contain_text("boiler was serviced")
    await check_accessibility(page)

    await user.settled()
    await page.goto("/notes?q=stopcock")
    await page.get_by_role("link", name="House").click()
    await page.get_by_role("button", name="Delete").click()
    await expect(page.get_by_text("No notes yet")).to_be_visible()
    await page.get_by_role("button", name="Undo").click()
    await expect(page.get_by_role("link", name="House")).to_be_visible()


async def test_a_wide_table_scrolls_on_a_phone_and_breaks_no_number(new_page, user, check_accessibility):
    text = "\n".join("|" + cell * 9 for cell in ("Sum|", "-|", "1234567|"))
    note = await user.call("POST", "/api/notes", {"title": "Costs", "text": text})
    page = await new_page(user, viewport={"width": 360, "height": 740})
    await page.goto(f"/notes/{note['id']}")
    assert await page.locator("table").evaluate("(table) => table.scrollWidth") > 360
    assert await page.evaluate("document.documentElement.scrollWidth") == 360
    await check_accessibility(page)


async def test_a_note_among_thoughts_has_its_title_and_no_marks(page, user):
    await user.call("POST", "/api/notes", {"title": "House", "text": "# Heating\n\n**Bleed** the radiator"})
    await user.settled()
    for address in ("/", "/thoughts", "/search?q=bleed+radiator"):
        await page.goto(address)
        await expect(page.locator(".opening")).to_have_text("Heating Bleed the radiator")
    await page.get_by_role("link", name="House").click()
    await expect(page.locator("article strong")).to_have_text("Bleed")


async def test_an_unsaved_note_outlasts_its_tab_and_still_cannot_overwrite_a_later_edit(page, user):
    note = (await user.call("POST", "/api/notes", {"title": "House", "text": "First"}))["id"]
    await page.goto(f"/notes/{note}/edit")
    await page.get_by_label("Text, in Markdown").fill("Half a sent")
    again = await page.context.new_page()
    await page.close()
    await user.call("POST", f"/api/notes/{note}/append", {"text": "From the laptop"})

    await again.goto(f"/notes/{note}/edit")
    await expect(again.get_by_label("Text, in Markdown")).to_have_value("Half a sent")
    await again.get_by_role("button", name="Save").click()
    await expect(again.locator("#conflict")).to_contain_text("From the laptop")
    again.once("dialog", lambda dialog: dialog.accept())
    await again.get_by_role("link", name="Cancel").click()
    await again.get_by_role("link", name="Edit").click()
    await expect(again.get_by_label("Text, in Markdown")).to_have_value("First\n\nFrom the laptop")


async def test_a_stale_edit_shows_both_texts_and_loses_neither(page, user):
    note = (await user.call("POST", "/api/notes", {"title": "House", "text": "First"}))["id"]
    await page.goto(f"/notes/{note}/edit")
    await page.get_by_label("Text, in Markdown").fill("Mine")
    await user.call("POST", f"/api/notes/{note}/append", {"text": "From the phone"})
    await page.get_by_role("button", name="Save").click()
    await expect(page.locator("#conflict")).to_contain_text("From the phone")
    await expect(page.get_by_label("Text, in Markdown")).to_have_value("Mine")
    await page.get_by_role("button", name="Save").click()
    await expect(page.locator("article")).to_have_text("Mine")
    history = await user.call("GET", f"/api/thoughts/{note}/history")
    assert "From the phone" in history["versions"][1]["text"]


async def test_two_tabs_on_one_note_keep_each_others_tags_text_and_draft(page, user):
    note = (await user.call("POST", "/api/notes", {"title": "House", "text": "First"}))["id"]
    other, third = await page.context.new_page(), await page.context.new_page()
    for tab in (page, other, third):
        await tab.goto(f"/notes/{note}/edit")
    await third.get_by_label("Title").fill("Cottage")
    await other.get_by_label("Text, in Markdown").fill("Second")
    await page.get_by_label("Tags").fill("home")
    for tab in (page, other):
        await tab.get_by_role("button", name="Save").click()
        await expect(tab.get_by_role("link", name="#home")).to_be_visible()

    third.on("dialog", lambda dialog: dialog.accept())
    await third.reload()
    await expect(third.get_by_label("Title")).to_have_value("Cottage")
    await third.get_by_role("button", name="Save").click()
    await expect(third.get_by_role("heading", name="Cottage")).to_be_visible()
    saved = await user.call("GET", f"/api/notes/{note}")
    assert (saved["title"], saved["text"], saved["tags"]) == ("Cottage", "Second", ["home"])
