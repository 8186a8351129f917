"""Fuzzing the parsers that we wrote: they may refuse, but never crash, and their time stays linear."""

import io
import json
import random
from collections.abc import Callable
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from evals.datasets.catalogue import read_catalogue
from evals.faults.findings import Findings
from evals.faults.mutations import PIECES, mutated_text
from evals.faults.slow_inputs import Text, hard_for_patterns, slowest
from evals.faults.tries import Tries
from thoughtkeep.cli.hooks.asking import only_lessons
from thoughtkeep.cli.hooks.turns import sendable, without_echoes
from thoughtkeep.cli.sync.likeness import gist_of
from thoughtkeep.features.chat.citations import without_citations
from thoughtkeep.features.coding.brief import count_tokens, one_liner
from thoughtkeep.features.coding.pack_file import read_pack
from thoughtkeep.features.coding.sections import split_file
from thoughtkeep.features.notes.markdown import render_note
from thoughtkeep.features.transfer.readers.detect import read_upload
from thoughtkeep.features.transfer.readers.hashtags import tags_of
from thoughtkeep.features.transfer.readers.html_text import as_markdown
from thoughtkeep.features.transfer.readers.records import Reading
from thoughtkeep.features.transfer.readers.walk import Allowance, as_file
from thoughtkeep.language.addresses import split_at_addresses
from thoughtkeep.language.compress import compress
from thoughtkeep.language.cues import cues_in
from thoughtkeep.language.dates import find_dates, question_dates
from thoughtkeep.language.prose import without_lessons
from thoughtkeep.language.sentences import split_sentences
from thoughtkeep.language.spelling import spellings
from thoughtkeep.language.telling import told_in
from thoughtkeep.language.words import analyse
from thoughtkeep.memory.capture.noise_gate import refuse_noise
from thoughtkeep.memory.capture.secrets import mask_secrets
from thoughtkeep.memory.enrich.analysis import Reader, Source, analyse_all
from thoughtkeep.memory.enrich.interpret import tidy
from thoughtkeep.memory.sleep.duplicates import read_wording
from thoughtkeep.memory.thoughts.deltas import delta_of

NOW, ZONE = datetime(2024, 2, 29, 23, 30, tzinfo=UTC), ZoneInfo("Pacific/Apia")
PATTERN_LEADS, PIECE_LEADS = 25, 15


def _read(name: str, content: bytes) -> object:
    return list(read_upload(as_file(name, io.BytesIO(content)), Reading(ZONE), Allowance()))


def _roam(text: str) -> bytes:
    return json.dumps([{"title": "Page", "children": [{"string": text}]}]).encode()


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
    "addresses": lambda text: list(split_at_addresses(text)),
    "HTML import": as_markdown,
    "hashtags": tags_of,
    "dates in an import": lambda text: _read("a.csv", f'text,date\nMilk,"{text}"'.encode()),
    "bookmarks": lambda text: _read("a.html", f"<!DOCTYPE NETSCAPE-Bookmark-file-1>{text}".encode()),
    "Notion pages": lambda text: _read(f"Trip {'a' * 32}.md", f"# Trip\n\n{text}".encode()),
    "Roam blocks": lambda text: _read("a.json", _roam(text)),
    "prompts": sendable,
    "answers": lambda text: (only_lessons(text), without_lessons(text), without_echoes(text, [text])),
    "chat messages": told_in,
    "moved notes": lambda text: gist_of("a.md", text),
}


def parsers(examples: int, seed: int, search_ms: int) -> Findings:
    """Mutated notes for crashes, and for each parser a search for the text that takes longest."""
    findings, chance = Findings(), random.Random(seed)
    texts = [turn.text for store in read_catalogue() for turn in store.turns]
    tries = Tries(findings)
    for _ in range(examples):
        text = mutated_text(chance, chance.choice(texts))
        for name, parse in PARSERS.items():
            tries.run(name, parse, text)
    leads = [text for _, _, text in hard_for_patterns(chance)[:PATTERN_LEADS]]
    leads += [Text("", piece, "") for piece in chance.sample(PIECES, PIECE_LEADS)]
    worst = {name: slowest(parse, leads, PIECES, chance, search_ms / 1000) for name, parse in PARSERS.items()}
    for name, growth in worst.items():
        findings.values[f"{name.lower().replace(' ', '_')}_slowest_seconds"] = growth.long
        findings.expect(
            growth.linear, f"{name} took {growth.short:.2f} s, then {growth.long:.2f} s, on {growth.text!a}."
        )
    return findings
