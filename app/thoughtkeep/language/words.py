"""The analyser: turns text into the terms that keyword search matches."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import Stemmer

from thoughtkeep.language.irregular import BASE_FORMS
from thoughtkeep.language.normal_forms import normalize
from thoughtkeep.language.stop_words import STOP_WORDS

# Raise this whenever a text would give other terms: stored thoughts are then indexed again.
ANALYSER_VERSION = 1

# ISO 639-1 code -> Snowball algorithm. Any other language is searched unstemmed.
LANGUAGES = {
    "ar": "arabic", "ca": "catalan", "cs": "czech", "da": "danish", "de": "german", "el": "greek",
    "en": "english", "eo": "esperanto", "es": "spanish", "et": "estonian", "eu": "basque", "fa": "persian",
    "fi": "finnish", "fr": "french", "ga": "irish", "hi": "hindi", "hu": "hungarian", "hy": "armenian",
    "id": "indonesian", "it": "italian", "lt": "lithuanian", "ne": "nepali", "nl": "dutch", "no": "norwegian",
    "pl": "polish", "pt": "portuguese", "ro": "romanian", "ru": "russian", "sr": "serbian", "st": "sesotho",
    "sv": "swedish", "ta": "tamil", "tr": "turkish", "yi": "yiddish",
}  # fmt: skip

_HAN = "\u3005\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U0002fa1f"
# Thai, Lao, Myanmar, Khmer and kana put no spaces between words; Korean joins particles to them.
_UNSPACED = f"{_HAN}\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc\uac00-\ud7a3"
# Accents, and the optional vowel points of Hebrew and Arabic.
_ACCENTS = "\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u064b-\u065f\u0670"
# `\w` leaves out the vowel signs of Indic scripts, which are part of the word.
_LETTER = f"(?:[^\\W_{_UNSPACED}]|[{_ACCENTS}\u0900-\u0963\u0966-\u0dff])"
_WORD = f"{_LETTER}++(?:'{_LETTER}++)*+"

_TOKEN = re.compile(
    f"(?P<unspaced>[{_UNSPACED}]++)"
    f"|(?P<spaced>{_WORD}(?:(?:[-./\\\\@]|_{{1,2}}|::?|://){_WORD})*+(?:(?:\\+\\+|#)(?!\\w))?)"
    "|(?P<emoji>[\u2600-\u27bf\U0001f300-\U0001f3fa\U0001f400-\U0001faff])"
)
_WORDS = re.compile(_WORD)
_PLACED = re.compile(f"(?P<character>[{_UNSPACED}])|{_WORD}")
_SEGMENT_BREAK = re.compile(r"[/\\:@]+")
_CAMEL_BREAK = re.compile(r"(?<=[a-z0-9])(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_CLITIC = re.compile(r"'(?:s|m|re|ve|ll|d)$")
_IS_HAN = re.compile(f"[{_HAN}]")
_ACCENT = re.compile(f"[{_ACCENTS}]")
_STROKED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_LONGEST_WORD = 64  # Anything longer is a hash or a blob: matched whole, and never cached.


class Word(NamedTuple):
    """A word's term, and where the word lies in its text."""

    term: str
    start: int
    end: int


def analyser_name(language: str) -> str:
    """Name everything that decides a text's terms. Terms made under another name are stale."""
    return f"{ANALYSER_VERSION}:{language}"


def fold(text: str) -> str:
    """Drop case and accents, so that "Café" and "cafe" compare equal."""
    if text.isascii():
        return text.lower()
    bare = _ACCENT.sub("", normalize("NFKD", text).casefold())
    return normalize("NFC", bare).translate(_STROKED)


@cache
def stop_words(language: str) -> frozenset[str]:
    """The language's function words, folded."""
    return frozenset(fold(STOP_WORDS.get(language, "")).split())


def analyse(text: str, language: str) -> list[str]:
    """List a text's terms in order, with repeats. Identifiers and paths count whole and in parts."""
    terms: list[str] = []
    for token in _TOKEN.finditer(normalize("NFKC", text).replace("’", "'")):
        if token.lastgroup == "unspaced":
            terms.extend(_ngrams(token[0]))
        elif token.lastgroup == "emoji":
            terms.append(token[0])
        elif len(token[0]) > _LONGEST_WORD:
            terms.extend(_spaced_terms(token[0], language))
        else:
            terms.extend(_cached_terms(token[0], language))
    return terms


def content_words(text: str, language: str) -> list[Word]:
    """List the words that have a term, with their places. Each character of an unspaced script is one."""
    words = []
    for match in _PLACED.finditer(text.replace("’", "'")):
        lookup = _spaced_terms if len(match[0]) > _LONGEST_WORD else _cached_terms
        if terms := (match[0],) if match["character"] else lookup(match[0], language):
            words.append(Word(terms[0], *match.span()))
    return words


def _ngrams(run: str) -> Iterator[str]:
    """Every pair of characters, and those single ones that can be a word by themselves."""
    yield from (run[at : at + 2] for at in range(len(run) - 1))
    yield from run if len(run) == 1 else _IS_HAN.findall(run)


def _spaced_terms(token: str, language: str) -> tuple[str, ...]:
    words = _WORDS.findall(token)
    terms: list[str] = []
    if words != [token]:
        segments = (part for part in _SEGMENT_BREAK.split(token) if not _WORDS.fullmatch(part))
        terms.extend(dict.fromkeys(fold(whole) for whole in (token, *segments)))
    for word in words:
        terms.extend(_stems(word, language))
        if len(word) <= _LONGEST_WORD and len(humps := _CAMEL_BREAK.split(word)) > 1:
            terms.extend(stem for hump in humps for stem in _stems(hump, language))
    return tuple(terms)


_cached_terms = lru_cache(maxsize=20_000)(_spaced_terms)


def _stems(word: str, language: str) -> list[str]:
    # Folding comes first, at a small cost to the stemmer, so that accents can never change a term.
    word = fold(word)
    if language == "en":
        word = _CLITIC.sub("", word)
        parts = [BASE_FORMS.get(word, word)]
    else:
        parts = word.split("'")
    parts = [part for part in parts if part and part not in stop_words(language)]
    if language not in LANGUAGES or len(word) > _LONGEST_WORD:
        return parts
    # A stemmer holds state, so threads cannot share one; making one takes a microsecond.
    return list(Stemmer.Stemmer(LANGUAGES[language], 0).stemWords(parts))
