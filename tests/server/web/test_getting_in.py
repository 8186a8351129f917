"""Set-up, sign-in, sessions and one-time links."""

import asyncio
import re
from base64 import b64encode

import numpy as np
import pytest
import zxingcpp
from playwright.async_api import expect

from tests.users import Caller, http_client, until
from thoughtkeep.accounts.one_time_links import make_link
from thoughtkeep.accounts.passwords import set_password
from thoughtkeep.accounts.sessions import open_session
from thoughtkeep.server.web.sessions import local_path

PASSWORD = "plum tree in summer"


@pytest.fixture
async def visitor(server):
    async with http_client(server.url) as client:
        yield client


async def submit(client, path, form_at=None, **fields):
    """Post a form as a browser would, with the token of the page that holds it."""
    return await client.post(path, data={"form_token": await token_at(client, form_at or path), **fields})


async def test_the_first_start_prints_a_link_that_makes_the_admin(spawn, new_page, check_accessibility):
    server = await spawn("--no-worker")
    link = (await until(lambda: re.search(r"http://\S+/link/\S+", server.output.read_text())))[0]
    spare = (await server.run("link")).stdout.strip()
    page = await new_page(base_url=server.url, timezone_id="Asia/Singapore", locale="en-SG")
    await page.goto("/")
    await expect(page.get_by_text("This server has no admin yet")).to_be_visible()
    await page.goto(link)
    await check_accessibility(page)
    await page.get_by_label("Email").fill("Me@Example.org")
    await page.get_by_label("Password").fill(PASSWORD)
    await page.get_by_role("button", name="Continue").click()
    await expect(page.get_by_role("heading", name="Your memory is ready")).to_be_visible()
    await page.go_back()
    await expect(page.get_by_text("You need no new one for me@example.org")).to_be_visible()
    await page.get_by_role("link", name="Continue").click()
    await page.get_by_role("button", name="Make a key").click()

    line = await page.locator("#claude-code").inner_text()
    await check_accessibility(page)
    assert f"{server.url}/api/mcp" in line
    tool = Caller(re.search(r"Bearer (tk_[\w-]+)", line)[1], server.url)
    account = await tool.call("GET", "/api/account")
    assert (account["email"], account["is_admin"], account["timezone"]) == (
        "me@example.org",
        True,
        "Asia/Singapore",
    )
    assert [(await tool.client.get(each)).status_code for each in (link, spare)] == [410, 410]
    await tool.close()
    steps = page.locator("main ol a")
    await expect(steps).to_contain_text(["recovery copy", "first thought", "Import", "phone", "AI tool"])
    await steps.first.click()
    await page.get_by_label("characters of your copy").fill(
        (await server.run("master-key", "show")).stdout[:8]
    )
    await page.get_by_role("button", name="I have a copy").click()
    done = page.locator("main ol li", has_text="completed")
    await expect(done).to_contain_text(["recovery copy", "AI tool"])
    await expect(done).to_have_count(2)


async def test_the_tools_key_outlasts_a_reload_and_a_second_tab_until_it_is_used(
    page, new_page, user, server
):
    async def made():
        return [each for each in (await user.call("GET", "/api/keys"))["items"] if each["name"] == "AI tool"]

    tabs, shown = [page, await page.context.new_page()], set()
    for tab in tabs:
        await tab.goto("/welcome")
    assert await made() == []
    for tab in tabs:
        await tab.get_by_role("button", name="Make a key").click()
        shown.add(await tab.text_content("#api-key"))
        await tab.reload()
        shown.add(await tab.text_content("#api-key"))
    [key], [_] = shown, await made()

    [kept] = [each for each in await page.context.cookies() if each["name"] == "tk_new_key"]
    assert kept["httpOnly"]
    assert key.encode().hex() not in kept["value"]
    later_session = await new_page(user)
    await later_session.context.add_cookies([kept])
    await later_session.goto("/welcome")
    assert key not in await later_session.content()

    tool = Caller(key, server.url)
    await tool.call("GET", "/api/status")
    assert (await submit(tool.client, "/welcome/key", "/welcome")).status_code in (401, 403)
    await tool.close()
    await page.reload()
    await expect(page.get_by_text("A tool has reached your memory.")).to_be_visible()
    assert key not in await page.content()


async def test_a_revoked_key_is_no_longer_offered(page, user):
    await page.goto("/welcome")
    await page.get_by_role("button", name="Make a key").click()
    await expect(page.locator("#claude-code")).to_be_visible()
    newest = (await user.call("GET", "/api/keys"))["items"][0]
    await user.call("DELETE", f"/api/keys/{newest['id']}")
    await page.reload()
    await expect(page.get_by_role("button", name="Make a key")).to_be_visible()


async def test_home_leads_back_to_the_first_steps_for_a_week_or_until_they_are_taken(page, user, admin_db):
    async def reminder():
        await page.goto("/")
        return await page.get_by_role("link", name="First steps").all_inner_texts()

    assert await reminder() == ["First steps: 0 of 4 done"]
    await user.capture("Saw a heron by the canal")
    await open_session(user.tenant, "Safari, iPhone")
    assert await reminder() == ["First steps: 2 of 4 done"]
    await page.get_by_role("link", name="First steps").click()
    await expect(page.locator("main ol li", has_text="completed")).to_contain_text(["thought", "phone"])

    age = "UPDATE account SET created_at = now() - make_interval(days => $2) WHERE id = $1"
    await admin_db.execute(age, user.id, 8)
    assert await reminder() == []
    await admin_db.execute(age, user.id, 6)
    await user.capture("The user likes herons", author="agent")
    assert await reminder() == ["First steps: 3 of 4 done"]

    await page.set_viewport_size({"width": 390, "height": 844})
    await page.goto("/import")
    rows = "\n".join(["text", *(f"Old note number {number}" for number in range(12))])
    await page.locator("input[type=file]").set_input_files(
        {"name": "old.csv", "mimeType": "text/csv", "buffer": rows.encode()}
    )
    await expect(page.locator("#confirm")).to_be_in_viewport()
    await page.locator("#confirm").click()
    await expect(page.locator("#imports")).to_contain_text("12found by meaning")
    assert await reminder() == []


async def test_sign_in_returns_to_the_page_and_sign_out_ends_the_session(
    new_page, user, visitor, check_accessibility
):
    await set_password(user.tenant, PASSWORD)
    page = await new_page()
    await page.goto("/settings?from=here")
    await page.get_by_label("Email").fill(user.tenant.email)
    await page.get_by_label("Password").fill("not the password")
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("alert")).to_have_text("The email or the password is wrong.")
    await check_accessibility(page)
    await page.get_by_label("Password").fill(PASSWORD)
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("heading", name="Settings")).to_be_visible()

    session = next(each for each in await page.context.cookies() if each["name"] == "tk_session")
    assert (session["httpOnly"], session["sameSite"]) == (True, "Lax")
    headers = {"Cookie": f"tk_session={session['value']}", "Accept": "application/json, text/event-stream"}
    listing = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    assert "capture_thought" in (await visitor.post("/api/mcp", json=listing, headers=headers)).text

    await page.get_by_role("button", name="Sign out").click()
    await expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    assert (await visitor.post("/api/mcp", json=listing, headers=headers)).status_code == 401


async def scan(blank_page, screenshot):
    """What a camera would read. The browser turns the PNG into grey pixels."""
    width, grey = await blank_page.evaluate(
        """async (png) => {
            const image = await createImageBitmap(await (await fetch(`data:image/png;base64,${png}`)).blob());
            const canvas = new OffscreenCanvas(image.width, image.height).getContext("2d");
            canvas.drawImage(image, 0, 0);
            const { data } = canvas.getImageData(0, 0, image.width, image.height);
            return [image.width, data.filter((_, at) => at % 4 === 1).join(" ")];
        }""",
        b64encode(screenshot).decode(),
    )
    return zxingcpp.read_barcode(np.array(grey.split(), np.uint8).reshape(-1, width)).text


async def test_a_qr_code_signs_a_phone_in_once_and_it_can_be_signed_out(page, new_page, check_accessibility):
    await page.goto("/settings/devices")
    await page.get_by_role("button", name="Show a QR code").click()
    await expect(page.get_by_role("img", name="QR code")).to_be_visible()
    await check_accessibility(page)
    link = await scan(await new_page(), await page.get_by_role("img", name="QR code").screenshot())
    assert link == await page.locator("#link").inner_text()

    phone = await new_page(user_agent="Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) Safari/604.1")
    await phone.goto(link)
    await phone.get_by_role("button", name="Sign in").dblclick()
    await expect(phone.get_by_label("What's on your mind?")).to_be_visible()
    assert (await phone.goto(link)).status == 410

    await page.reload()
    device = page.get_by_role("listitem").filter(has_text="Safari, iPhone")
    await device.get_by_role("button", name="Sign out").click()
    await expect(device).to_have_count(0)
    assert (await phone.request.get("/api/account")).status == 401


async def test_an_invitation_makes_an_account_in_the_browsers_language(new_page, new_user, user):
    admin = await new_page(await new_user(is_admin=True))
    await admin.goto("/settings/admin")
    await admin.get_by_role("button", name="Invite someone").click()
    guest = await new_page(locale="de-AT", timezone_id="Europe/Vienna")
    await guest.goto(await admin.locator("#link").inner_text())
    for email in (
        user.tenant.email,
        f"guest-{user.tenant.email}",
    ):  # The first is taken, which costs no link.
        await guest.get_by_label("E-Mail").fill(email)
        await guest.get_by_label("Passwort").fill(PASSWORD)
        async with guest.expect_navigation():
            await guest.get_by_role("button", name="Weiter").click()
    await expect(guest.get_by_role("heading", name="Dein Gedächtnis")).to_be_visible()
    account = await (await guest.request.get("/api/account")).json()
    assert (account["language"], account["timezone"], account["is_admin"]) == ("de", "Europe/Vienna", False)


async def test_a_password_link_ends_other_sessions_and_other_links(runtime, user, page, visitor):
    link, older = [await make_link(runtime, "password", user.id) for _ in range(2)]
    assert (await submit(visitor, link, password="short")).status_code == 422
    assert (await submit(visitor, link, password=PASSWORD)).status_code == 303
    assert (await visitor.get("/api/account")).json()["id"] == str(user.id)
    assert (await page.request.get("/api/account")).status == 401
    assert (await visitor.get(older)).status_code == 410


async def token_at(client, path):
    return re.search(r'name="form_token" value="(\w+)"', (await client.get(path)).text)[1]


@pytest.mark.parametrize("kind", ["phone", "invitation"])
async def test_a_link_that_is_posted_twice_signs_in_that_browser_and_no_other(
    runtime, server, user, visitor, kind
):
    link = await make_link(runtime, kind, user.id)
    fields = {"email": f"twice-{user.tenant.email}", "password": PASSWORD}
    form = fields | {"form_token": await token_at(visitor, link)}
    async with http_client(server.url) as other:
        own_form = fields | {"form_token": await token_at(other, link)}
        replies = await asyncio.gather(*(visitor.post(link, data=form) for _ in range(2)))
        replies.append(await visitor.post(link, data=form))
        assert [reply.status_code for reply in replies] == [303] * 3
        assert len({reply.cookies["tk_session"] for reply in replies}) == 1
        assert (await visitor.get("/api/account")).is_success
        assert [(await other.post(link, data=each)).status_code for each in (form, own_form)] == [403, 410]


async def test_of_two_browsers_that_use_a_link_at_once_one_gets_in(runtime, server, user, visitor):
    link = await make_link(runtime, "phone", user.id)
    async with http_client(server.url) as other:
        forms = {each: {"form_token": await token_at(each, link)} for each in (visitor, other)}
        replies = await asyncio.gather(*(each.post(link, data=form) for each, form in forms.items()))
    assert sorted(reply.status_code for reply in replies) == [303, 410]


async def test_a_form_left_open_works_for_its_own_account_only(user, other_user, visitor):
    async def sign_in(who):
        form = {"form_token": left_open, "email": who.tenant.email, "password": PASSWORD}
        assert (await visitor.post("/login", data=form)).status_code == 303

    for each in (user, other_user):
        await set_password(each.tenant, PASSWORD)
    left_open = await token_at(visitor, "/login")
    await sign_in(user)
    mine = {"form_token": await token_at(visitor, "/settings")}
    named = {"Thoughtkeep-Account": str(user.id)}

    await sign_in(other_user)
    for path in ("/settings/phone", "/logout"):
        assert (await visitor.post(path, data=mine)).status_code == 403
    for reply in (
        await visitor.get("/api/thoughts", headers=named),
        await visitor.post("/api/thoughts", json={"text": "Mine"}, headers=named),
    ):
        assert (reply.status_code, reply.json()["code"]) == (401, "other_account")
    assert (await other_user.status())["thoughts"] == 0

    await sign_in(user)
    assert (await visitor.post("/settings/phone", data=mine)).status_code == 200
    assert [(await visitor.post("/logout", data=mine)).status_code for _ in range(2)] == [303, 303]
    assert (await visitor.get("/api/account")).status_code == 401


async def test_an_expired_link_is_gone(runtime, user, visitor, admin_db):
    link = await make_link(runtime, "phone", user.id)
    await admin_db.execute("UPDATE link SET expires_at = now() WHERE account_id = $1", user.id)
    assert (await visitor.get(link)).status_code == 410


async def test_guessing_is_throttled_and_a_success_does_not_count(user, visitor, settings, monkeypatch):
    monkeypatch.setattr(settings, "max_failed_sign_ins", 2)
    await set_password(user.tenant, PASSWORD)
    replies = [
        await submit(visitor, "/login", email=user.tenant.email, password=password)
        for password in (PASSWORD, "wrong", "wrong", PASSWORD)
    ]
    assert [reply.status_code for reply in replies] == [303, 403, 403, 429]
    assert int(replies[-1].headers["Retry-After"]) > 0


@pytest.mark.parametrize("password", ["", "decoy"])
async def test_an_account_with_no_password_takes_none(user, visitor, password):
    assert (await submit(visitor, "/login", email=user.tenant.email, password=password)).status_code == 403


async def test_a_form_needs_its_own_browsers_token(user, visitor):
    await set_password(user.tenant, PASSWORD)
    await visitor.get("/login")
    for token in ({}, {"form_token": "0" * 64}, {"form_token": "ü"}):
        reply = await visitor.post("/login", data={"email": user.tenant.email, "password": PASSWORD, **token})
        assert reply.json()["code"] == "bad_form_token"


async def test_sign_up_is_closed_unless_the_operator_opens_it(user, visitor, settings, monkeypatch):
    form = {"email": f"new-{user.tenant.email}", "password": PASSWORD}
    assert (await submit(visitor, "/signup", "/login", **form)).json()["code"] == "sign_up_closed"
    monkeypatch.setattr(settings, "open_sign_up", True)
    assert (await submit(visitor, "/signup", **form)).status_code == 303
    assert (await visitor.get("/api/account")).json()["is_admin"] is False


async def test_a_visit_extends_the_session(page, user):
    async with user.tenant.transaction() as db:
        await db.run("UPDATE credential SET expires_at = now() + '1 hour' WHERE kind = 'session'")
    await page.request.get("/capture")
    async with user.tenant.transaction() as db:
        assert await db.value("SELECT expires_at > now() + '89 days' FROM credential WHERE kind = 'session'")


@pytest.mark.parametrize(
    "wanted", ["//example.org", "/\\example.org", "/\t/example.org", "https://example.org", ""]
)
def test_sign_in_never_leads_to_another_site(wanted):
    assert local_path(wanted) == "/"


async def test_a_first_password_takes_the_browsers_zone_and_ends_the_last_persons_session(
    runtime, new_page, user, other_user
):
    page = await new_page(other_user, timezone_id="America/Lima")
    await page.goto(await make_link(runtime, "password", user.id))
    await page.get_by_label("Password").fill(PASSWORD)
    await page.get_by_role("button", name="Continue").click()
    await expect(page.get_by_role("heading", name="Your memory")).to_be_visible()
    assert (await user.call("GET", "/api/account"))["timezone"] == "America/Lima"
    assert (await other_user.call("GET", "/api/sessions"))["items"] == []
