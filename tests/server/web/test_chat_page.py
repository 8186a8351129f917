from playwright.async_api import expect

from tests.scripted_llm import Hang, Say

KEY = "The spare key is under the blue flower pot"


async def ask(page, question):
    await expect(page.get_by_role("button", name="Ask")).to_be_visible()
    await page.get_by_label("Your question").fill(question)
    await page.get_by_label("Your question").press("Enter")


async def test_with_no_llm_the_page_shows_dated_excerpts(page, user):
    await user.capture(KEY, captured_at="2024-05-01")
    await user.settled()
    await page.goto("/chat")
    await ask(page, "Where is the spare key?")
    await expect(page.get_by_text("These are excerpts")).to_be_visible()
    await expect(page.get_by_role("log").get_by_role("listitem")).to_contain_text([f"{KEY} May 1, 2024"])
    await ask(page, "What is the boiling point of tungsten?")
    await expect(page.get_by_text("Your memory holds no answer")).to_be_visible()

    await page.goto("/chat")
    await page.get_by_role("link", name="Where is the spare key?").click()
    page.once("dialog", lambda dialog: dialog.accept())
    await page.get_by_role("button", name="Delete").click()
    await expect(page.get_by_text("Ask your memory")).to_be_visible()
    await expect(page.get_by_text("Earlier conversations")).to_be_hidden()


async def test_an_answer_links_only_to_its_sources_and_a_deletion_waits(page, user, llm, check_accessibility):
    key = await user.capture(KEY)
    await user.settled()
    await llm.serve(user, "chat")
    leak = f"![a]({llm.url}/a.png) [b]({llm.url}/b) <img src='{llm.url}/c.png'> <{llm.url}/d>"
    llm.script(
        f"Under the **pot** [1]. {leak}", Say(calls=[("delete_thought", {"thought_id": key["id"]})]), "Sure?"
    )
    await page.goto("/chat")
    await ask(page, "Where is the spare key?")
    await expect(page.locator(".answer strong")).to_have_text("pot")
    await expect(page.locator(".answer :is(a, img)")).to_have_attribute("href", f"/thoughts/{key['id']}")

    await ask(page, "Forget that")
    await expect(page.locator(".action")).to_contain_text(KEY)
    await check_accessibility(page)
    assert (await user.status())["thoughts"] == 1
    await page.get_by_role("button", name="Confirm").click()
    await expect(page.get_by_text("carried out")).to_be_visible()
    assert (await user.status())["thoughts"] == 0
    assert len(llm.requests) == 3


async def test_confirming_an_edit_overwrites_no_later_one(page, user, llm):
    key = await user.capture(KEY)
    await user.settled()
    await llm.serve(user, "chat")
    llm.script(Say(calls=[("edit_thought", {"thought_id": key["id"], "raw_text": "In the shed"})]), "Sure?")
    await page.goto("/chat")
    await ask(page, "The spare key is in the shed")
    await expect(page.locator(".action")).to_contain_text("In the shed")
    await user.call("PATCH", f"/api/thoughts/{key['id']}", {"text": "With the neighbour"})
    await page.get_by_role("button", name="Confirm").click()
    await expect(page.locator(".action")).to_contain_text("edited since")
    assert (await user.call("GET", f"/api/thoughts/{key['id']}"))["text"] == "With the neighbour"


async def test_a_stopped_answer_leaves_a_conversation_to_go_on_with(page, user, llm):
    await llm.serve(user, "chat")
    llm.script(Hang())
    await page.goto("/chat")
    await ask(page, "Where is the spare key?")
    await expect(page.get_by_text("Writing…")).to_be_visible()
    await page.get_by_role("button", name="Stop").click()
    await expect(page.get_by_text("This answer was not finished.")).to_be_visible()
    await expect(page.get_by_label("Your question")).to_be_focused()
    await expect(page.get_by_role("link", name="New conversation")).to_be_visible()
