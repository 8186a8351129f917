from playwright.async_api import expect

from tests.memory.facts.lives import ALLERGY, NEW_HOME, OLD_HOME, moved, outdated_by, profile


async def test_a_line_is_pinned_removed_put_back_and_corrected(page, user, check_accessibility):
    await user.capture(ALLERGY)
    await user.settled()
    await page.goto("/profile")
    await check_accessibility(page)
    await page.get_by_role("button", name="Pin", exact=True).click()
    await expect(page.get_by_text("pinned", exact=True)).to_be_visible()
    await page.get_by_role("button", name="Remove").click()
    await expect(page.get_by_text("Nothing here yet")).to_be_visible()
    await page.get_by_role("button", name="Undo").click()
    await page.get_by_role("link", name="Correct").click()
    await check_accessibility(page)
    await page.get_by_label("What is true now?").fill("Only <b>amoxicillin</b>")
    await page.get_by_role("button", name="Save").click()
    await expect(page.locator("#outdated")).to_contain_text("Only <b>amoxicillin</b>")
    await check_accessibility(page)
    await page.goto("/profile/allergy")
    await check_accessibility(page)
    await expect(page.locator("main .thought > .words")).to_have_text(["Only <b>amoxicillin</b>", ALLERGY])


async def test_one_tap_settles_a_search_result_a_doubt_or_a_chosen_successor(page, user):
    old, new = await moved(user)
    await page.goto("/search?q=Mill+Lane")
    await expect(page.get_by_role("listitem").filter(has_text=OLD_HOME)).to_contain_text(
        f"Outdated by: {NEW_HOME}"
    )
    async with user.tenant.transaction() as db:
        await db.run("UPDATE succession SET holds = false, chance = 0.4")
    await page.goto("/profile")
    await page.get_by_text("Has this changed?").click()
    await page.get_by_role("button", name="Yes, it is outdated").click()
    await expect(page.locator("#doubts")).to_have_count(0)
    assert await profile(user) == [NEW_HOME]
    await page.goto("/search?q=Mill+Lane")
    await page.get_by_role("button", name="Still true").click()
    await expect(page.get_by_text("Outdated by:")).to_have_count(0)
    assert await outdated_by(user, old) is None
    await page.get_by_role("listitem").filter(has_text=OLD_HOME).get_by_text("Mark as outdated").click()
    await page.get_by_role("button", name="This outdates it").click()
    await expect(page.locator("#outdated")).to_contain_text(NEW_HOME)
    assert await outdated_by(user, old) == new


async def test_a_line_in_doubt_is_settled_where_it_stands(page, user):
    old, new = await moved(user)
    async with user.tenant.transaction() as db:
        await db.run("UPDATE succession SET holds = false, chance = 0.4")
    await page.goto("/profile")
    await page.get_by_role("button", name="Mark as outdated").click()
    await expect(page.get_by_text(OLD_HOME)).to_have_count(0)
    assert await outdated_by(user, old) == new
