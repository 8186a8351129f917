"""The properties at the top of a note. Each is read by itself, so that a broken one spoils no other."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import yaml

from thoughtkeep.features.transfer.readers.rows import plain_name

MAX_BLOCKS = 5
MAX_PROPERTY = 16_000

FRONT_MATTER = re.compile(r"\s*+(---|\+\+\+)[ \t]*\n((?:.*\n){0,200}?)(?:\1|\.\.\.)[ \t]*(?:\n|$)")
_ENTRY = re.compile(r""" ?["']?(\w[\w -]{0,80}+)["']?(?::|=)(.*\n(?:\n*+[ \t\]-].*\n)*+)|.*\n""")
_OUTLINERS = re.compile(r"(?:(?:- |  )?\w[\w -]{0,80}:: .*+\n){1,200}")


class Property(NamedTuple):
    """A name without case or punctuation, what follows it, and the lines that hold both."""

    name: str
    written: str
    lines: str
    is_yaml: bool = False

    @property
    def value(self) -> str | list[str] | None:
        """What it says, or None where that is in doubt."""
        written = self.written.strip()
        if not self.is_yaml or not written:
            return written
        if len(written) > MAX_PROPERTY:
            return None
        is_plain = "\n" not in self.written.rstrip() and written[0] not in "\"'[{"
        # People write colons and hashes without quotes. Only after a date is a hash a comment.
        if is_plain and not (written[0].isdigit() and "#" in written and self.name != "title"):
            return written
        try:
            unhashed = re.sub(r"(?<=[\s,\[])#(?=\S)", "", self.written) if "tag" in self.name else None
            value = yaml.load(f"_: {unhashed or self.written}".expandtabs(2), yaml.BaseLoader)["_"]
        except (yaml.YAMLError, RecursionError):
            return written if is_plain else None
        is_flat = isinstance(value, str | list) and all(isinstance(each, str) for each in value)
        return value if is_flat else None


def front_matter(text: str) -> tuple[list[Property], str]:
    """What the blocks between dashes hold, and the text below. Prose between two rules is no block."""
    properties: list[Property] = []
    end = 0
    for _ in range(MAX_BLOCKS):
        if not (block := FRONT_MATTER.match(text, end)):
            break
        found = list(_entries(block[2]))
        stray = [each for each in found if not each.name and each.lines.strip()]
        if stray and (end or not any(each.name for each in found)):
            break
        properties += found
        end = block.end()
    return properties, text[end:]


def _entries(block: str) -> Iterator[Property]:
    if block.lstrip().startswith("{") and len(block) <= MAX_PROPERTY:
        try:
            block = yaml.safe_dump(yaml.load(block, yaml.BaseLoader), allow_unicode=True, sort_keys=False)
        except (yaml.YAMLError, RecursionError):
            yield Property("", "", block)
            return
    for entry in _ENTRY.finditer(block):
        yield Property(plain_name(entry[1] or ""), entry[2] or "", entry[0], is_yaml=True)


def named_lines(lines: str, separator: str) -> list[Property]:
    """Lines such as `Tags: a, b`, with no syntax of their own."""
    parted = ((line, *line.partition(separator)) for line in lines.splitlines(keepends=True))
    return [Property(plain_name(name), value, line) for line, name, _, value in parted]


def page_properties(text: str) -> tuple[list[Property], str]:
    """Logseq's `name:: value` lines at the top of a page, and the text below."""
    block = _OUTLINERS.match(text)
    return (named_lines(block[0], "::"), text[block.end() :]) if block else ([], text)
