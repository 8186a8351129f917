"""Fuzzing the parsers that we wrote: they may refuse, but never crash, and their time stays linear."""

import gzip
import io
import json
import random
import time
import traceback
import zipfile
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from evals.datasets.catalogue import read_catalogue
from evals.faults.findings import Findings
from thoughtkeep.core.errors import Invalid
from thoughtkeep.features.coding.sections import split_file
from thoughtkeep.features.transfer.readers.detect import read_upload
from thoughtkeep.features.transfer.readers.records import Reading
from thoughtkeep.features.transfer.readers.walk import Allowance, as_file
from thoughtkeep.language.claims import find_changes, find_values
from thoughtkeep.language.compress import compress
from thoughtkeep.language.cues import cues_in
from thoughtkeep.language.dates import find_dates, question_dates
from thoughtkeep.language.sentences import split_sentences
from thoughtkeep.language.words import analyse
from thoughtkeep.memory.capture.noise_gate import refuse_noise
from thoughtkeep.memory.capture.secrets import mask_secrets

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
SHORT, LONG = 12_500, 100_000
# Eight times the text may take this many times as long. A quadratic parser takes 64.
GROWTH, TOO_QUICK_TO_JUDGE_SECONDS = 24, 0.25


def _read(name: str, content: bytes) -> object:
    return list(read_upload(as_file(name, io.BytesIO(content)), Reading(ZONE), Allowance()))


PARSERS: dict[str, Callable[[str], object]] = {
    "dates": lambda text: find_dates(text, NOW, ZONE, "en"),
    "dates in a question": lambda text: question_dates(text, NOW, ZONE, "en"),
    "German dates": lambda text: find_dates(text, NOW, ZONE, "de"),
    "words": lambda text: analyse(text, "en"),
    "sentences": split_sentences,
    "compression": lambda text: compress(text, "ultra", "en"),
    "cues": lambda text: cues_in(text, "en"),
    "claims": lambda text: (find_values(text), find_changes(text)),
    "secrets": mask_secrets,
    "noise": refuse_noise,
    "repository files": lambda text: split_file("README.md", text),
    "Markdown import": lambda text: _read("a.md", text.encode()),
    "CSV import": lambda text: _read("a.csv", text.encode()),
    "JSON import": lambda text: _read("a.json", text.encode()),
}


def parsers(examples: int, seed: int) -> Findings:
    """Mutated notes and files for crashes, and long repeats of each awkward piece for time."""
    findings, chance = Findings(), random.Random(seed)
    texts = [turn.text for store in read_catalogue() for turn in store.turns]
    crashes: dict[str, str] = {}
    for _ in range(examples):
        text = _mutated(chance, chance.choice(texts))
        name, content = _mutated_file(chance)
        for parse, given in [*((parse, (text,)) for parse in PARSERS.values()), (_read, (name, content))]:
            if crash := _crash(parse, *given):
                crashes.setdefault(crash, f"{crash}, on {given!r:.600}")
    slowest = 0.0
    for name, parse in PARSERS.items():
        for piece in PIECES:
            short, long = (_seconds(parse, (piece * size)[:size]) for size in (SHORT, LONG))
            linear = long < TOO_QUICK_TO_JUDGE_SECONDS or long < GROWTH * short
            findings.expect(
                linear, f"{name} on {piece!r:.40} repeated took {short:.2f} s, then {long:.2f} s."
            )
            slowest = max(slowest, long)
    findings.faults += crashes.values()
    findings.values |= {"parsers": len(PARSERS), "examples": examples, "crashes": len(crashes)}
    findings.values["slowest_long_text_seconds"] = slowest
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


def _seconds(parse: Callable[[str], object], text: str) -> float:
    start = time.thread_time()
    with suppress(Invalid):
        parse(text)
    return time.thread_time() - start
