"""Every form survives a reload, Back, a second tab and a double click."""

import asyncio

from playwright.async_api import expect

from tests.accounts.oauth.app import App
from tests.features.coding.agents import agent_of
from tests.features.transfer.importing import thoughts
from tests.server.web.crawl import crawl, kind_of
from tests.users import until
from thoughtkeep.accounts.one_time_links import make_link

# The others only ask for a page.
SENDING = "form:is([data-api], [method=post], [data-own-draft], [data-url])"
FIELDS = f"""[...document.querySelectorAll("{SENDING} :is(input, textarea)")]
    .filter((field) => ["text", "textarea", "email", "url"].includes(field.type) && !field.readOnly)"""
TYPE = f"""{FIELDS}.map((field) => {{
    field.value = {{email: "typed@example.org", url: location.origin + "/typed"}}[field.type] ?? "typed";
    field.dispatchEvent(new Event("input", {{bubbles: true}}));
}})"""
# A field that confirms an erasure is meant to be typed afresh.
TYPED = f"""{FIELDS}.filter((field) => field.getAttribute("autocomplete") !== "off")
    .map((field) => field.value.includes("typed"))"""
KINDS = """(forms) => forms.map((form) => [
    form.dataset.api ?? form.getAttribute("action"), ...[...form.elements].map((field) => field.name),
].join().replace(/[0-9a-f-]{36}/g, "ID"))"""
READY = """(form) => {
    const other = document.querySelector("dialog[open]");
    if (other && !other.contains(form)) other.close();
    for (let box = form; (box = box.parentElement.closest("details")); ) box.open = true;
    form.closest("dialog:not([open])")?.showModal();
    for (const field of form.querySelectorAll("[type=password]")) field.value = "a typed password";
    for (const field of form.querySelectorAll("select:invalid")) field.selectedIndex = 1;
    for (const button of form.querySelectorAll("button")) button.disabled = false;
    return form.checkValidity();
}"""


async def all_typed(page):
    await until(lambda: page.evaluate(f"{TYPED}.every(Boolean)"))


async def keeps_what_is_typed(page, second_tab, address):
    await page.evaluate(TYPE)
    await page.reload()
    await all_typed(page)
    await page.goto("/api/health")
    await page.go_back()
    await all_typed(page)
    await second_tab.goto(address)
    assert not any(await second_tab.evaluate(TYPED))
    await second_tab.goto("about:blank")  # Or it might be the one that empties the outbox.
    await all_typed(page)


async def is_sent_once(page, form):
    """The request is held, as by a slow network, and then fails. So the sweep changes nothing."""
    sent, held = [], asyncio.Event()

    async def hold(route):
        request = route.request
        if request.method == "GET":
            return await route.fallback()
        sent.append(request.url)
        await held.wait()
        return await route.fulfill(
            status=204 if request.is_navigation_request() else 422, json={"detail": "No."}
        )

    await page.route("**/*", hold)
    await page.evaluate(TYPE)
    # One file only: the capture page has three such fields, and rightly sends each file by itself.
    for field in (await form.locator("[type=file]").all())[:1]:
        await field.set_input_files({"name": "a.txt", "mimeType": "text/plain", "buffer": b"typed"})
    assert await form.evaluate(READY)
    button = form.locator("button:not([type=button])").first
    await button.scroll_into_view_if_needed()
    box = await button.bounding_box()
    await page.mouse.dblclick(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    await until(lambda: sent)
    await page.keyboard.press("Enter")
    held.set()
    await page.evaluate("fetch('/api/health').then(() => {})")  # Any second request has started by then.
    await page.unroute_all(behavior="wait")
    assert len(sent) == 1


async def sweep(page, second_tab, address, subtests):
    """Gives the number of forms at the address."""
    await page.goto(address)
    sending = page.locator(SENDING)
    # A list repeats one form in each of its rows.
    kinds = await sending.evaluate_all(KINDS)
    forms = list(dict(zip(kinds, await sending.all(), strict=True)).values())
    if await page.evaluate(TYPED):
        with subtests.test(address):
            await keeps_what_is_typed(page, second_tab, address)
    for number, form in enumerate(forms):
        with subtests.test(address, form=number):
            await is_sent_once(page, form)
    return len(forms)


async def tabs(new_page, user=None):
    page = await new_page(user)
    page.on("dialog", lambda dialog: dialog.accept())
    return page, await page.context.new_page()


async def test_every_form_of_the_app(new_page, new_user, subtests):
    user = await new_user(is_admin=True)
    thought = await user.capture("I met Ana Lopez in Lisbon.")
    await user.call("POST", "/api/notes", {"title": "House", "text": "First"})
    await user.call("POST", "/api/projects", {"label": "Roof"})
    async with agent_of(user) as agent:
        await agent.store("Run migrations before starting the worker.")
    await user.settled()
    page, second_tab = await tabs(new_page, user)
    swept = {}
    async for address in crawl(page, f"/thoughts/{thought['id']}"):
        swept[kind_of(address)] = await sweep(page, second_tab, address, subtests)
    for kind in (
        "/capture",
        "/chat",
        "/notes/new",
        "/notes/ID/edit",
        "/projects/ID",
        "/entities/ID",
        "/settings",
    ):
        assert swept[kind]


async def test_every_form_of_a_visitor(new_page, runtime, user, subtests):
    page, second_tab = await tabs(new_page)
    for address in ("/login", await make_link(runtime, "password", user.id)):
        assert await sweep(page, second_tab, address, subtests)


async def test_the_forms_of_consent_and_single_sign_on(
    new_page, user, server, settings, monkeypatch, subtests
):
    monkeypatch.setattr(settings, "oidc_issuer", server.url)
    app = App(user.client, user.client, server.url)
    await app.register()
    page, second_tab = await tabs(new_page, user)
    for address in (str((await app.ask()).url), "/settings/apps"):
        assert await sweep(page, second_tab, address, subtests)


async def test_an_upload_keeps_its_options_and_is_imported_once(page, user):
    await page.goto("/import")
    await page.get_by_text("Options").click()
    await page.get_by_label("Space").fill("old")
    await page.reload()
    await expect(page.get_by_label("Space")).to_have_value("old")
    await page.set_input_files("[type=file]", {"name": "a.txt", "mimeType": "text/plain", "buffer": b"Tea"})
    await page.locator("#confirm").dblclick()
    await until(lambda: thoughts(user, space="old"))
    assert (
        len([each for each in (await user.call("GET", "/api/imports"))["items"] if not each["dry_run"]]) == 1
    )


async def test_what_was_sent_is_stored_once_and_does_not_come_back(page, user):
    await page.goto("/notes/new")
    await page.get_by_label("Title").fill("House")
    await page.get_by_label("Text, in Markdown").fill("First")
    await page.get_by_role("button", name="Save").dblclick()
    await page.get_by_label("Add to this note").fill("Second")
    await page.get_by_role("button", name="Append").dblclick()
    await expect(page.locator("article")).to_contain_text("Second")
    await page.reload()
    await expect(page.get_by_label("Add to this note")).to_have_value("")
    await page.go_back()
    await expect(page.get_by_label("Text, in Markdown")).to_have_value("")
    assert [each["passage"] for each in (await user.call("GET", "/api/notes"))["items"]] == [
        "First\n\nSecond"
    ]
