"""Capturing in a browser, whatever the network, the server and the session do."""

import json
import re
from datetime import UTC, datetime
from urllib.parse import urlencode

import pytest
from playwright.async_api import expect

from tests.users import until
from thoughtkeep.accounts.passwords import set_password
from thoughtkeep.accounts.sessions import open_session

OUTBOX = re.compile(r"/capture/[0-9a-f-]{36}$")
THREE = ["First, in the tunnel", "Second, past the viaduct", "Third, nearly home"]


async def write(page, text):
    box = page.get_by_label("What's on your mind?")
    await box.fill(text)
    await page.get_by_role("button", name="Save").click()
    await expect(box).to_have_value("")


async def open_capture(page, **shared):
    await page.goto(f"/capture?{urlencode(shared)}")
    await expect(page.get_by_role("button", name="Save")).to_be_enabled()


async def stored(user):
    """Oldest first."""
    return (await user.call("GET", "/api/thoughts"))["items"][::-1]


async def texts(user):
    return [thought["text"] for thought in await stored(user)]


async def installed(new_page, user):
    page = await new_page(user, service_workers="allow")
    await page.goto("/capture")
    await until(lambda: page.evaluate("navigator.serviceWorker.controller !== null"))
    return page


async def wake_worker(page, command, **event):
    """Hand the service worker an event that would come from the browser itself."""
    devtools, found = await page.context.new_cdp_session(page), []
    devtools.on("ServiceWorker.workerRegistrationUpdated", lambda news: found.extend(news["registrations"]))
    await devtools.send("ServiceWorker.enable")
    registration = (await until(lambda: found))[0]["registrationId"]
    await devtools.send(f"ServiceWorker.{command}", {"registrationId": registration, **event})


async def test_a_thought_is_kept_and_its_stages_stream_in(page, user):
    await page.goto("/capture")
    await expect(page.get_by_label("What's on your mind?")).to_be_focused()
    await page.get_by_label("Tags").fill("work, #travel #far away")
    await write(page, "I met Priya Nair in Lisbon.")
    kept = page.get_by_role("list", name="Just kept")
    await expect(kept).to_contain_text("Understood")
    await expect(kept.get_by_role("link", name="Priya Nair", exact=True)).to_be_visible()
    assert [(each["tags"], each["author"]) for each in await stored(user)] == [
        (["work", "travel", "far away"], "user")
    ]
    hours = (await user.call("GET", "/api/usage"))["hours"]
    assert sum(hour["calls"].get("capture", 0) for hour in hours) == 1


@pytest.mark.parametrize("lose_a_reply", [False, True])
async def test_three_thoughts_offline_arrive_once_in_order_with_their_own_times(new_page, user, lose_a_reply):
    page = await installed(new_page, user)
    lost = []

    async def commit_and_lose_the_reply(route):
        lost.append((await route.fetch()).status)
        await route.abort()

    await page.context.set_offline(True)
    for text in THREE:
        await write(page, text)
    await page.reload()
    await expect(page.get_by_text("3 thoughts are safe on this device")).to_be_visible()
    assert await stored(user) == []

    reconnected = datetime.now(UTC)
    if lose_a_reply:
        await page.context.route(OUTBOX, commit_and_lose_the_reply, times=1)
    await page.context.set_offline(False)
    if lose_a_reply:
        assert await until(lambda: lost) == [201]
        await page.reload()
    await until(lambda: page.evaluate("!document.querySelector('#outbox li')"))
    await until(lambda: has_all(user))

    thoughts = await stored(user)
    assert [thought["text"] for thought in thoughts] == THREE
    for field in ("captured_at", "created_at"):
        times = [datetime.fromisoformat(thought[field]) for thought in thoughts]
        assert times == sorted(set(times))
    assert datetime.fromisoformat(thoughts[-1]["captured_at"]) < reconnected


async def has_all(user):
    return len(await stored(user)) >= len(THREE)


async def test_the_cache_is_small_and_holds_nothing_private(new_page, new_user):
    user = await new_user(language="de")
    await user.capture("A private matter")
    page = await installed(new_page, user)
    await page.goto("/thoughts")
    cached = await page.evaluate("""async () => {
        const cache = await caches.open((await caches.keys())[0]);
        const read = async (key) => [new URL(key.url).pathname, await (await cache.match(key)).text()];
        return Object.fromEntries(await Promise.all((await cache.keys()).map(read)));
    }""")
    assert [path for path in cached if not path.startswith("/static/")] == ["/capture"]
    for private in (user.tenant.email, str(user.id), "private matter", "form_token"):
        assert private not in cached["/capture"]
    assert sum(len(body.encode()) for body in cached.values()) < 100_000

    await page.context.set_offline(True)
    await page.goto("/capture?title=Rezept&url=https://example.org/dal")
    await expect(page.get_by_role("button", name="Speichern")).to_be_enabled()
    await expect(page.locator("#text")).to_have_value("Rezept\nhttps://example.org/dal")


async def test_a_first_visit_transfers_under_100_kb(new_page, new_user):
    page, sizes = await new_page(await new_user(language="de")), []
    devtools = await page.context.new_cdp_session(page)
    devtools.on("Network.loadingFinished", lambda reply: sizes.append(reply["encodedDataLength"]))
    await devtools.send("Network.enable")
    await page.goto("/capture", wait_until="networkidle")
    await expect(page.get_by_role("button", name="Speichern")).to_be_enabled()
    print(f"{sum(sizes):,} bytes in {len(sizes)} replies")
    assert 10_000 < sum(sizes) < 100_000


async def test_a_page_that_cannot_be_reached_leads_back_to_capture_and_says_why(new_page, user):
    page = await installed(new_page, user)
    await page.get_by_role("link", name="Notes").click()
    await expect(page.get_by_text("No notes yet")).to_be_visible()
    failures = (
        lambda route: route.abort(),
        lambda route: route.fulfill(status=502, body="Bad gateway"),
        lambda route: None,  # It hangs.
    )
    for failure in failures:
        await page.goto("/notes")
        await page.context.route(re.compile("/$|/api/health"), failure)
        await page.get_by_role("link", name="Home").click()
        await expect(page.get_by_text("That page needs the server")).to_be_visible()
        await expect(page.get_by_role("button", name="Save")).to_be_enabled()
        await page.context.unroute_all()


async def test_background_sync_sends_with_no_page_open(new_page, user, server):
    page = await installed(new_page, user)
    await page.context.set_offline(True)
    await write(page, "Sent from the pocket")
    blank = await page.context.new_page()
    await page.close()
    await blank.context.set_offline(False)
    await wake_worker(blank, "dispatchSyncEvent", origin=server.url, tag="outbox", lastChance=False)
    assert await until(lambda: texts(user)) == ["Sent from the pocket"]


async def test_a_push_message_becomes_a_notification(new_page, user, server):
    page = await installed(new_page, user)
    await page.context.grant_permissions(["notifications"])
    message = {"title": "9:30", "body": "Dentist", "url": "/thoughts", "tag": "one"}
    # Chromium may forget a notification if they are listed while it is on its way to the screen.
    (worker,) = page.context.service_workers
    await worker.evaluate(
        """() => {
            const show = registration.showNotification.bind(registration);
            registration.showNotification = (...given) => show(...given).then(() => (self.isShown = true));
        }"""
    )
    # Chromium forgets a notification if it is asked for its list while that one is on its way to the screen.
    worker = (await until(lambda: page.context.service_workers))[0]
    await worker.evaluate("""() => {
        const show = registration.showNotification.bind(registration);
        registration.showNotification = (...given) => show(...given).then(() => (self.isShown = true));
    }""")
    await wake_worker(page, "deliverPushMessage", origin=server.url, data=json.dumps(message))
    await until(lambda: worker.evaluate("self.isShown"))
    await until(lambda: worker.evaluate("self.isShown"))
    shown = "navigator.serviceWorker.ready.then((r) => r.getNotifications()).then((all) => all[0]?.body)"
    assert await until(lambda: page.evaluate(shown)) == "Dentist"


async def test_drafts_of_two_tabs_survive_closing_both(page):
    tabs = [page, await page.context.new_page()]
    for tab, draft in zip(tabs, ["Half a thought", "Another half"], strict=True):
        await tab.goto("/capture")
        await expect(tab.get_by_role("button", name="Save")).to_be_enabled()
        await tab.locator("#text").press_sequentially(draft)
        await expect(tab.locator("#text")).to_have_value(draft)
    again = await page.context.new_page()
    for tab in tabs:
        await tab.close()
    await until(lambda: reopened(again))
    await expect(again.locator("#text")).to_have_value("Another half")
    await expect(again.locator("#drafts .words")).to_have_text(["Half a thought"])


async def reopened(page):
    await open_capture(page)
    return await page.locator("#text").input_value() and await page.locator("#drafts li").count()


async def test_a_draft_keeps_its_tags_and_a_share_never_joins_it(page, user):
    box, tags, link = page.locator("#text"), page.get_by_label("Tags"), "https://example.org/dal"
    await open_capture(page)
    await box.fill("Half a thought")
    await tags.fill("home")
    await page.reload()
    await expect(box).to_have_value("Half a thought")
    await expect(tags).to_have_value("home")

    await open_capture(page, title="Dal", text=f"Try this ({link})", url=f"{link}/")
    await expect(box).to_have_value(f"Dal\nTry this ({link})")
    await expect(tags).to_have_value("")
    await page.get_by_role("button", name="Continue").click()
    await expect(page.locator("#drafts .words")).to_have_text([f"Dal\nTry this ({link})"])
    await page.get_by_role("button", name="Save").dblclick()
    await expect(page.locator("#kept li")).to_have_count(1)
    assert [(each["text"], each["tags"]) for each in await stored(user)] == [("Half a thought", ["home"])]


async def test_signing_out_erases_the_accounts_drafts_and_keeps_its_outbox(page, user, other_user):
    await page.context.route(OUTBOX, lambda route: route.abort())
    await open_capture(page)
    await write(page, "Waiting to be sent")
    await page.locator("#text").fill("Private thought")
    await page.get_by_label("Tags").fill("Private tag")
    file = {"name": "Private.txt", "mimeType": "text/plain", "buffer": b"words"}
    await page.locator("#composer [type=file]").first.set_input_files(file)
    await expect(page.locator("#attached li")).to_have_count(1)
    await page.evaluate("(key) => localStorage.setItem(key, 'Of a neighbour')", f"draft:{other_user.id}:1")
    editor, settings = await page.context.new_page(), await page.context.new_page()
    await editor.goto("/notes/new")
    await editor.locator("#note [name=text]").fill("Private note")
    await settings.goto("/settings")
    await settings.get_by_role("button", name="Sign out").click()
    for tab in (page, editor, settings):
        await tab.wait_for_url("**/login*")
    for tab in (page, editor, settings):
        left = await tab.evaluate("JSON.stringify([localStorage, sessionStorage])")
        assert "Private" not in left
        assert "Of a neighbour" in left

    await page.context.unroute(OUTBOX)
    secret = await open_session(user.tenant, "tests")
    await page.context.add_cookies([{"name": "tk_session", "value": secret, "url": user.url}])
    await open_capture(page)
    assert await until(lambda: texts(user)) == ["Waiting to be sent"]
    await expect(page.locator("#attached li")).to_have_count(0)
    await page.locator("#text").fill("Drafts are kept again")
    await page.reload()
    await expect(page.locator("#text")).to_have_value("Drafts are kept again")


async def test_open_tabs_show_nothing_more_once_their_sign_in_ends(page, user, other_user):
    async def sign_in(tab, who):
        await set_password(who.tenant, "plum tree in summer")
        await tab.get_by_label("Email").fill(who.tenant.email)
        await tab.get_by_label("Password").fill("plum tree in summer")
        await tab.keyboard.press("Enter")

    await open_capture(page)
    await page.locator("#text").fill("Only for my eyes")
    second = await page.context.new_page()
    await page.context.clear_cookies()
    await second.goto("/login")
    await expect(page.get_by_role("heading", name="Sign in")).to_be_visible()

    await sign_in(second, other_user)
    await expect(second.get_by_role("heading", name="Your memory")).to_be_visible()
    await open_capture(second)
    await expect(second.locator("#text")).to_have_value("")
    await expect(second.locator("#drafts li")).to_have_count(0)
    await second.locator("#text").fill("The neighbour's")

    await sign_in(page, user)
    await expect(page.locator("#text")).to_have_value("Only for my eyes")
    await expect(second.locator("#text")).to_have_value("")
    await expect(page.locator("#drafts li")).to_have_count(0)
    assert await texts(user) == await texts(other_user) == []


async def test_a_refused_secret_stays_to_be_edited_and_blocks_nothing(page, user):
    await page.goto("/capture")
    await write(page, "The bucket's key is AKIA" + "IOSFODNN7EXAMPLE")
    await write(page, "Water the beans")
    await expect(page.get_by_role("list", name="Just kept")).to_contain_text("Water the beans")
    await page.goto("/")
    await page.get_by_role("link", name="1 thought was refused").click()
    await expect(page.get_by_role("alert")).to_contain_text("AWS")
    await page.get_by_label("Refused thought").fill("The bucket's key is in the vault")
    await page.get_by_role("button", name="Try again").click()
    await expect(page.get_by_role("list", name="Just kept")).to_contain_text("in the vault")
    assert await texts(user) == ["The bucket's key is in the vault", "Water the beans"]


@pytest.mark.parametrize("reply", [{"status": 502, "body": "Bad gateway"}, {"body": "<p>Buy our Wi-Fi"}])
async def test_two_tabs_send_once_after_a_server_error(page, user, reply):
    await page.context.route(OUTBOX, lambda route: route.fulfill(**reply))
    tabs = [page, await page.context.new_page()]
    for tab, text in zip(tabs, THREE, strict=False):
        await tab.goto("/capture")
        await write(tab, text)
    await expect(
        page.get_by_text("2 thoughts are safe on this device. The server has a problem")
    ).to_be_visible()
    await page.context.unroute(OUTBOX)
    for tab in tabs:
        await tab.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    for tab in tabs:
        await expect(tab.locator("#kept li")).to_have_count(2)
    assert await texts(user) == THREE[:2]


async def test_an_outbox_waits_for_its_own_account(page, user, other_user, server):
    async def sign_in_as(who):
        secret = await open_session(who.tenant, "tests")
        await page.context.add_cookies([{"name": "tk_session", "value": secret, "url": server.url}])

    await page.goto("/capture")
    async with user.tenant.transaction() as db:
        await db.run("UPDATE credential SET expires_at = now() WHERE kind = 'session'")
    await write(page, "Only for my own account")
    await expect(page.get_by_role("link", name="Sign in to send")).to_be_visible()

    await sign_in_as(other_user)
    async with page.expect_response(OUTBOX) as refused:
        await page.evaluate("dispatchEvent(new Event('online'))")
    assert (await refused.value).status == 401
    await open_capture(page)
    await write(page, "The neighbour's own")
    await expect(page.locator("#kept li")).to_have_count(1)
    await expect(page.get_by_text("Only for my own account")).to_have_count(0)

    await sign_in_as(user)
    await page.reload()
    assert await until(lambda: texts(user)) == ["Only for my own account"]
    assert await texts(other_user) == ["The neighbour's own"]


async def test_plain_http_captures_and_says_what_https_would_add(new_page, user, server):
    page = await new_page(user, base_url=server.url.replace("127.0.0.1", "thoughtkeep.local"))
    await page.goto("/capture")
    assert not await page.evaluate("isSecureContext")
    await expect(page.get_by_text("HTTPS would also")).to_be_visible()
    await write(page, "From the sofa")
    assert await until(lambda: texts(user)) == ["From the sofa"]


async def test_a_clean_up_shows_its_changes_and_asks_first(page, user, check_accessibility):
    await page.goto("/capture")
    await write(page, "i should water  the beans")
    await page.get_by_role("button", name="Clean up").click()
    await expect(page.get_by_role("dialog").locator("ins").first).to_have_text("I")
    await check_accessibility(page)
    await page.get_by_role("button", name="Keep mine").click()
    assert await texts(user) == ["i should water  the beans"]

    await page.get_by_role("button", name="Clean up").click()
    await page.get_by_role("button", name="Use it").click()
    await expect(page.locator("#kept")).to_contain_text("I should water the beans.")
    assert (await stored(user))[0]["raw_text"] == "i should water  the beans"


async def test_chromium_accepts_the_manifest(page):
    await page.goto("/capture")
    devtools = await page.context.new_cdp_session(page)
    parsed = await devtools.send("Page.getAppManifest")
    assert parsed["errors"] == []
    manifest = await (await page.request.get("/manifest.webmanifest")).json()
    assert manifest["share_target"]["action"] == "/capture"
    assert len(manifest["shortcuts"]) == 2
    for icon in manifest["icons"]:
        assert (await page.request.get(icon["src"])).headers["content-type"].startswith(icon["type"])
