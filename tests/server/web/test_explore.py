"""The timeline, entities, communities, graph, map and usage."""

import re

import pytest
from playwright.async_api import expect

from tests.memory.sleep.nights import TOPICS, live, remember, sleep
from thoughtkeep.features.usage import activity

MARKUP = "<img src=x onerror=alert(1)>"
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "reduced_motion": "reduce"}
PAGES = ["/timeline", "/timeline?upcoming=true", "/entities", "/communities", "/graph", "/map", "/usage"]


@pytest.fixture
async def memory(user):
    await remember(user, [*TOPICS, f"{MARKUP} Priya Raman lands in Lisbon tomorrow."])
    await sleep(user)
    return {each["label"]: each["id"] for each in (await user.call("GET", "/api/entities"))["items"]}


async def visit(page, address):
    assert (await page.goto(address)).ok
    await expect(page.locator("[data-part=loading]")).to_be_hidden()


async def pixels(page):
    """The canvas, once what was asked for has been drawn."""
    await page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return await page.locator("canvas").evaluate("(canvas) => canvas.toDataURL()")


async def test_an_empty_memory_says_what_to_do(page):
    for address in PAGES[:-1]:
        await visit(page, address)
        await expect(page.locator(".empty")).to_be_visible()


async def test_every_page_fits_a_phone_is_accessible_and_keeps_markup_as_text(
    new_page, user, memory, check_accessibility
):
    await user.call("PATCH", f"/api/entities/{memory['Lisbon']}", {"label": MARKUP})
    await sleep(user)
    activity.record(user.tenant, "eidet_store", writes=True, failed=True, seconds=0.01)
    root = (await user.call("GET", "/api/communities"))["items"][0]["id"]
    page = await new_page(user, **PHONE)
    for address in [*PAGES, f"/entities/{memory['Lisbon']}", f"/communities/{root}"]:
        await visit(page, address)
        if address in ("/graph", "/map"):
            await page.get_by_label("Find", exact=True).fill("<img")
            await page.keyboard.press("Enter")
        if address != "/usage":
            await expect(page.locator("main")).to_contain_text(MARKUP)
        await expect(page.locator("main img")).to_have_count(0)
        assert await page.evaluate("document.documentElement.scrollWidth <= innerWidth"), address
        await check_accessibility(page)


@pytest.mark.parametrize(("method", "body"), [("DELETE", None), ("PATCH", {"text": "Nothing of note."})])
async def test_communities_open_without_what_was_taken_back(page, user, memory, method, body):
    summaries = str(await user.call("GET", "/api/communities"))
    quoted = next(each for each in (await live(user)).values() if each["text"] in summaries)
    await user.call(method, f"/api/thoughts/{quoted['id']}", body)
    assert quoted["text"] not in str(await user.call("GET", "/api/communities"))
    await visit(page, "/communities")
    await expect(page.locator("main")).not_to_contain_text(quoted["text"])


async def test_an_entity_is_renamed_merged_and_deleted(page, user, memory):
    await visit(page, "/entities?query=lisb")
    await page.get_by_role("link", name="Lisbon").click()
    await page.get_by_role("button", name="Rename").click()
    await page.get_by_label("Name", exact=True).fill("Lisboa")
    await page.get_by_role("button", name="Save").click()
    await expect(page.get_by_role("heading", level=1)).to_have_text("Lisboa")

    await page.wait_for_load_state()
    await page.get_by_role("button", name="Merge").click()
    await page.get_by_role("checkbox", name="Stripe").check()
    await page.get_by_role("dialog").get_by_role("button", name="Merge").click()
    await expect(page.get_by_text("Also called Lisbon, Stripe")).to_be_visible()

    await page.wait_for_load_state()
    page.on("dialog", lambda dialog: dialog.accept())
    await page.get_by_role("button", name="Delete").click()
    await expect(page).to_have_url(re.compile("/entities$"))
    await expect(page.locator("main")).not_to_contain_text("Lisboa")


async def test_the_graph_is_hovered_clicked_dragged_and_zoomed(new_page, user):
    await remember(user, ["Lisbon is lovely in spring."])
    page = await new_page(user, reduced_motion="reduce")
    await visit(page, "/graph")
    box, panel = await page.locator("canvas").bounding_box(), page.get_by_label("Details")
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    seen = [await pixels(page)]
    await page.mouse.move(x, y)
    seen.append(await pixels(page))
    await page.mouse.down()
    await page.mouse.move(x - 120, y + 60, steps=3)
    await page.mouse.up()
    await expect(panel).to_be_hidden()

    await page.mouse.click(x - 120, y + 60)
    await expect(panel.get_by_role("heading")).to_have_text("Lisbon")
    await page.keyboard.press("Escape")
    await expect(panel).to_be_hidden()
    for key in ("+", "ArrowLeft", "0"):
        seen.append(await pixels(page))
        await page.keyboard.press(key)
    assert len(set(seen)) == len(seen)


async def test_a_tap_opens_a_node_and_its_connections_lead_on(new_page, user, memory):
    page = await new_page(user, **PHONE)
    await visit(page, "/graph")
    await page.get_by_label("Find", exact=True).fill("alfama")
    await page.keyboard.press("Enter")
    await page.get_by_role("button", name="Close").tap()
    box, panel = await page.locator("canvas").bounding_box(), page.get_by_label("Details")
    await page.touchscreen.tap(box["x"] + box["width"] * 0.5, box["y"] + box["height"] * 0.28)
    await expect(panel.get_by_role("heading", level=2)).to_have_text("Alfama")
    await panel.get_by_role("button", name="Lisbon").tap()
    await panel.get_by_role("link", name="Open its page").tap()
    await expect(page).to_have_url(re.compile(memory["Lisbon"]))


@pytest.mark.parametrize("options", [PHONE, {}])
async def test_what_is_found_on_the_map_is_in_view(new_page, user, memory, options):
    page = await new_page(user, **options)
    panel, (across, down) = page.get_by_label("Details"), (0.5, 0.28) if options else (0.38, 0.5)
    await visit(page, "/map")
    for words in ("alfama", "stripe", "priya raman"):
        await page.get_by_label("Find", exact=True).fill(words)
        await page.keyboard.press("Enter")
        found = await panel.get_by_role("heading", level=2).inner_text()
        await page.keyboard.press("Escape")
        await pixels(page)
        box = await page.locator("canvas").bounding_box()
        await page.mouse.click(box["x"] + box["width"] * across, box["y"] + box["height"] * down)
        await expect(panel.get_by_role("heading", level=2)).to_have_text(found)


async def test_the_entity_of_the_exact_name_comes_first(user):
    surnames = ("Berg", "Keller", "Novak", "Silva")
    await remember(user, [f"I had lunch with Anna {each} today." for each in surnames])
    anna = (await user.call("GET", "/api/entities", query="Anna Berg"))["items"][0]
    await user.call("PATCH", f"/api/entities/{anna['id']}", {"label": "Anna"})
    for query in ("Anna", "anna", "Anna Berg"):
        assert (await user.call("GET", "/api/entities", query=query, limit=2))["items"][0]["id"] == anna["id"]


async def test_the_map_turns_in_three_dimensions(page, memory):
    await visit(page, "/map?dimensions=3")
    await expect(page.get_by_label("Legend").get_by_role("button")).to_have_count(2)
    before = await pixels(page)
    await page.locator("canvas").press("ArrowLeft")
    assert await pixels(page) != before


async def test_usage_charts_the_llms_spend(page, user, llm):
    await llm.serve(user, "summaries", input_price=1_000, output_price=1_000)
    llm.always({"label": "A trip", "summary": "To Lisbon."})
    await remember(user, TOPICS[:3])
    await sleep(user)
    await visit(page, "/usage?days=7")
    await expect(page.get_by_role("img", name="Cost")).to_be_visible()
    await expect(page.get_by_text("summaries 0.12")).to_be_visible()
