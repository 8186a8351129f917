import gzip
import json
import zlib

import pytest

from tests.cli.bridge.commands import run_command
from tests.features.files.samples import pdf_of
from tests.features.transfer.importing import imported, thoughts
from tests.sites import article
from tests.users import until

BREAD = article(
    "Rye at home", "Feed the sourdough starter twice a day, and bake the loaf in a cast iron pot."
)


async def settled(user, thought):
    await user.settled()
    return await user.call("GET", f"/api/thoughts/{thought['id']}")


async def saved(user, url, **fields):
    return await settled(user, await user.call("POST", "/api/links", {"url": url, **fields}))


async def asked(user, thought, body=None):
    return await settled(user, await user.call("POST", f"/api/thoughts/{thought['id']}/fetch", body))


async def text_read(user, thought):
    contents = await user.call("GET", f"/api/thoughts/{thought['id']}/contents")
    return " ".join(each["text"] for each in contents["sections"])


async def test_a_page_is_fetched_through_redirects_and_outlives_its_site(user, other_user, site):
    site.serve("/rye", BREAD)
    url = site.serve("/short", status=301, Location="/rye", Set_Cookie="seen=1")
    link = await saved(user, url, text="For the weekend", tags=["baking"], client_id="one")
    assert (link["text"], link["tags"]) == (f"For the weekend\n{url}", ["baking"])
    assert (link["link"]["state"], link["file"]["title"]) == ("fetched", "Rye at home")
    assert "seen=1" in site.requests[1]
    again = await user.client.post(
        "/api/links", json={"url": url, "text": "For the weekend", "client_id": "one"}
    )
    assert (again.status_code, again.json()["id"]) == (200, link["id"])

    site.pages.clear()
    await imported(other_user, (await user.client.get("/api/export")).content, "export.zip")
    await other_user.settled()
    for owner in (user, other_user):
        (found,) = await owner.recall("sourdough starter")
        assert ("cast iron" in found["passage"], found["link"]["url"]) == (True, url)
    assert len(site.requests) == 2


async def test_a_link_is_kept_and_pending_before_its_site_answers(
    user, other_user, site, settings, monkeypatch
):
    url = site.serve("/slow", b"<html>", hang=True)
    link = await user.call("POST", "/api/links", {"url": url, "text": "Slow quince"})
    await until(lambda: site.requests)
    assert (await user.status())["pending"] == 1
    assert [each["id"] for each in await user.recall("quince")] == [link["id"]]
    assert (await saved(other_user, site.serve("/rye", BREAD)))["link"]["state"] == "fetched"

    await imported(other_user, (await user.client.get("/api/export")).content, "export.zip")
    await other_user.settled()
    assert (await other_user.recall("quince"))[0]["link"]["state"] == "unfetched"
    assert (await other_user.status())["pending"] == 0


async def test_a_link_to_a_pdf_is_a_file_and_the_header_names_the_encoding(user, site):
    pdf = pdf_of("Terms", "The notice period is three months")
    link = await saved(user, site.serve("/get/lease.pdf", pdf, kind="application/pdf; charset=utf-8"))
    assert (link["file"]["name"], link["file"]["pages"]) == ("lease.pdf", 2)
    assert (await user.client.get(f"/api/thoughts/{link['id']}/file")).content == pdf
    mislabelled = await saved(user, site.serve("/view", pdf))
    assert mislabelled["file"]["sha256"] == link["file"]["sha256"]
    russian = await saved(user, site.serve("/ru", "Борщ".encode("koi8-r"), kind="text/plain; charset=KOI8-R"))
    assert await text_read(user, russian) == "Борщ"


async def test_a_compressed_page_is_kept_unpacked(user, site):
    for encoding, pack in [("gzip", gzip.compress), ("deflate", zlib.compress)]:
        link = await saved(user, site.serve("/rye", pack(BREAD), Content_Encoding=encoding))
        assert "sourdough" in await text_read(user, link)


async def test_what_a_page_says_makes_no_task_but_your_words_on_it_do(user, site):
    order = "I must call the dentist tomorrow at nine"
    url = site.serve("/call-the-dentist-tomorrow", article(order, f"{order}. I live in Oslo."))
    assert "Oslo" in await text_read(user, await saved(user, url, title=order))
    assert (await user.call("GET", "/api/events"))["items"] == []
    assert (await thoughts(user))[0]["category"] != "task"
    own = await saved(user, url, text="I need to read this tomorrow")
    assert [each["thought_id"] for each in (await user.call("GET", "/api/events"))["items"]] == [own["id"]]


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        ({"status": 404}, "no such page (404)"),
        ({"status": 403}, "wants a sign-in"),
        ({"status": 503}, "Try again later"),
        ({}, "is empty"),
        ({"status": 302, "Location": "/page"}, "redirects more than 10 times"),
        ({"status": 302, "Location": "gopher://127.0.0.1/"}, "full http or https URL"),
        ({"body": b"x" * 3_000}, "2,000 bytes"),
        ({"body": gzip.compress(b"x" * 500_000), "Content_Encoding": "gzip"}, "2,000 bytes"),
        ({"body": gzip.compress(BREAD)[:-20], "Content_Encoding": "gzip"}, "cut off"),
        ({"body": BREAD, "Content_Encoding": "gzip, gzip"}, "compresses"),
        ({"Content_Length": 10**12, "hang": True}, "2,000 bytes"),
        ({"body": b"<html>", "Content_Length": 99}, "cut off"),
        ({"body": b"<html>", "hang": True}, "too long"),
    ],
)
async def test_a_failed_fetch_keeps_the_link_and_says_why(user, site, settings, monkeypatch, page, cause):
    monkeypatch.setattr(settings, "max_link_bytes", 2_000)
    monkeypatch.setattr(settings, "link_seconds", 0.3 if cause == "too long" else 60)
    link = await saved(user, site.serve("/page", **page))
    assert cause in link["link"]["problem"]
    assert (link["link"]["state"], link["file"], link["enrichment"]) == ("failed", None, "done")


async def test_a_failed_link_is_tried_again_and_a_kept_page_is_not_given_up_lightly(user, site):
    link = await saved(user, f"{site.url}/rye")
    site.serve("/rye", BREAD)
    link = await asked(user, link)
    assert (link["link"]["state"], link["link"]["problem"]) == ("fetched", None)
    assert (await user.client.post(f"/api/thoughts/{link['id']}/fetch")).status_code == 409
    site.pages.clear()
    link = await asked(user, link, {"replace": True})
    assert (link["link"]["state"], link["enrichment"]) == ("failed", "done")
    assert "sourdough" in await text_read(user, link)


async def test_a_private_address_needs_the_operators_leave_and_is_never_reached_from_a_public_one(
    user, new_user, site, private_site, settings, monkeypatch
):
    admin, inside = await new_user(is_admin=True), private_site.serve("/wiki", BREAD)
    program = await admin.with_key(scopes=["read:all", "write:all"])
    outside = site.serve("/out", status=307, Location=inside)
    for owner, caller, url in (
        (user, user, inside),
        (user, user, outside),
        (admin, admin, outside),
        (admin, admin, inside),
        (admin, program, inside),
    ):
        link = await settled(owner, await caller.call("POST", "/api/links", {"url": url}))
        assert "private address" in link["link"]["problem"]
    async with admin.mcp() as client:
        assert not (await client.call_tool("save_link", {"url": inside})).is_error
    await admin.settled()
    monkeypatch.setattr(settings, "link_allow_private", True)
    assert "private address" in (await saved(user, outside))["link"]["problem"]
    assert private_site.requests == []
    assert (await saved(user, inside))["link"]["state"] == "fetched"


async def test_an_address_that_is_only_mentioned_or_imported_is_fetched_when_asked(user, site):
    first, second = site.serve("/rye", BREAD), site.serve("/oats", article("Oats", "Soak them overnight."))
    thought = await user.capture(f"Compare {first} with {second}.", space="kitchen")
    await user.capture(first)
    await imported(user, f'{{"text": "{second}"}}', "links.jsonl")
    await user.settled()
    assert site.requests == []
    for body in (None, {"url": f"{site.url}/other"}):
        assert (await user.client.post(f"/api/thoughts/{thought['id']}/fetch", json=body)).status_code == 422
    kept = await asked(user, thought, {"url": first})
    assert (kept["id"], kept["text"], kept["file"]["title"]) == (
        thought["id"],
        thought["text"],
        "Rye at home",
    )
    beside = await asked(user, thought, {"url": second})
    assert (beside["text"], beside["space"], beside["file"]["title"]) == (second, "kitchen", "Oats")


async def test_what_is_no_web_address_is_refused(user):
    for url in ("", "a recipe", "javascript:void(0)", "http://me:pw@127.0.0.1/", "http://\ud83d"):
        reply = await user.client.post(
            "/api/links", content=json.dumps({"url": url}), headers={"Content-Type": "application/json"}
        )
        assert reply.status_code in (400, 422), url
    assert await thoughts(user) == []


async def test_the_terminal_and_an_agent_keep_links(user, site, tmp_path):
    url = site.serve("/rye", BREAD)
    await run_command(user, tmp_path, "remember", url)
    await run_command(user, tmp_path, "remember", "--link", url, "Good", "crust")
    async with user.mcp() as client:
        await client.call_tool("save_link", {"url": url, "text": "Asked for"})
    await user.settled()
    assert [
        (each["text"].removesuffix(url), each["author"], each["link"]["state"])
        for each in await thoughts(user)
    ] == [
        ("Asked for\n", "agent", "fetched"),
        ("Good crust\n", "user", "fetched"),
        ("", "user", "fetched"),
    ]
