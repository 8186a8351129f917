"""Home, settings and the admin's page in a browser."""

import json
import tomllib

import pytest
from playwright.async_api import expect

from tests.users import Caller
from thoughtkeep.accounts.accounts import find_account
from thoughtkeep.accounts.passwords import Attempt, check_password, set_password
from thoughtkeep.core.sealing.master import read_master_keys


async def test_home_shows_loops_and_dates_and_undoes_what_sleep_did(page, user):
    await user.capture("Buy rye flour", category="task")
    await user.capture("Dentist appointment in nine days at 9:30.")
    brief = await user.capture("The spare key is under the pot", forget_after="2020-01-01")
    await user.settled()
    await page.goto("/settings/upkeep")
    await page.get_by_role("button", name="Consolidate now").click()
    await expect(page.get_by_role("button", name="Undo")).to_be_visible()

    await page.goto("/")
    await expect(page.locator("section", has_text="Coming up")).to_contain_text("Dentist")
    await page.get_by_role("button", name="Undo").click()
    await expect(page.get_by_text("Undone")).to_be_visible()
    assert (await user.call("GET", f"/api/thoughts/{brief['id']}"))["forget_after"] is None

    loops = page.locator("section", has_text="Open loops")
    await loops.get_by_role("listitem").filter(has_text="rye flour").get_by_role("button").click()
    await expect(loops).not_to_contain_text("rye flour")


async def test_a_new_key_comes_with_snippets_that_parse_and_can_be_revoked(page, server):
    await page.goto("/settings/keys")
    await page.get_by_label("Name").fill("Cursor")
    await page.get_by_label("Access").select_option(label="Read only")
    await page.get_by_role("button", name="Make a key").click()
    cursor, vscode, codex, key = [
        await page.text_content(f"#{id}") for id in ("cursor", "vscode", "codex", "api-key")
    ]
    entry = {"url": f"{server.url}/api/mcp", "headers": {"Authorization": f"Bearer {key}"}}
    assert json.loads(cursor)["mcpServers"]["thoughtkeep"] == entry
    assert json.loads(vscode)["servers"]["thoughtkeep"] == entry | {"type": "http"}
    assert tomllib.loads(codex)["mcp_servers"]["thoughtkeep"]["http_headers"] == entry["headers"]

    tool = Caller(key, server.url)
    assert (await tool.client.post("/api/thoughts", json={"text": "No"})).status_code == 403
    assert (await tool.client.get("/settings/keys")).status_code == 403
    await page.reload()
    row = page.get_by_role("listitem").filter(has_text="Cursor")
    await expect(row).to_have_count(1)
    assert key not in await page.content()
    page.once("dialog", lambda dialog: dialog.accept())
    await row.get_by_role("button", name="Revoke").click()
    await expect(row).to_have_count(0)
    assert (await tool.client.get("/api/thoughts")).status_code == 401
    await tool.close()


async def test_a_provider_is_saved_and_tested(new_page, new_user, llm):
    page = await new_page(await new_user(is_admin=True))
    await page.goto("/settings/llm")
    await page.get_by_label("Address").fill(llm.url)
    await page.get_by_label("Model").fill("scripted")
    await page.get_by_label("API key").fill("not-to-be-shown")
    await page.get_by_role("button", name="Save").click()
    llm.script({"city": "Paris"})
    await page.get_by_role("button", name="Test the connection").click()
    await expect(page.locator("#verdict")).to_contain_text("It answered")
    assert "not-to-be-shown" not in await page.content()


async def test_an_admin_is_asked_for_a_recovery_copy_until_they_show_one(
    new_page, new_user, settings, admin_db
):
    await admin_db.execute("UPDATE master_key SET confirmed_at = NULL")
    key, page = read_master_keys(settings)[0], await new_page(await new_user(is_admin=True))
    await page.goto("/")
    await page.get_by_role("link", name="Keep a recovery copy").click()
    await page.get_by_label("characters of your copy").fill("mistaken")
    await page.get_by_role("button", name="I have a copy").click()
    await expect(page.get_by_text("starts differently")).to_be_visible()
    assert key[:8] not in await page.content()
    await page.get_by_label("characters of your copy").fill(key[:8])
    await page.get_by_role("button", name="I have a copy").click()
    await expect(page.get_by_role("listitem").filter(has_text="recovery copy")).to_contain_text("completed")
    for path in ("/settings/admin", "/"):
        await page.goto(path)
        await expect(page.get_by_text("Keep a recovery copy")).to_have_count(0)


async def test_a_category_is_added(page, user):
    await page.goto("/settings/ontology")
    adding = page.locator("#category details", has_text="Add your own")
    await adding.locator("summary").click()
    await adding.get_by_label("Name").fill("recipe?")
    await adding.get_by_label("Half-life").fill("400")
    await adding.get_by_role("button", name="Save").click()
    await expect(page.locator("summary", has_text="recipe?")).to_be_visible()
    assert (await user.call("GET", "/api/ontology"))["categories"][-1]["half_life_days"] == 400


async def test_the_password_language_and_account_are_the_users_to_change(new_page, user, runtime):
    await set_password(user.tenant, "the first password")
    page = await new_page(user)
    await page.goto("/settings")
    for current, outcome in (("a wrong guess", "is wrong"), ("the first password", "is changed")):
        await page.get_by_label("Current password").fill(current)
        await page.get_by_label("New password").fill("the second password")
        await page.get_by_role("button", name="Set password").click()
        await expect(page.locator(".notice")).to_contain_text(outcome)
    await check_password(runtime, Attempt(user.tenant.email, "the second password", "tests"))

    await page.get_by_label("Time zone").select_option("Europe/Berlin")
    await page.get_by_label("Language").select_option("de")
    await page.get_by_role("button", name="Save").click()
    await expect(page.get_by_label("Zeitzone")).to_have_value("Europe/Berlin")

    await page.get_by_label("Bestätigung").fill(user.tenant.email)
    await page.get_by_role("button", name="Mein Konto löschen").click()
    await expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    assert await find_account(runtime, user.tenant.email) is None


async def test_an_admin_retries_jobs_and_manages_users(new_page, new_user, user, runtime):
    async with user.tenant.transaction() as db:
        await db.run("SELECT enqueue('embed', ARRAY[gen_random_uuid()])")
        await db.run("UPDATE job SET dead_at = now(), error = 'worker_died'")
    page = await new_page(await new_user(is_admin=True))
    await page.goto("/settings/admin")
    failures = page.locator(".row", has_text=f"Failed jobs: {user.tenant.email}")
    await failures.get_by_role("button", name="Try again").click()
    await expect(failures).to_have_count(0)

    row = page.locator("details", has_text=user.tenant.email)
    await row.locator("summary").click()
    await row.get_by_role("button", name="Make a password link").click()
    assert user.tenant.email in await (await page.request.get(await page.inner_text("#link"))).text()

    await row.locator("summary").click()
    await row.get_by_role("button", name="Give admin rights").click()
    await expect(row.locator("summary")).to_contain_text("Admin")

    await row.locator("summary").click()
    await row.get_by_role("textbox").fill(user.tenant.email)
    await row.get_by_role("button", name="Erase for good").click()
    await expect(row).to_have_count(0)
    assert await find_account(runtime, user.tenant.email) is None


@pytest.mark.parametrize(("method", "path"), [("GET", ""), ("POST", "/invitation")])
async def test_only_an_admin_gets_the_admins_page(user, method, path):
    assert (await user.client.request(method, f"/settings/admin{path}")).json()["code"] == "admin_only"


async def test_the_ontology_page_overwrites_no_definition_unseen(page, user):
    path = "/api/ontology/category/recipe"
    await user.call("PUT", path, {"description": "Food", "half_life_days": 9})
    await page.goto("/settings/ontology")
    adding, editing = (
        page.locator("#category details", has_text=text) for text in ("Add your own", "recipe")
    )
    await adding.locator("summary").click()
    await adding.get_by_label("Name").fill("Recipe")
    await adding.get_by_role("button", name="Save").click()
    await expect(page.get_by_text("That name is in use.")).to_be_visible()

    await user.call("PUT", path, {"description": "Food", "half_life_days": 20})
    await editing.locator("summary").click()
    await editing.get_by_label("What it means").fill("Dishes")
    await editing.get_by_role("button", name="Save").click()
    await expect(editing.locator("summary")).to_contain_text("Dishes")
    assert (await user.call("GET", "/api/ontology"))["categories"][-1]["half_life_days"] == 20
