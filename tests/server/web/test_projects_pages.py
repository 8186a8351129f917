from playwright.async_api import expect

from tests.users import until


async def test_a_project_is_made_filled_from_the_inbox_and_completed(page, user, check_accessibility):
    await user.capture("Ring <b>the plumber</b>", category="task")
    await page.goto("/projects")
    await page.get_by_role("button", name="New project").click()
    await page.get_by_label("Name").fill("Kitchen")
    await page.get_by_role("button", name="Create").click()
    await page.get_by_label("New milestone").fill("Water is back")
    await page.get_by_label("Date of the milestone").fill("2020-01-01")
    await page.get_by_role("button", name="Add milestone").click()
    await expect(page.get_by_text("Stalled: something is overdue.")).to_be_visible()

    await page.goto("/inbox")
    await page.get_by_role("button", name="Move to…").click()
    await page.get_by_role("button", name="Kitchen").click()
    await expect(page.get_by_text("The inbox is empty")).to_be_visible()
    await page.get_by_role("link", name="Open loops").click()
    await page.get_by_role("link", name="Kitchen").click()
    await expect(page.get_by_role("link", name="Ring <b>the plumber</b>")).to_be_visible()
    await check_accessibility(page)
    await page.get_by_role("checkbox", name="Done: Ring").click()
    await expect(page.get_by_role("checkbox", name="Done: Ring")).to_be_checked()
    await page.get_by_role("button", name="Complete the project").click()
    await expect(page.get_by_text("Stalled")).to_be_hidden()

    await page.goto("/projects")
    await page.get_by_role("button", name="Make a new address").click()
    await expect(page.locator("#feed-url")).to_contain_text("/api/calendar.ics?key=")
    await check_accessibility(page)


async def test_tasks_are_reordered_by_keyboard_and_by_drag(page, user):
    project = (await user.call("POST", "/api/projects", {"label": "Shed"}))["id"]
    for text in ("Wood", "Roof", "Paint"):
        await user.call("POST", f"/api/projects/{project}/tasks", {"text": text})

    async def ends_up(order):
        async def saved():
            return [
                task["text"] for task in (await user.call("GET", f"/api/projects/{project}"))["tasks"]
            ] == order

        await expect(page.locator("#tasks .words")).to_have_text(order)
        await until(saved)

    await page.goto(f"/projects/{project}")
    await page.get_by_role("button", name="Reorder: Paint").focus()
    await page.keyboard.press("ArrowUp")
    await page.keyboard.press("ArrowUp")
    await ends_up(["Paint", "Wood", "Roof"])
    await page.get_by_role("button", name="Reorder: Paint").drag_to(page.locator("#reorder-hint"))
    await ends_up(["Wood", "Roof", "Paint"])
    await expect(page.locator("#tasks li", has=page.locator(".next:visible"))).to_contain_text("Wood")


async def test_tasks_are_added_one_after_another_and_ticked_by_keyboard(page, user):
    project = (await user.call("POST", "/api/projects", {"label": "Shed"}))["id"]
    await page.goto(f"/entities/{project}")
    await page.get_by_role("link", name="Its tasks and milestones").click()
    await page.get_by_label("New task").focus()
    for text in ("Wood", "Roof"):
        await page.keyboard.type(f"{text}\n")
        await expect(page.get_by_role("link", name=text)).to_be_visible()
        await expect(page.get_by_label("New task")).to_be_focused()
    tick = page.get_by_role("checkbox", name="Done: Roof")
    await tick.press("Space")
    await expect(tick).to_be_checked()
    await expect(tick).to_be_focused()


async def test_a_task_that_was_ticked_by_mistake_comes_back(page, user):
    await user.capture("Buy rye flour", category="task")
    for address in ("/", "/inbox", "/loops"):
        await page.goto(address)
        await page.locator(".tick").click()
        await expect(page.get_by_role("button", name="Undo")).to_be_focused()
        await expect(page.locator(".tick")).to_have_count(0)
        await page.keyboard.press("Enter")
        await expect(page.locator(".tick")).to_have_count(1)


async def test_home_puts_what_is_overdue_first_and_expects_nothing_that_is_done(page, user):
    for number in range(4):
        await user.capture(f"Sort drawer {number}", category="task", captured_at="2023-01-01")
    await user.capture("Pay the fine by 2 April 2024", category="task", captured_at="2024-03-01")
    await user.capture("Dentist appointment on 5 March 2099")
    done = await user.capture("File the tax return by 31 July 2099", category="task")
    await user.call("PATCH", f"/api/thoughts/{done['id']}", {"status": "completed"})
    await user.settled()
    await page.goto("/")
    await expect(page.locator("section", has_text="Open loops").locator("li").first).to_contain_text("fine")
    await expect(page.locator("section", has_text="Coming up").locator("li")).to_contain_text("Dentist")


async def test_earlier_notes_are_offered_a_milestone_is_edited_and_a_time_flipped(page, user):
    note = await user.capture("The garden shed roofer comes tomorrow at 6:15", category="observation")
    await user.capture("The shed in the garden next door is red")
    await user.settled()
    project = (await user.call("POST", "/api/projects", {"label": "Garden shed"}))["id"]
    await user.call("POST", f"/api/projects/{project}/milestones", {"label": "Dry"})
    await page.goto(f"/projects/{project}")
    await page.get_by_role("button", name="Put in the project").click()
    await expect(page.get_by_role("checkbox", name="Done: The garden shed roofer")).to_be_visible()
    await page.get_by_role("button", name="Change: Dry").click()
    await page.get_by_role("textbox", name="Milestone", exact=True).fill("Rainproof")
    await page.get_by_role("dialog").get_by_label("Day").fill("2099-05-01")
    await page.get_by_role("button", name="Save").click()
    await expect(page.get_by_role("checkbox", name="Done: Rainproof")).to_be_visible()
    for path in ("/", "/timeline?upcoming=true"):
        await page.goto(path)
        await expect(page.get_by_role("link", name="Garden shed: Rainproof")).to_be_visible()

    await page.goto(f"/thoughts/{note['id']}")
    await expect(page.get_by_text("The time is a guess")).to_be_visible()
    await page.get_by_role("button", name="Change to 6:15").click()
    await expect(page.get_by_text("The time is a guess")).to_be_hidden()
    assert (await user.call("GET", "/api/events"))["items"][0]["start"][11:16] == "06:15"
