"""The pages of repositories and of import, in a real browser."""

import json

from playwright.async_api import expect

from tests.features.coding.agents import REPO, agent_of
from tests.features.transfer.importing import thoughts

MIGRATE = "Run <b>migrations</b> before starting the worker."


async def test_a_repositorys_page_previews_its_context_and_manages_packs_and_settings(
    page, user, check_accessibility
):
    async with agent_of(user) as agent:
        await agent.store(MIGRATE)
    await page.goto("/repos")
    await check_accessibility(page)
    await page.get_by_role("link", name=REPO).click()
    await expect(page.locator("#context")).to_contain_text(f"[I] {MIGRATE}")

    await page.get_by_label("Name of the new pack").fill("demo")
    async with page.expect_download() as download:
        await page.get_by_role("button", name="Export pack").click()
    await page.get_by_label("An .eidet file").set_input_files(await (await download.value).path())
    await page.get_by_role("button", name="Import pack").click()
    await expect(page.locator("#layers")).to_contain_text("pack:demo")
    await check_accessibility(page)
    await page.get_by_role("button", name="Unmount").click()
    await expect(page.locator("#layers li")).to_have_count(0)

    await page.get_by_label("Context size").fill("300")
    await page.get_by_role("button", name="Save").click()
    await expect(page.get_by_text("Saved")).to_be_visible()
    assert (await user.call("GET", "/api/repos/settings", repo=REPO))["context_tokens"] == 300


async def test_importing_a_pack_gives_the_counts_or_the_cause(page, user):
    async with agent_of(user) as agent:
        await agent.store(MIGRATE)
    await page.goto("/repos")
    await page.get_by_role("link", name=REPO).click()
    entries = [{"type": "heuristic", "content": "Pin every dependency."}, {"content": "No type"}]
    for content, told in (
        (" ", "This file is empty"),
        ("<html>", "not an .eidet pack"),
        (json.dumps({"id": "demo", "entries": entries}), "1 imported, 0 skipped, 0 removed.entry 2"),
        (json.dumps({"id": "demo", "entries": []}), "0 imported, 0 skipped, 1 removed."),
    ):
        file = {"name": "demo.eidet", "mimeType": "application/json", "buffer": content.encode()}
        await page.get_by_label("An .eidet file").set_input_files(file)
        await page.get_by_role("button", name="Import pack").click()
        await expect(page.locator("#pack-outcome")).to_contain_text(told)


async def test_a_dropped_file_is_previewed_imported_and_undone(page, user, check_accessibility):
    await page.goto("/import")
    dropped = await page.evaluate_handle(
        "text => { const drag = new DataTransfer();"
        " drag.items.add(new File([text], 'mine.jsonl')); return drag }",
        json.dumps({"text": MIGRATE}) + "\n{broken",
    )
    await page.dispatch_event("#drop", "drop", {"dataTransfer": dropped})
    await expect(page.locator("#preview")).to_contain_text(MIGRATE)
    await check_accessibility(page)
    assert await thoughts(user) == []

    await page.locator("#confirm").click()
    await expect(page.locator("#imports")).to_contain_text("1found by meaning")
    await expect(page.locator("#imports")).to_contain_text("1 record could not be read")
    page.once("dialog", lambda dialog: dialog.accept())
    await page.get_by_role("button", name="Undo").click()
    await expect(page.locator("#imports")).to_contain_text("undone")
    assert await thoughts(user) == []


async def test_a_repositorys_page_shows_what_a_conversation_left_and_removes_it(
    page, user, check_accessibility
):
    turns = {
        "agent": "codex",
        "session": "1",
        "turns": [{"role": "user", "text": "Never use <b> for headings."}],
    }
    await user.call("POST", "/api/repos/conversations", turns, repo=REPO)
    await page.goto("/repos")
    await page.get_by_role("link", name=REPO).click()
    await expect(page.locator("#conversations")).to_contain_text("Never use <b> for headings.")
    await check_accessibility(page)
    await page.locator("#conversations").get_by_role("button", name="Remove").click()
    await expect(page.locator("#context")).not_to_contain_text("headings")
