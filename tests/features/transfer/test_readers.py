"""Each format is known by its content, and one bad record never stops the rest."""

import gzip
import io
import json
import tarfile
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.features.transfer.samples import MAY_2023, chatgpt_chat, chatgpt_message, claude_chat, zipped
from thoughtkeep.features.transfer.readers import json_values
from thoughtkeep.features.transfer.readers.detect import read_upload
from thoughtkeep.features.transfer.readers.records import Fault, Reading, Record
from thoughtkeep.features.transfer.readers.walk import MAX_RATIO, Allowance, as_file

NOON = datetime.fromtimestamp(MAY_2023, UTC)


def read(content, name="upload", allowance=None, **choices) -> tuple[list[Record], list[Fault]]:
    data = content if isinstance(content, str | bytes) else json.dumps(content)
    file = as_file(name, io.BytesIO(data.encode() if isinstance(data, str) else data))
    items = list(read_upload(file, Reading(**choices), allowance or Allowance()))
    return [i for i in items if isinstance(i, Record)], [i for i in items if isinstance(i, Fault)]


def texts(content, name="upload", **choices) -> list[str]:
    records, faults = read(content, name, **choices)
    assert faults == []
    return [record.text for record in records]


def test_chatgpt_gives_the_users_words_and_saved_memories_and_replies_only_on_request():
    chat = chatgpt_chat(
        chatgpt_message("system", "You are helpful"),
        chatgpt_message("user", {"content_type": "image_asset_pointer"}, "Where is this?"),
        chatgpt_message("assistant", "Is vegetarian.", recipient="bio"),
        chatgpt_message("assistant", "search()", recipient="browser"),
        chatgpt_message("assistant", "Lisbon【1†source】"),
        chatgpt_message("user", "hidden", metadata={"is_visually_hidden_from_conversation": True}),
    )
    chat["mapping"]["edit"] = {"parent": "n1", "message": chatgpt_message("user", "abandoned")}
    private = chatgpt_chat(chatgpt_message("user", "private"), is_do_not_remember=True)
    export = zipped({"conversations-000.json": [chat, private], "user.json": {}, "chat.html": "<html>"})

    assert texts(export) == ["Where is this?", "Is vegetarian."]
    assert texts({"conversations": [chat]}, assistant_replies=True)[-1] == "Lisbon"
    first = read(export)[0][0]
    assert (first.format, first.captured_at, first.thread, first.speaker) == ("chatgpt", NOON, "Trip", "user")


def test_chatgpt_survives_a_cycle_a_missing_current_node_and_a_broken_message():
    chat = chatgpt_chat(chatgpt_message("user", "one"), {"author": 5}, chatgpt_message("user", "two"))
    chat["current_node"] = None
    chat["mapping"]["n0"]["parent"] = "n3"
    records, [fault] = read([chat], "c.json")
    assert [record.text for record in records] == ["one", "two"]
    assert fault.place == ("c.json", "record 1, message 2")


def test_claude_is_known_by_its_keys_and_not_by_the_file_name():
    export = {
        "conversations.json": [claude_chat(("human", "Plant garlic when?"), ("assistant", "October"))],
        "memories.json": {"account_uuid": "a", "conversations_memory": "Has an allotment."},
        "projects/p.json": {"uuid": "p", "name": "Shed", "docs": [{"filename": "plan", "content": "Oak"}]},
    }
    records, faults = read(zipped(export))
    assert faults == []
    assert [(r.format, r.title, r.text) for r in records] == [
        ("claude", None, "Plant garlic when?"),
        ("claude", "Claude's memory", "Has an allotment."),
        ("claude", "plan", "Oak"),
    ]


def test_claudes_manifest_asks_for_the_zips():
    assert "Download the zips" in read({"data_files": [{"export_url": "https://example.com"}]})[1][0].cause


def test_keep_gives_checklists_labels_and_dates_and_leaves_the_trash():
    note = {
        "title": "Shop",
        "listContent": [{"text": "eggs", "isChecked": True}, {"text": "tea"}],
        "createdTimestampUsec": str(MAY_2023 * 10**6),
        "labels": [{"name": "home & garden"}],
        "isArchived": True,
    }
    trashed = {"textContent": "old", "isTrashed": True}
    files = {"Keep/a.json": note, "Keep/a.html": "<html>", "Keep/b.json": trashed, "Keep/Labels.txt": "home"}
    [record], faults = read(zipped(files))
    assert (record.text, record.title, faults) == ("Shop\n- [x] eggs\n- [ ] tea", None, [])
    assert (record.captured_at, record.tags, record.status) == (NOON, ("home & garden",), "archived")


def test_the_memory_servers_lines_are_read_around_a_cut_off_one():
    entity = json.dumps({"type": "entity", "name": "Ana", "observations": ["Likes tea"]})
    relation = json.dumps({"type": "relation", "from": "Ana", "to": "Acme", "relationType": "works_at"})
    records, [fault] = read(f"{entity[:30]}\n{entity}{relation}", "memory.json")
    assert [record.text for record in records] == ["Ana: Likes tea", "Ana works at Acme"]
    assert fault.place == ("memory.json", "line 1")


MEMORY = {"id": "1", "memory": "Likes tea", "created_at": "2023-05-24T05:00:00-07:00", "categories": ["food"]}
OPEN_MEMORY = {
    "id": "1",
    "content": "Likes tea",
    "state": "active",
    "created_at": MAY_2023,
    "categories": ["food"],
}


@pytest.mark.parametrize(
    "dump",
    [
        [MEMORY],
        {"results": [MEMORY]},
        {"count": 1, "next": None, "results": [MEMORY]},
        {"user": {}, "memories": [OPEN_MEMORY, {**OPEN_MEMORY, "state": "deleted"}]},
        zipped({"memories.jsonl.gz": gzip.compress(json.dumps(OPEN_MEMORY).encode())}),
        "---\nid: 1\ncreated_at: 2023-05-24T12:00:00Z\ncategories: food\n---\nLikes tea\n",
        "--- \nid: 1 \ncreated_at: 2023-05-24T12:00:00Z \ncategories: food \n--- \nLikes tea \n",
    ],
    ids=["list", "library", "platform", "openmemory", "gzip", "plugin", "trailing-spaces"],
)
def test_every_mem0_dump_gives_the_same_memory(dump):
    [record], faults = read(dump)
    assert (record.format, record.text, record.captured_at, record.tags) == (
        "mem0",
        "Likes tea",
        NOON,
        ("food",),
    )
    assert (record.key, faults) == (read([MEMORY])[0][0].key, [])


def test_one_page_of_a_mem0_list_is_said_to_be_incomplete():
    records, [fault] = read({"count": 40, "next": "https://example.com/2", "results": [MEMORY]})
    assert len(records) == 1
    assert "one page" in fault.cause


def test_eigen_mesh_gives_thoughts_and_notes():
    export = {
        "manifest.json": {"exportVersion": 1},
        "entities.csv": "id,label\n1,Ana",
        "thoughts.csv": "id,created_at,category,raw_text,normalized_text,status\n"
        '1,2023-05-24 12:00:00+00,task,"Call\nAna",x,completed',
        "text_files.csv": "ID, Title, Body Text, Created At\n1,Plan,Dig,",
    }
    (thought, note), faults = read(zipped(export))
    assert (thought.text, thought.category, thought.status) == ("Call\nAna", "task", "completed")
    assert (thought.captured_at, note.title, note.text, faults) == (NOON, "Plan", "Dig", [])


def test_a_vault_gives_notes_with_tags_and_the_best_date():
    vault = {
        "V/Cafe\u0301.md": "\ufeff---\r\ntags: [#Food, 2024]\r\ncreated: 2021-02-03\r\nrating: 5\r\n---\r\n"
        "[[Menu]] #Trip/Rome #1984 `#code` %% #hidden %%",
        "V/2020-01-02.md": "Daily",
        "V/Broken.md": "---\ntags: [a\n---\nStill here",
        "V/.obsidian/app.json": "{}",
        "V/Templates/Day.md": "{{date}}",
        "V/photo.png": b"\x89PNG",
        "__MACOSX/V/x.md": b"\0\0",
    }
    (cafe, daily, broken), faults = read(zipped(vault))
    assert (cafe.title, cafe.tags, faults) == ("Café", ("food", "2024", "trip/rome"), [])
    assert cafe.text.startswith("---\nrating: 5\n---\n[[Menu]]")
    assert [str(r.captured_at.date()) for r in (cafe, daily, broken)] == [
        "2021-02-03",
        "2020-01-02",
        "2022-03-04",
    ]
    assert broken.text == vault["V/Broken.md"]


def test_plain_text_is_read_by_paragraph():
    assert texts("One\nline two\r\n \r\n\r\nThree", "diary.txt") == ["One\nline two", "Three"]


@pytest.mark.parametrize(
    "table",
    [
        'text,date,tags\n"Tea, green",2023-05-24,a;b\n',
        '\ufeffMy notes;;\r\n\r\nCreated At;TEXT;Tags\r\n;;\r\n24.05.2023;Tea, green;"a;b"\r\n',
        "Note\tDate\tLabels\nTea, green\tMay 24, 2023\t#a #b".encode("utf-16"),
        'sep=|\ntags|text|date\n"[""a"",""b""]"|Tea, green|5/24/23',
        '{"Text": "Tea, green", "captured_at": "2023/05/24", "tags": ["a", "b"]}',
        'text,date,tags\n"Tea, green",45070,a;b\n',
        '```csv\ntext,date,tags\n"Tea, green",2023-05-24,a;b\n```\n',
    ],
    ids=["clean", "excel", "utf16", "pipes", "jsonl", "day-count", "fenced"],
)
def test_a_table_reads_the_same_however_it_was_saved(table):
    zone = ZoneInfo("Asia/Singapore")
    [record], faults = read(table, timezone=zone)
    assert (record.text, record.tags, faults) == ("Tea, green", ("a", "b"), [])
    assert record.captured_at == datetime(2023, 5, 24, tzinfo=zone)


def test_an_ambiguous_date_is_settled_by_its_column_or_a_choice_and_never_guessed():
    table = "text,date\nTea,01/02/2024\n"
    assert "day or its month" in read(table)[1][0].cause
    assert read(table, date_order="month-first")[0][0].captured_at.month == 1
    assert read(table + "Jam,13/02/2024")[0][0].captured_at.month == 2


def test_bad_rows_are_located_and_the_rest_are_read():
    table = b'text,date\nTea,soon\nCaf\xe9,\nTea, green,2024-01-01\nJam,2024-01-01\n"Open,\nLost,'
    records, faults = read(table, "t.csv")
    assert [record.text for record in records] == ["Jam"]
    assert [fault.place.within for fault in faults] == ["row 2", "row 3", "row 4", "row 6"]
    assert "UTF-8" in faults[1].cause


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", '{"colour": "red"}', "no known export"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.csv", "a,b\n1,2", "No column of text"),
        ("a.txt", bytes(range(256)), "not known"),
        ("a.tgz", gzip.compress(tarfile.TarInfo("a.md").tobuf()), "tar archive"),
        ("a.eidet", '{"id": "a", "applicablePackages": [], "entries": []}', "pack-import"),
        ("a.xyz", "words", "not known"),
        ("a.zip", zipped({"a.md": "x" * 99})[:60], "damaged"),
        ("a.zip", zipped({"ok.md": "fine", "../../evil.md": "x"}), "leads out"),
        ("a.zip", zipped({"d/" * 70 + "a.md": "x"}), "nested more than"),
        ("a.zip", zipped({"a.txt": b"a" * 20_000_000}), "zip bomb"),
        ("a.txt.gz", gzip.compress(b" " * 20_000_000), "zip bomb"),
        ("a.zip", zipped({"b": zipped({"c": zipped({"d": zipped({"a.md": "x"})})})}), "Archives are nested"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_an_unknown_or_hostile_file_is_refused_with_its_cause(name, content, cause):
    records, [fault] = read(content, name)
    assert records == []
    assert cause in fault.cause


@pytest.mark.parametrize("allowance", [Allowance(files=2), Allowance(bytes=10)])
def test_an_archive_past_a_limit_is_refused_before_anything_is_read(allowance):
    records, [fault] = read(zipped(dict.fromkeys(("a.md", "b.md", "c.md"), "words")), allowance=allowance)
    assert records == []
    assert "limit" in fault.cause


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.text(min_size=1).map(lambda text: f"<{text}>"), max_size=5),
    st.integers(30, 60),
    st.booleans(),
)
def test_records_are_whole_wherever_the_window_ends(words, window, as_lines):
    rows = [{"text": word, "n": [1.5e10, True, None]} for word in words]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_values, "WINDOW", window)
        assert texts("\n".join(map(json.dumps, rows)) if as_lines else rows) == words


def test_a_note_is_not_lost_for_its_name():
    titles = ("Shopping", "user", ".NET tips")
    keep = {f"Takeout/Keep/{title}.json": {"textContent": title} for title in titles}
    assert texts(zipped(keep | {"Takeout/Keep/._user.json": b"\0\0"})) == list(titles)


@pytest.mark.parametrize("note", ['["Dune"](dune.md) is long', '# Log\n{"a": 1}\n{"a": 2}'])
def test_a_note_that_looks_a_little_like_json_is_a_note(note):
    assert texts(note, "a.md") == [note]


def test_json_is_read_whatever_its_name_and_inside_a_code_fence():
    assert texts('["Tea", "Jam"]', "a.txt") == ["Tea", "Jam"]
    assert texts('```json\n[{"text": "Tea"}]\n```\n', "a.json") == ["Tea"]


@pytest.mark.parametrize("share", ["0.5", "0,5", "50%", "5E-01", "\uff10\uff0e\uff15"])
def test_a_time_in_a_column_of_its_own_and_a_share_in_any_spelling_are_kept(share):
    [record], faults = read(f"text;date;time;importance\nTea;24.05.2023;12:00;{share}")
    assert (record.captured_at, record.importance, faults) == (NOON, 0.5, [])


def test_a_bomb_is_refused_though_no_one_layer_of_it_is_one():
    inner = gzip.compress((b"\n" * 300 + b",\n" * 9) * 100_000, compresslevel=1)
    outer = gzip.compress(inner)
    assert 318 * 100_000 / len(inner) < MAX_RATIO > len(inner) / len(outer)
    assert "zip bomb" in read(outer, "a.json.gz.gz")[1][-1].cause


def test_a_line_of_our_own_export_that_an_editor_saved_as_latin_1_is_named():
    export = {"manifest.json": {"format": "thoughtkeep", "version": 1}, "notes.jsonl": b'{"text": "Caf\xe9"}'}
    [fault] = read(zipped(export))[1]
    assert (fault.place, "UTF-8" in fault.cause) == (("notes.jsonl", "line 1"), True)


def test_a_flood_of_broken_lines_or_of_values_is_given_up_on():
    records, faults = read('{"text": "Tea"}\n' + "{x\n" * 5_000, "a.jsonl")
    assert (len(records), len(faults), "the rest was left" in faults[-1].cause) == (1, 1_000, True)
    records, [fault] = read('{"text": "a", "x": [' + "{}," * 2_000_000 + '{}]}\n{"text": "Tea"}', "a.jsonl")
    assert ([record.text for record in records], "too many values" in fault.cause) == (["Tea"], True)
