"""Files in a browser: getting them into the box, through the outbox, and seeing them again."""

from playwright.async_api import expect

from tests.features.files.samples import keep, pdf_of, silence
from tests.server.web.test_capture_page import installed, open_capture, stored
from tests.users import until

LEASE = pdf_of(*["General duties of both parties"] * 24, "The deposit is three months of rent")

# The request that a phone's share sheet makes, as the manifest describes it.
SHARE = """async ([name, bytes, title]) => {
  const manifest = await (await fetch("/manifest.webmanifest")).json();
  const { action, method, enctype, params } = manifest.share_target;
  const files = new DataTransfer();
  if (name) files.items.add(new File([new Uint8Array(bytes)], name));
  const make = (tag, fields) => Object.assign(document.createElement(tag), fields);
  const form = document.body.appendChild(make("form", { action, method, enctype }));
  form.append(make("input", { name: params.title, value: title }));
  if (name) form.append(make("input", { type: "file", name: params.files[0].name, files: files.files }));
  window.share = () => form.submit();
}"""
HAND_OVER = """(kind) => {
  const data = new DataTransfer();
  data.items.add(new File([`Words that came by ${kind}`], `${kind}.txt`));
  const how = { bubbles: true, cancelable: true, dataTransfer: data, clipboardData: data };
  const event = new (kind === "drop" ? DragEvent : ClipboardEvent)(kind, how);
  document.getElementById("text").dispatchEvent(event);
}"""


async def share(page):
    async with page.expect_navigation():
        await page.evaluate("share()")


async def bytes_of(user, thought):
    return (await user.client.get(f"/api/thoughts/{thought['id']}/file")).content


async def test_a_file_shared_offline_outlasts_a_reload_and_is_sent_once_saved(new_page, user):
    page = await installed(new_page, user)
    await page.evaluate(SHARE, ["lease.pdf", list(LEASE), "Our lease"])
    await page.context.set_offline(True)
    await share(page)
    await expect(page.locator("#attached")).to_contain_text("lease.pdf")
    await expect(page.get_by_role("button", name="Save")).to_be_enabled()
    await page.reload()
    await expect(page.locator("#text")).to_have_value("Our lease")
    await page.get_by_role("button", name="Save").click()
    await expect(page.locator("#outbox")).to_contain_text("lease.pdf")
    await expect(page.locator("#attached li")).to_have_count(0)
    assert await stored(user) == []
    await page.context.set_offline(False)
    await page.reload()
    (thought,) = await until(lambda: stored(user))
    assert (thought["text"], await bytes_of(user, thought)) == ("Our lease", LEASE)


async def test_a_share_is_not_lost_where_no_service_worker_runs(page, user):
    await open_capture(page)
    await page.evaluate(SHARE, [None, [], "Only words"])
    await share(page)
    await expect(page.locator("#text")).to_have_value("Only words")
    await page.evaluate(SHARE, ["lease.pdf", list(LEASE), ""])
    await share(page)
    await expect(page.locator("#file")).to_contain_text("lease.pdf")


async def test_files_are_dropped_pasted_photographed_and_spoken(page, user, check_accessibility):
    await open_capture(page)
    for kind in ("drop", "paste"):
        await page.evaluate(HAND_OVER, kind)
    async with page.expect_file_chooser() as asked:
        await page.get_by_role("button", name="Camera").click()
    await (await asked.value).set_files({"name": "blurred.jpg", "mimeType": "image/jpeg", "buffer": b"x"})
    await page.get_by_role("button", name="Remove blurred.jpg").click()
    await expect(page.locator("#attached li")).to_have_count(2)
    await check_accessibility(page)
    await page.get_by_role("button", name="Save").click()
    await expect(page.locator("#kept > li")).to_have_count(2)

    await page.get_by_role("button", name="Speak").click()
    await expect(page.locator("#attached")).to_contain_text("Voice note")
    await page.get_by_role("button", name="Stop and keep").click()
    await expect(page.locator("#kept > li")).to_have_count(3)
    assert [(each["file"]["name"], each["file"]["media_type"]) for each in await stored(user)] == [
        ("drop.txt", "text/plain"),
        ("paste.txt", "text/plain"),
        ("Voice note.webm", "audio/webm"),
    ]


async def test_a_refused_file_stays_on_the_device(page, user, settings, monkeypatch):
    monkeypatch.setattr(settings, "max_file_bytes", 10)
    await open_capture(page)
    await page.locator("#files").set_input_files(
        {"name": "big.bin", "mimeType": "", "buffer": bytes(3_000_000)}
    )
    await page.get_by_role("button", name="Save").click()
    await expect(page.locator("#outbox")).to_contain_text("over the limit of 10 bytes")
    monkeypatch.setattr(settings, "max_file_bytes", 3_000_000)
    await page.get_by_role("button", name="Try again").click()
    assert await bytes_of(user, *await until(lambda: stored(user))) == bytes(3_000_000)


async def test_a_hit_opens_at_its_page_and_a_recording_plays(page, user, check_accessibility):
    await keep(user, "lease.pdf", LEASE)
    await page.goto("/thoughts")
    assert (await page.locator("li.thought").inner_text()).count("lease.pdf") == 1
    await page.goto("/search?q=how+much+is+the+deposit")
    hit = page.locator("li.thought", has_text="page 25")
    await until(lambda: hit.locator("img.thumbnail").evaluate("image => image.naturalWidth"))
    await hit.locator("a.words").click()
    await expect(page.locator("#read li").first).to_contain_text("The deposit is")
    await expect(page.locator("#read li").first).to_be_in_viewport()
    await check_accessibility(page)

    recording = await keep(user, "memo.wav", silence(3))
    await page.goto(f"/thoughts/{recording['id']}")
    assert await until(lambda: page.locator("audio").evaluate("player => player.duration || 0")) == 3
