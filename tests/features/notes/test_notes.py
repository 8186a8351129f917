import asyncio

import pytest

from thoughtkeep.features.notes.markdown import plain_text, render_note


async def new_note(user, text="First line", title="Plans"):
    return f"/api/notes/{(await user.call('POST', '/api/notes', {'title': title, 'text': text}))['id']}"


async def test_edits_are_versions_and_a_stale_one_changes_nothing(user):
    note = await new_note(user)
    await user.call("PATCH", note, {"text": "Second line", "version": 1})
    assert (await user.client.patch(note, json={"text": "Stale", "version": 1})).status_code == 409
    assert (await user.client.patch(note, json={"text": "Blind"})).status_code == 422
    await user.call("PATCH", note, {"title": "Renamed"})
    history = await user.call("GET", f"/api/thoughts/{note[-36:]}/history")
    assert [(each["title"], each["text"]) for each in history["versions"]] == [
        ("Plans", "First line"),
        ("Plans", "Second line"),
        ("Renamed", "Second line"),
    ]


async def test_appends_at_once_all_arrive(user):
    note = await new_note(user)
    lines = [f"Line {number}" for number in range(6)]
    await asyncio.gather(*(user.call("POST", f"{note}/append", {"text": line}) for line in lines))
    assert sorted((await user.call("GET", note))["text"].split("\n\n")) == ["First line", *lines]


async def test_search_finds_the_passage_at_the_end_of_a_long_note(user):
    filler = "\n\n".join(
        f"On day {day} we walked along the coast and had fish for dinner." for day in range(60)
    )
    await new_note(user, f"{filler}\n\nThe spare key is under the blue flower pot.", "Holiday")
    await user.capture("I lost my spare key once")
    await user.settled()
    (found,) = (await user.call("GET", "/api/notes", query="where is the spare key?"))["items"]
    assert found["title"] == "Holiday"
    assert "blue flower pot" in found["passage"]
    assert "On day 0 " not in found["passage"]


async def test_links_show_only_live_thoughts_of_ones_own(user, other_user):
    note, thought = await new_note(user), await user.capture("Related")
    theirs = await other_user.capture("Theirs")
    await user.call("PUT", f"{note}/links/{thought['id']}")
    assert (await user.client.put(f"{note}/links/{theirs['id']}")).status_code == 404
    assert [each["text"] for each in (await user.call("GET", f"{note}/links"))["linked"]] == ["Related"]
    await user.call("DELETE", f"/api/thoughts/{thought['id']}")
    assert (await user.call("GET", f"{note}/links"))["linked"] == []


async def test_only_ones_own_untrashed_notes_are_notes(user, other_user):
    note, thought = await new_note(user), await user.capture("Not a note")
    assert (await other_user.client.get(note)).status_code == 404
    assert (await user.client.delete(f"/api/notes/{thought['id']}")).status_code == 404
    await user.call("DELETE", note)
    assert (await user.call("GET", "/api/notes"))["items"] == []
    await user.call("POST", f"/api/thoughts/{note[-36:]}/restore")
    assert (await user.call("GET", note))["title"] == "Plans"


async def test_the_parts_of_a_split_capture_are_listed(user):
    whole = await user.capture(
        "- Buy oat milk tomorrow\n- Idea: a podcast about bridges\n- Call the dentist on Monday"
    )
    await user.settled()
    (split,) = (await user.call("GET", "/api/notes/parts"))["items"]
    assert (split["thought_id"], len(split["parts"])) == (whole["id"], 3)


def test_a_checklist_gets_boxes():
    assert plain_text("- [ ] **milk**\n- [x] eggs\n- [x](/y)\n\n[ ] no item") == "☐ milk ☑ eggs x [ ] no item"


def test_a_preview_has_the_words_without_the_marks():
    assert plain_text("# Heat\nBleed **it**,\nnow\n\n- `one`") == "Heat Bleed it, now one"


@pytest.mark.parametrize(
    ("text", "absent"),
    [
        ("<script>alert(1)</script>", "<script"),
        ("a <img src=x onerror=alert(1)>", "<img"),
        ("![x](https://a.test/x.png)", "<img"),
        ("[x](javascript:alert(1))", "href"),
        ("|a|\n|-:|\n|b|", "style"),
    ],
)
def test_rendering_lets_nothing_run_or_load(text, absent):
    assert absent not in render_note(text)


async def test_history_comes_a_page_at_a_time_across_whole_and_partial_versions(user, monkeypatch):
    monkeypatch.setattr("thoughtkeep.memory.thoughts.versions.WHOLE_EVERY", 4)
    written = ["The roof needs new tiles. " * 20 + "!" * number for number in range(1, 11)]
    path = f"/api/thoughts/{(await user.capture(written[0]))['id']}"
    for text in written[1:]:
        await user.call("PATCH", path, {"text": text})
    pages = [await user.call("GET", f"{path}/history", limit=3)]
    while cursor := pages[0]["next_cursor"]:
        pages.insert(0, await user.call("GET", f"{path}/history", limit=3, cursor=cursor))
    assert [len(page["versions"]) for page in pages] == [1, 3, 3, 3]
    assert [each["text"] for page in pages for each in page["versions"]] == written


def test_deep_brackets_stay_text_and_links_around_them_stay_links():
    deep = "[" * 30 + "x" + "]" * 30
    html = render_note(f"[a [b] c](https://example.org/1) {deep} [d](https://example.org/2)")
    assert (html.count("<a "), deep in html) == (2, True)
