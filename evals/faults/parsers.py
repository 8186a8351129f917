"""Fuzzing the parsers that we wrote: they may refuse, but never crash, and their time stays linear."""

import gzip
import io
import json
import random
import traceback
import zipfile
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from evals.datasets.catalogue import read_catalogue
from evals.faults.findings import Findings
from evals.faults.slow_inputs import Text, hard_for_patterns, slowest
from thoughtkeep.core.errors import Invalid
from thoughtkeep.features.chat.citations import without_citations
from thoughtkeep.features.coding.brief import count_tokens, one_liner
from thoughtkeep.features.coding.pack_file import read_pack
from thoughtkeep.features.coding.sections import split_file
from thoughtkeep.features.notes.markdown import render_note
from thoughtkeep.features.transfer.readers.detect import read_upload
from thoughtkeep.features.transfer.readers.records import Reading
from thoughtkeep.features.transfer.readers.walk import Allowance, as_file
from thoughtkeep.language.compress import compress
from thoughtkeep.language.cues import cues_in
from thoughtkeep.language.dates import find_dates, question_dates
from thoughtkeep.language.sentences import split_sentences
from thoughtkeep.language.spelling import spellings
from thoughtkeep.language.words import analyse
from thoughtkeep.memory.capture.noise_gate import refuse_noise
from thoughtkeep.memory.capture.secrets import mask_secrets
from thoughtkeep.memory.enrich.analysis import Reader, Source, analyse_all
from thoughtkeep.memory.enrich.interpret import tidy
from thoughtkeep.memory.sleep.duplicates import read_wording
from thoughtkeep.memory.thoughts.deltas import delta_of

NOW, ZONE = datetime(2024, 2, 29, 23, 30, tzinfo=UTC), ZoneInfo("Pacific/Apia")
PIECES = [
    *"\0\n\t \"'`\\/.,:;=-_#*[]{}()<>|$%@09aZİß銀\u0301\u200d\u202e\ufeff😀٣²",
    *("---\n", "```", "[[", "]]", "://", "\r\n", "null", "[]", "{}", "1e999", "-1", "9" * 30, "9" * 5_000),
    *(
        "next ",
        "last ",
        " ago",
        "in 99999 years",
        "31 February",
        "0000-00-00",
        "9999-12-31",
        "24:60",
        "Friday ",
    ),
    *("password=", "api_key: ", "eyJ", "-----BEGIN ", "morgen ", "1.", "a.", "a b ", "# a\n", "may "),
]
MESSAGE = {"id": "m", "author": {"role": "user"}, "create_time": 1.7e9, "content": {"parts": ["Buy milk"]}}
CHAT = {"uuid": "m", "sender": "human", "text": "Buy milk", "created_at": "2024-01-02T03:04:05Z"}
FILES = [
    (
        "a.json",
        json.dumps([{"id": "c", "current_node": "m", "mapping": {"m": {"id": "m", "message": MESSAGE}}}]),
    ),
    ("a.json", json.dumps([{"uuid": "c", "name": "Chat", "chat_messages": [CHAT]}])),
    ("a.json", json.dumps({"results": [{"id": "1", "memory": "Buy milk", "created_at": "2024-01-02"}]})),
    (
        "a.json",
        json.dumps({"textContent": "Buy milk", "isTrashed": False, "userEditedTimestampUsec": 10**15}),
    ),
    (
        "a.jsonl",
        json.dumps({"type": "entity", "name": "Ana", "entityType": "person", "observations": ["CTO"]}),
    ),
    ("a.csv", 'text,date,tags\n"Buy, milk",02/03/2024,"a,b"\nCall Mum,2024-01-02,\n'),
    ("a.md", "---\ntitle: List\ntags: [a, b]\ncreated: 2024-01-02\n---\n# Shop\nBuy [[milk]] #food\n"),
    ("a.txt", "2024-01-02\nBuy milk\n\nCall Mum\n"),
]
PATTERN_LEADS, PIECE_LEADS = 25, 15


def _read(name: str, content: bytes) -> object:
    return list(read_upload(as_file(name, io.BytesIO(content)), Reading(ZONE), Allowance()))


def _enrich(text: str, language: str) -> object:
    return analyse_all([Source(text, NOW)], Reader(ZONE, language, {}, None))


PARSERS: dict[str, Callable[[str], object]] = {
    "dates": lambda text: find_dates(text, NOW, ZONE, "en"),
    "dates in a question": lambda text: question_dates(text, NOW, ZONE, "en"),
    "German dates": lambda text: find_dates(text, NOW, ZONE, "de"),
    "words": lambda text: analyse(text, "en"),
    "sentences": split_sentences,
    "compression": lambda text: compress(text, "ultra", "en"),
    "cues": lambda text: cues_in(text, "en"),
    "secrets": mask_secrets,
    "noise": refuse_noise,
    "repository files": lambda text: split_file("README.md", text),
    "Markdown import": lambda text: _read("a.md", text.encode()),
    "CSV import": lambda text: _read("a.csv", text.encode()),
    "JSON import": lambda text: _read("a.json", text.encode()),
    "front matter": lambda text: _read("a.md", f"---\ntags: {text}\n---\nMilk".encode()),
    "text import": lambda text: _read("a.txt", text.encode()),
    "spellings": lambda text: spellings(text, "de"),
    "enrichment": lambda text: _enrich(text, "en"),
    "German enrichment": lambda text: _enrich(text, "de"),
    "tidying": lambda text: tidy(text, [], "en"),
    "duplicates": read_wording,
    "versions": lambda text: delta_of(text[::-1], text),
    "Markdown": render_note,
    "citations": without_citations,
    "briefs": lambda text: (count_tokens(text), one_liner(text)),
    "packs": read_pack,
}


def parsers(examples: int, seed: int, search_ms: int) -> Findings:
    """Mutated notes and files for crashes, and for each parser a search for the text that takes longest."""
    findings, chance = Findings(), random.Random(seed)
    texts = [turn.text for store in read_catalogue() for turn in store.turns]
    crashes: dict[str, str] = {}
    for _ in range(examples):
        text = _mutated(chance, chance.choice(texts))
        name, content = _mutated_file(chance)
        for parse, given in [*((parse, (text,)) for parse in PARSERS.values()), (_read, (name, content))]:
            if crash := _crash(parse, *given):
                crashes.setdefault(crash, f"{crash}, on {given!r:.600}")
    leads = [text for _, _, text in hard_for_patterns(chance)[:PATTERN_LEADS]]
    leads += [Text("", piece, "") for piece in chance.sample(PIECES, PIECE_LEADS)]
    worst = {name: slowest(parse, leads, PIECES, chance, search_ms / 1000) for name, parse in PARSERS.items()}
    for name, growth in worst.items():
        findings.values[f"{name.lower().replace(' ', '_')}_slowest_seconds"] = growth.long
        findings.expect(
            growth.linear, f"{name} took {growth.short:.2f} s, then {growth.long:.2f} s, on {growth.text!a}."
        )
    findings.faults += crashes.values()
    findings.values |= {"parsers": len(PARSERS), "examples": examples, "crashes": len(crashes)}
    return findings


def _mutated(chance: random.Random, text: str) -> str:
    for _ in range(chance.randint(1, 6)):
        at = chance.randint(0, len(text))
        text = text[:at] + chance.choice(PIECES) + text[at + chance.choice((0, 0, 1, 5)) :]
    return text


def _mutated_file(chance: random.Random) -> tuple[str, bytes]:
    """A file with odd text, or a sound one in an archive with damaged bytes."""
    name, text = chance.choice(FILES)
    if chance.random() < 0.7:
        return name, _mutated(chance, text).encode(chance.choice(("utf-8", "utf-8", "utf-8", "utf-16")))
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED)
    packed = bytearray(chance.choice((buffer.getvalue(), gzip.compress(text.encode(), mtime=0))))
    for _ in range(chance.randint(1, 4)):
        packed[chance.randrange(len(packed))] = chance.randrange(256)
    return name, bytes(packed)


def _crash(parse: Callable[..., object], *given: object) -> str | None:
    """The kind and place of an exception that is no refusal."""
    try:
        with suppress(Invalid):
            parse(*given)
    except Exception as error:
        ours = [
            frame for frame in traceback.extract_tb(error.__traceback__) if "thoughtkeep" in frame.filename
        ]
        return (
            f"{type(error).__name__} at {ours[-1].filename.rpartition('thoughtkeep/')[2]}:{ours[-1].lineno}"
        )
    return None
