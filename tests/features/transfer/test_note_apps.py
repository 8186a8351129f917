"""The exports of note apps, journals and browsers, with their attachments."""

import hashlib
import json
import random

import pytest

from tests.features.transfer.samples import MAY_2023, enex, enex_note, tarred, zipped
from tests.features.transfer.test_readers import NOON, read

PAGE_ID = "1a20190312ef4c5d8e9f0a1b2c3d4e5f"


def whole(content, name="upload"):
    records, faults = read(content, name)
    assert faults == []
    return records


def files(records):
    return {each.attachment.name: each.attachment.open().read() for each in records if each.attachment}


@pytest.mark.parametrize("packed", [False, True])
def test_evernote_gives_notes_as_markdown_and_attachments_after_it_has_moved_on(packed):
    scan = random.Random(1).randbytes(200_001)
    html = (
        '<h2>Plan</h2><div><en-todo checked="true"/>Tiles&nbsp;&amp; nails</div><div><br/></div>'
        "<ul><li><div>One</div></li><ul><li>Two</li></ul></ul>"
        "<table><tr><td><div>a</div></td><td><div>b</div></td></tr></table>"
        '<div><a href="https://example.com">Shop</a><en-crypt>c2VjcmV0</en-crypt></div>'
        f'<en-media hash="{hashlib.md5(scan).hexdigest()}"/>'
    )
    more = "<tag>home</tag><task><title>Call</title><taskStatus>open</taskStatus></task>"
    export = enex(enex_note("Roof&nbsp;\x0b1", html, more, quote=scan), enex_note("Only", "", other=b"two"))
    records = whole(zipped({"Home.enex": export}) if packed else export)
    roof, quote = records[:2]
    assert (roof.format, roof.title, roof.captured_at, roof.tags) == (
        "evernote",
        "Roof\xa0 1",
        NOON,
        ("home",),
    )
    assert roof.text == (
        "## Plan\n\n- [x] Tiles & nails\n\n- One\n   - Two\n\n| a | b |\n\n"
        "Shop (https://example.com)[encrypted]\n[quote.pdf]\n\n- [ ] Call"
    )
    assert (quote.captured_at, quote.tags, quote.thread) == (NOON, ("home",), roof.title)
    assert files(records) == {"quote.pdf": scan, "other.pdf": b"two"}


def test_an_enex_that_is_cut_off_or_declares_entities_is_reported():
    export = enex(enex_note("A", "one"), enex_note("B", "two"))
    [record], [fault] = read(export[:-40])
    assert (record.text, "cut off" in fault.cause) == ("one", True)
    records, [fault] = read(
        '<!DOCTYPE x [<!ENTITY a "b">]><en-export><note><title>&a;</title></note></en-export>'
    )
    assert (records, "XML is broken" in fault.cause) == ([], True)


def test_notion_gives_pages_with_their_properties_and_each_row_once():
    page = (
        "# Trip plan\n\nCreated: May 24, 2023 12:00 PM\nTags: Travel, long read\nOwner: Ana\n\n"
        "Go by train ![](Trip%20plan/map%20(1).png)"
    )
    table = "\ufeffName,Owner\nTrip plan,Ana\nNo page,Bo\n"
    inner = {
        "E/Trips/Trip plan/map (1).png": b"png",
        f"E/Trips {'b' * 32}.csv": table,
        f"E/Trips {'b' * 32}_all.csv": table,
        f"E/Trips/Trip plan {PAGE_ID}.md": page,
    }
    note, picture, row = records = whole(zipped({"Part-1.zip": zipped(inner)}))
    assert (note.title, note.captured_at, note.tags) == ("Trip plan", NOON, ("travel", "long read"))
    assert note.text.startswith("Owner: Ana\n\nGo by train")
    assert (row.text, picture.captured_at, files(records)) == (
        "No page\nOwner: Bo",
        NOON,
        {"map (1).png": b"png"},
    )


@pytest.mark.parametrize("table", ["Task,Tags\nDig,a", "My list;\nTask;Tags\nDig;a", "Tags\tName\na\tDig"])
def test_a_notion_table_reads_the_same_after_a_spreadsheet_has_saved_it(table):
    [row] = whole(table, f"Jobs {PAGE_ID}.csv")
    assert (row.text, row.tags) == ("Dig", ("a",))


def test_bear_gives_titles_dates_and_assets_and_leaves_the_trash():
    def info(**fields):
        return {"version": 2, "net.shinyfrog.bear": {"creationDate": "2023-05-24T12:00:00Z", **fields}}

    backup = {
        "B/Bread.textbundle/assets/loaf.jpg": b"jpg",
        "B/Bread.textbundle/info.json": info(trashed=0, archived=1),
        "B/Bread.textbundle/text.md": "Flour #reading list#",
        "B/Old.textbundle/info.json": info(trashed=1),
        "B/Old.textbundle/text.md": "Gone",
        "B/Old.textbundle/assets/gone.pdf": b"%PDF",
        "B/Plain.textbundle/text.txt": "Words",
        "B/backup.json": {"version": 2},
    }
    bread, plain, _ = records = whole(zipped(backup), "notes.bear2bk")
    assert (bread.title, bread.captured_at, bread.status) == ("Bread", NOON, "archived")
    assert (bread.tags, plain.title, files(records)) == (("reading list",), "Plain", {"loaf.jpg": b"jpg"})


def test_roam_and_logseq_give_pages_as_nested_lists():
    blocks = [
        {"string": "{{[[TODO]]}} Sow #[[raised bed]]", "children": [{"string": "Kale", "uid": "abcdefghi"}]},
        {"string": "See ((abcdefghi))"},
    ]
    pages = [
        {"title": "Garden", "create-time": MAY_2023 * 1000, "children": blocks},
        {"title": "Empty", "edit-time": MAY_2023},
    ]
    [page] = whole(pages)
    assert page.text == "- [ ] Sow #[[raised bed]]\n  - Kale\n- See Kale"
    assert (page.format, page.title, page.captured_at, page.tags) == ("roam", "Garden", NOON, ("raised bed",))
    [day] = whole(
        {"version": 1, "blocks": [{"page-name": "May 24th, 2023", "children": [{"content": "Rain"}]}]}
    )
    assert (day.format, day.text, day.captured_at.date()) == ("logseq", "- Rain", NOON.date())


def test_a_logseq_folder_gives_its_pages_and_not_its_backups():
    graph = {
        "G/logseq/config.edn": "{:block/x 1}",
        "G/logseq/bak/pages/a/2023.md": "- old",
        "G/pages/work___hiring.md": "tags:: [[big plan]], team\n\n- Ask\n"
        "  collapsed:: true\n- ![](../assets/cv.png)",
        "G/journals/2023_05_24.md": "- Rain",
        "G/assets/cv.png": b"png",
    }
    page, day, _ = records = whole(zipped(graph))
    assert (page.title, page.tags, page.text[:8]) == ("work/hiring", ("big plan", "team"), "- Ask\n- ")
    assert (day.captured_at.date(), files(records)) == (NOON.date(), {"cv.png": b"png"})


@pytest.mark.parametrize("sort_keys", [False, True])
def test_day_one_gives_entries_and_their_media(sort_keys):
    entry = {"uuid": "A", "creationDate": "2023-05-24T12:00:00Z", "tags": ["trip"]}
    entries = [
        entry
        | {"text": "![](dayone-moment://AB)\n\nSun\\. At last\\!", "location": {"localityName": "Ghent"}},
        entry | {"uuid": "B", "photos": [{"md5": "ff", "identifier": "AB"}]},
    ]
    journal = json.dumps({"metadata": {"version": "1.0"}, "entries": entries}, indent=2, sort_keys=sort_keys)
    first, _ = records = whole(zipped({"photos/ff.jpeg": b"jpg", "Journal.json": journal}))
    assert (first.text, first.captured_at, first.tags) == ("Sun. At last!\n\nGhent", NOON, ("trip",))
    assert files(records) == {"ff.jpeg": b"jpg"}


@pytest.mark.parametrize("pack", [tarred, zipped])
def test_joplin_gives_notes_with_tags_notebooks_and_resources(pack):
    note, book, tag, tagging, scan, gone = (letter * 32 for letter in "abcdef")
    export = {
        f"resources/{scan}.pdf": b"%PDF",
        f"{note}.md": f"Boiler\n\nType: X\n\n[manual](:/{scan})\n\nid: {note}\nparent_id: {book}\n"
        "source_url: \nuser_created_time: 2023-05-24T12:00:00.000Z\ndeleted_time: 0\ntype_: 1",
        f"{book}.md": f"Home\n\nid: {book}\ntype_: 2",
        f"{tag}.md": f"heating\n\nid: {tag}\ntype_: 5",
        f"{tagging}.md": f"id: {tagging}\nnote_id: {note}\ntag_id: {tag}\ntype_: 6",
        f"{scan}.md": f"Manual.pdf\n\nid: {scan}\ntype_: 4",
        f"{gone}.md": f"Old\n\nWords\n\nid: {gone}\ndeleted_time: 1700000000000\ntype_: 1",
    }
    boiler, _ = records = whole(pack(export), "all.jex")
    assert (boiler.title, boiler.text) == ("Boiler", "Type: X\n\n[manual](<Manual.pdf>)")
    assert (boiler.captured_at, boiler.tags, boiler.thread) == (NOON, ("heating",), "Home")
    assert files(records) == {"Manual.pdf": b"%PDF"}


BROWSERS = f"""<!DOCTYPE NETSCAPE-Bookmark-file-1>
<TITLE>Bookmarks</TITLE><H1>Bookmarks</H1>
<DL><p><DT><H3 PERSONAL_TOOLBAR_FOLDER="true">Bar</H3><DL><p>
<DT><H3>Food</H3><DL><p><DT><H3>Tea</H3><DL><p>
<DT><A HREF="https://example.com/?a=1&copy=2" ADD_DATE="{MAY_2023}" TAGS="green">Tea &amp; jam</A>
</DL><p></DL><p><DT><A HREF="place:sort=8">Most visited</A></DL><p></DL>"""
POCKETS = f"""<!DOCTYPE html><html><head><title>Pocket Export</title></head><body><h1>Unread</h1><ul>
<li><a href="https://example.com/?a=1&amp;copy=2"
time_added="{MAY_2023}" tags="green,Food/Tea">Tea &amp; jam</a>"""
TABLE = f"""title,url,time_added,cursor,tags,status
Tea & jam,https://example.com/?a=1&copy=2,{MAY_2023},7,green|Food/Tea,unread"""


@pytest.mark.parametrize("export", [BROWSERS, POCKETS, TABLE], ids=["browser", "pocket-html", "pocket-csv"])
def test_saved_links_keep_their_titles_dates_and_tags(export):
    [link] = whole(export)
    assert link.text == "Tea & jam\nhttps://example.com/?a=1&copy=2"
    assert (link.captured_at, link.tags, link.category) == (NOON, ("green", "Food/Tea"), "reference")


def test_a_vault_and_keep_bring_the_files_that_their_notes_name():
    vault = {
        "V/Trip.md": "![[My Map.PNG|200]] [[data.csv]] `![[code.png]]` "
        "![](https://example.com/web.png) ![[x.png]]",
        **dict.fromkeys(
            ("V/files/my map.png", "V/code.png", "V/web.png", "V/data.csv", "V/Lease.pdf"), b"data"
        ),
    }
    assert files(whole(zipped(vault))).keys() == {"my map.png", "data.csv", "Lease.pdf"}
    keep = {
        "Keep/a.json": {"textContent": "", "attachments": [{"filePath": "1a.2b.jpeg"}]},
        "Keep/b.json": {"textContent": "", "isTrashed": True, "attachments": [{"filePath": "3.png"}]},
        **dict.fromkeys(("Keep/1a.2b.jpg", "Keep/3.png"), b"data"),
    }
    assert files(whole(zipped(keep))) == {"1a.2b.jpg": b"data"}


@pytest.mark.parametrize(
    ("name", "content", "what"),
    [
        (f"Trip {PAGE_ID}.html", "<html>", "Notion HTML"),
        ("Bookmarks", '{"roots": {}, "version": 1}', "Chrome JSON"),
        ("graph.edn", "#datascript/DB {}", "Roam EDN"),
        ("Work.one", b"\xe4\x52\0\0\0\0", "OneNote"),
        ("notes.json", '{"activeNotes": []}', "Simplenote"),
    ],
)
def test_an_export_that_cannot_be_read_is_named(name, content, what):
    records, [fault] = read(content, name)
    assert (records, what in fault.cause) == ([], True)
