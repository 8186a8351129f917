"""What is read from a file finds it, at its page or its time, and a failure loses nothing."""

import asyncio

import pytest

from tests.features.files.samples import keep, pdf_of, send, silence
from tests.users import until
from thoughtkeep.features.files import process, reading
from thoughtkeep.features.files.readers.findings import End, Progress, Text
from thoughtkeep.memory.recall.weights import DEFAULT_THRESHOLD

PAGES = [f"Clause {number} concerns the general duties of both parties" for number in range(1, 31)]
PAGES[11] = "Dogs and cats may live in the flat with written consent"
PAGES[27] = "The boiler has the serial number KX4471 and is serviced yearly"
LOCKED = f"/ID [<00> <00>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'ab' * 32}> /U <{'cd' * 32}> >>"


@pytest.fixture
def scripted(monkeypatch):
    """Findings in place of a reader's, for what must come at a set moment or in set words."""

    def script(*findings):
        async def read(*_):
            for found in findings:
                if isinstance(found, asyncio.Event):
                    await found.wait()
                else:
                    yield found

        monkeypatch.setattr(reading, "read_apart", read)
        monkeypatch.setattr(reading, "has_reader", lambda _: True)
        monkeypatch.setattr(reading, "PROGRESS_SECONDS", -1)

    return script


async def test_a_hit_names_its_page_also_after_an_edit(user):
    await user.capture("Bought a new kettle")
    thought = await keep(user, "lease.pdf", pdf_of(*PAGES))
    url = f"/api/thoughts/{thought['id']}"
    assert (thought["text"], thought["enrichment"], thought["file"]["pages"]) == ("lease.pdf", "done", 30)
    assert (await user.client.get(f"{url}/thumbnail")).content.startswith(b"\xff\xd8")
    contents = await user.call("GET", f"{url}/contents", section=12, limit=1)
    assert ([each["text"] for each in contents["sections"]], contents["next_section"]) == ([PAGES[11]], 13)
    for _ in range(2):
        for query, page in [("KX4471", 28), ("are pets allowed?", 12), ("boilr", 28)]:
            reply = await user.call("POST", "/api/recall", {"query": query})
            (hit,) = [each for each in reply["results"] if each["id"] == thought["id"]]
            assert (hit["place"]["page"], hit["passage"], reply["degraded"]) == (page, PAGES[page - 1], [])
        (sure,) = await user.recall("When is the boiler serviced?", threshold=DEFAULT_THRESHOLD)
        assert sure["place"]["page"] == 28
        assert (await user.recall("KX4471"))[0]["id"] == thought["id"]
        await user.call("PATCH", url, {"text": "Our tenancy agreement", "tags": ["home"]})
        await user.settled()


async def test_a_document_makes_no_task_or_event_but_its_caption_does(user):
    text = "I must call Anna Schmidt tomorrow at 9. Grüße aus München".encode("utf-16")
    await keep(user, "Todo call the dentist on 2031-05-06.txt", text)
    assert (await user.call("GET", "/api/events"))["items"] == []
    assert (await user.call("GET", "/api/thoughts", category="task"))["items"] == []
    assert "Anna Schmidt" in [each["label"] for each in (await user.call("GET", "/api/entities"))["items"]]
    assert "München" in (await user.recall("Grüße"))[0]["passage"]
    captioned = await keep(user, "bill.txt", text, text="I need to pay this by 6 May 2031")
    assert captioned["category"] == "task"
    assert [each["start"][:10] for each in (await user.call("GET", "/api/events"))["items"]] == ["2031-05-06"]


async def test_a_spoken_note_is_pending_then_enriched_like_typed_text_and_can_be_corrected(user, scripted):
    heard = asyncio.Event()
    said = [
        Text(text="The garden looks lovely.", seconds=0),
        Text(text="Dentist on Friday at 9.", seconds=42),
    ]
    scripted(Progress(share=0.5), heard, *said, End())
    thought = (await send(user, "voice.wav", silence(1), captured_at="2026-03-03T10:00")).json()
    url = f"/api/thoughts/{thought['id']}"

    async def half_read():
        return (await user.call("GET", f"{url}/contents"))["progress"] == 0.5

    await until(half_read)
    assert (await user.status())["pending"] == 1
    heard.set()
    await user.settled()
    thought = await user.call("GET", url)
    assert (thought["text"], thought["enrichment"]) == (
        "The garden looks lovely. Dentist on Friday at 9.",
        "done",
    )
    assert [each["start"][:13] for each in (await user.call("GET", "/api/events"))["items"]] == [
        "2026-03-06T09"
    ]

    corrected = thought["text"].replace("garden", "orchard")
    await user.call("PATCH", url, {"text": corrected})
    await user.call("POST", f"{url}/read")
    await user.settled()
    (hit,) = await user.recall("dentist")
    assert (hit["text"], hit["passage"], hit["place"]["seconds"]) == (corrected, corrected, 42)


async def test_a_reader_that_is_not_ready_shows_in_the_status_until_it_is(user, scripted):
    scripted(End(problem="The model could not be downloaded.", passing=True))
    thought = await keep(user, "voice.wav", silence(1))
    assert (await user.status())["degraded"] == ["The model could not be downloaded."]
    scripted(Text(text="Water the ferns", seconds=0), End())
    await user.call("POST", f"/api/thoughts/{thought['id']}/read")
    await user.settled()
    assert (await user.status())["degraded"] == []
    assert (await user.recall("ferns"))[0]["text"] == "Water the ferns"


@pytest.mark.parametrize(
    ("data", "limits", "cause", "sections"),
    [
        (pdf_of("x")[:60], {}, "damaged", 0),
        (pdf_of("x", trailer=LOCKED), {}, "password", 0),
        (pdf_of(*PAGES), {"max_file_pages": 3}, "30 pages", 3),
        (pdf_of(*PAGES), {"max_file_characters": 200}, "200 characters", 2),
        (pdf_of("x"), {"reader_seconds": 0.001}, "longer than the limit", 0),
        (b"word " * 6_000_000, {"reader_memory_bytes": 2**26}, "memory", 0),
    ],
    ids=["cut off", "encrypted", "pages", "characters", "time", "memory"],
)
async def test_a_failure_names_its_cause_and_loses_nothing(
    user, settings, monkeypatch, data, limits, cause, sections
):
    for name, value in limits.items():
        monkeypatch.setattr(settings, name, value)
    thought = await keep(user, "policy", data)
    assert (thought["file"]["state"], thought["file"]["sections"]) == ("failed", sections)
    assert cause in thought["file"]["problem"]
    assert (await user.status())["pending"] == 0
    assert (await user.client.get(f"/api/thoughts/{thought['id']}/file")).content == data


async def test_the_reader_serves_one_file_after_another_and_ends_when_idle(user, settings, monkeypatch):
    await keep(user, "a.txt", b"The first file")
    (reader,) = [each for each in process._idle if each.user_id == user.id]
    monkeypatch.setattr(settings, "reader_idle_seconds", 0)
    await keep(user, "b.txt", b"The second file")
    await reader.process.wait()
    assert reader not in process._idle


async def test_a_spoken_note_outdates_an_earlier_thought_and_a_document_does_not(user, scripted):
    old = await user.capture("I live in Hamburg", captured_at="2025-01-01")
    moved = "I moved to Lisbon, and live there now"
    await keep(user, moved, moved.encode())
    assert (await user.call("GET", f"/api/thoughts/{old['id']}"))["outdated_by"] is None
    scripted(Text(text=moved, seconds=0), End())
    spoken = await keep(user, "voice.wav", silence(1))
    assert (await user.call("GET", f"/api/thoughts/{old['id']}"))["outdated_by"] == spoken["id"]


async def test_a_spoken_note_makes_a_profile_line_and_a_document_does_not(user, scripted):
    await keep(user, "cv.txt", b"I live in Hamburg")
    scripted(Text(text="I am allergic to peanuts", seconds=0), End())
    spoken = await keep(user, "voice.wav", silence(1))
    assert [each["thought_id"] for each in (await user.call("GET", "/api/profile"))["items"]] == [
        spoken["id"]
    ]


async def test_the_end_of_a_long_text_is_a_sure_hit_though_only_its_opening_has_gists(user):
    filler = [f"Clause {number} concerns the general duties of both parties." for number in range(100)]
    long = await user.capture("\n\n".join([*filler, PAGES[27]]))
    await keep(user, "terms.pdf", pdf_of(*PAGES[:5]))
    (sure,) = await user.recall("When is the boiler serviced?", threshold=DEFAULT_THRESHOLD)
    assert sure["id"] == long["id"]
    async with user.tenant.transaction() as db:
        assert await db.value("SELECT max(section) FROM gist") == 2


async def test_a_spoken_task_is_an_open_loop(user, scripted):
    scripted(Text(text="I need to renew my passport", seconds=0), End())
    spoken = await keep(user, "voice.wav", silence(1))
    assert spoken["id"] in str(await user.call("GET", "/api/open-loops"))


@pytest.mark.parametrize(("deaths", "state"), [(2, "read"), (3, "failed")])
async def test_a_file_is_blamed_only_if_one_reader_after_another_dies(user, monkeypatch, deaths, state):
    take, doomed = process._take, iter(range(deaths))

    async def take_and_kill(*arguments):
        reader = await take(*arguments)
        if reader.user_id == user.id and next(doomed, None) is not None:
            reader.process.kill()
        return reader

    monkeypatch.setattr(process, "_take", take_and_kill)
    assert (await keep(user, "a.txt", b"The boiler is serviced yearly"))["file"]["state"] == state
