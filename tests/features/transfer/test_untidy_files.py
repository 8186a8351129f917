"""Files as people and their programs really write them."""

import json

import pytest

from tests.features.transfer.samples import chatgpt_chat, chatgpt_message, claude_chat, zipped
from tests.features.transfer.test_readers import read, texts


@pytest.mark.parametrize(
    "header",
    [
        "---\ntitle: Roof: quote #2\ndate: 2023-05-24\ntags: [home, C#]\n---\n",
        "---\ntitle: 'Roof: quote #2'\n---\n\n---\ndate: 2023-05-24 # or\ntags:\n\t- '#home'\n\t- C#\n---\n",
        '+++\ntitle = "Roof: quote #2"\ndate = 2023-05-24\ntags = [\n  "home", "C#"\n]\n+++\n',
        '---\n{"title": "Roof: quote #2", "date": "2023-05-24", "tags": ["home", "C#"]}\n---\n',
        "title:: Roof: quote #2\nDate Created:: [[May 24th, 2023]]\ntags:: #home, C#\n\n",
    ],
    ids=["colon", "two-blocks", "toml", "json", "logseq"],
)
def test_properties_are_read_however_they_are_written(header):
    [note], faults = read(f"{header}Words", "a.md")
    assert (note.title, note.tags, note.text, faults) == ("Roof: quote #2", ("home", "c#"), "Words", [])
    assert str(note.captured_at.date()) == "2023-05-24"


def test_a_broken_property_and_prose_between_rules_stay_in_the_text():
    [note], _ = read('---\nby: "Ana\ntags: home\n---\n---\nDear all: hello\nand more\n---\nEnd', "a.md")
    assert (note.tags, note.text) == (
        ("home",),
        '---\nby: "Ana\n---\n---\nDear all: hello\nand more\n---\nEnd',
    )


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        ("#हिन्दी #ท่องเที่ยว #🌱garden #C# #F#", "हिन्दी|ท่องเที่ยว|🌱garden|c#|f#"),
        ("#reading list# and #tea#, #c++. #node.js #lang/C#", "reading list|tea|c++|node.js|lang/c#"),
        ("#todo learn C# #1984 #3.5 #日本語。 #a, b #c", "todo|日本語|a|c"),
    ],
)
def test_tags_are_whole(text, tags):
    assert "|".join(read(text, "a.md")[0][0].tags) == tags


def test_digits_in_an_id_are_no_date():
    [note], _ = read(zipped({"Plan-1a20190312ef4c5d8e9f.md": "Words"}))
    assert note.captured_at.year == 2022


def test_chatgpts_markers_become_the_words_that_they_showed():
    text = (
        'Visit \ue200entity\ue202["city","Ghent",0]\ue201 in May\ue200cite\ue202turn0search1\ue201, '
        "says \ue200url\ue202the guide\ue202turn0search2\ue201"
    )
    assert texts([chatgpt_chat(chatgpt_message("user", text))]) == ["Visit Ghent in May, says the guide"]


def test_claude_gives_the_edit_that_was_kept_and_what_was_pasted():
    chat = claude_chat(*(("human", text) for text in ("first", "abandoned", "after it", "kept")))
    for message, parent in zip(chat["chat_messages"], ("root", "m0", "m1", "m0"), strict=True):
        message["parent_message_uuid"] = parent
    message["attachments"] = [{"file_name": "", "extracted_content": "pasted"}]
    assert texts([chat]) == ["first", "kept", "pasted"]


@pytest.mark.parametrize(
    ("title", "encoding"), [("会议记录", "gbk"), ("Заметки", "cp866"), ("Küche", "cp850")]
)
def test_a_name_in_a_local_encoding_is_readable_or_reported(title, encoding):
    written = title.encode(encoding)
    stand_in = "Q" * len(written)
    records, faults = read(zipped({f"{stand_in}.md": "Words"}).replace(stand_in.encode(), written))
    outcome = [record.title for record in records] + ["encoding" in fault.cause for fault in faults]
    assert outcome == [title if encoding == "cp850" else True]


def test_what_programs_keep_beside_the_words_is_skipped_quietly():
    vault = {
        "a.md": "Words",
        "Books.base": "views:\n",
        "LICENSE": "MIT",
        "Makefile": "all:",
        "x.json": {"a": 1},
    }
    assert texts(zipped(vault)) == ["Words"]
    export = {
        "conversations-000.json": [chatgpt_chat(chatgpt_message("user", "Words"))],
        "export_manifest.json": {},
        "library_files.json": [{"file_id": "a"}],
        "ads.json": [{"text": "Buy"}],
        "THIRD_PARTY_NOTICES.txt": "MIT",
    }
    assert texts(zipped(export)) == ["Words"]
    assert len(read(zipped({"a.md": "Words", "broken.json": '{"text": '}))[1]) == 1


def test_a_table_keeps_its_other_columns_and_not_its_totals():
    table = "id,text,date,Cost,Cost\n1,Total,24.05.2023,4,\n2,Jam,,3,5\nTotal,,,7,5\n"
    assert texts(table, "a.csv") == ["Total\nCost: 4", "Jam\nCost: 3\nCost (5): 5"]


def test_a_date_far_down_shows_the_order():
    dates = ["01/02/2024"] + ["2024-01-01"] * 6_000 + ["13/02/2024"]
    lines = "\n".join(json.dumps({"text": "Tea", "date": date}) for date in dates)
    for table in (lines, "text,date\n" + "\n".join(f"Tea,{date}" for date in dates)):
        records, faults = read(table)
        assert (records[0].captured_at.month, len(records), faults) == (2, len(dates), [])
