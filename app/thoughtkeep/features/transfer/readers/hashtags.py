"""Tags as people write them: in a list, or with a hash in their text."""

import re
from collections.abc import Iterable, Iterator

from thoughtkeep.language.pieces import split_text

WINDOW = 100_000

_CODE = re.compile(r"(?s)```.*?(?:```|$)|~~~.*?(?:~~~|$)|%%.*?(?:%%|$)|`[^`\n]*+`")
_HTML = re.compile(r"<[^<>\n]*+>")
# Anything but spaces and punctuation: `\w` knows neither the vowel signs of many scripts nor emoji.
_LETTER = (
    r"[^\s!-,.:-@\[-^`{-~¡«·»¿\u060c\u061b\u061f\u06d4\u0964\u0965\u2010-\u2027\u2030-\u205e"
    r"\u3001-\u3003\u3008-\u301f\uff01-\uff0f\uff1a-\uff20]"
)
_WORD = rf"{_LETTER}++(?:[.&'\u2019]{_LETTER}++)*+"
_TAG = re.compile(
    rf"""(?<!\S)\#(?![\ufe0f\u20e3])(?:
        \[\[([^\[\]\n]{{1,200}})\]\]                              # Roam and Logseq
        | ({_WORD}(?:\ (?:{_WORD}|&)){{1,5}})(?<![ /]\w)\#(?!\w)  # Bear, but not "#todo learn C#"
        | ((?:{_WORD}/)?[A-Za-z]\#(?!\w) | {_WORD}(?:(?<=/[A-Za-z])\#|\+*+))
    )""",
    re.VERBOSE,
)


def prose(text: str) -> Iterator[str]:
    """A text without its code and comments. In pieces, since a pattern holds the GIL while it searches."""
    return (_CODE.sub(" ", piece) for piece in split_text(text, WINDOW))


def tags_of(text: str, listed: Iterable[str] = ()) -> tuple[str, ...]:
    """The listed tags, and then those in the text."""
    inline = ("".join(found) for piece in prose(text) for found in _TAG.findall(_HTML.sub(" ", piece)))
    given = (tag.strip().lstrip("#").removeprefix("[[").removesuffix("]]") for tag in listed)
    tags = (*given, *(tag for tag in inline if tag.strip("0123456789.-/+")))
    return tuple(dict.fromkeys(filter(None, (tag.strip("/ ").lower() for tag in tags))))
