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
