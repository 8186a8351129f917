"""The interface's languages: gettext catalogues, read from their source so that there is no build step.

`locales/LANGUAGE/` holds one catalogue for each area of the app, and they are merged. To list what a
language still lacks, ready to paste: `python -m thoughtkeep.server.web.languages de`.
"""

import re
import sys
from functools import cache
from io import BytesIO
from pathlib import Path

from babel import Locale, localedata
from babel.messages import Catalog
from babel.messages.extract import extract_from_file
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po
from babel.support import Translations

from thoughtkeep.server.web.sentences import in_source

WEB = Path(__file__).parent
SOURCE_LANGUAGE = "en"
LANGUAGES = (
    SOURCE_LANGUAGE,
    *sorted({folder.name for folder in (WEB / "locales").iterdir()} - {SOURCE_LANGUAGE}),
)


def interface_language(*wanted: str) -> str:
    """The first of the wanted languages that has a translation, else English."""
    return next((tag for full in wanted if (tag := full.split("-")[0]) in LANGUAGES), SOURCE_LANGUAGE)


def regional(language: str, *accepted: str) -> str:
    """The locale for dates and numbers: the language as the browser's region writes it, such as en_GB."""
    names = (tag.replace("-", "_") for tag in accepted if re.fullmatch(f"{language}-[A-Z]{{2}}", tag))
    return next(filter(localedata.exists, names), language)


def language_name(language: str) -> str:
    """What the language's own speakers call it."""
    return (Locale.parse(language).get_display_name() or language).capitalize()


@cache
def _catalogue(language: str) -> Catalog:
    merged = Catalog(locale=language, fuzzy=False)
    for path in sorted((WEB / "locales" / language).glob("*.po")):
        with path.open("rb") as file:
            for message in read_po(file, abort_invalid=True):
                if message.id:
                    merged[message.id] = message
    return merged


@cache
def translations(language: str) -> Translations:
    """The language's messages, for templates."""
    compiled = BytesIO()
    write_mo(compiled, _catalogue(language))
    compiled.seek(0)
    return Translations(compiled)


def _extract(method: str, pattern: str) -> Catalog:
    found = Catalog()
    for path in sorted(WEB.glob(pattern)):
        options = {"silent": "false", "trimmed": "true", "parse_template_string": True}
        for line, text, _comments, context in extract_from_file(method, path, options=options):
            found.add(text, locations=[(str(path.relative_to(WEB)), line)], context=context)
    return found


def _in_scripts() -> Catalog:
    return _extract("javascript", "static/**/*.js")


@cache
def script_messages(language: str) -> dict[str, object]:
    """The terms and the messages that scripts use, and no others: a phone has to download them."""
    catalogue = _catalogue(language)
    found = (catalogue.get(message.id) for message in _in_scripts() if message.id)
    terms = {f"term\x04{message.id}": message.string for message in catalogue if message.context == "term"}
    return terms | {
        message.id if isinstance(message.id, str) else message.id[0]: message.string
        for message in found
        if message and message.string
    }


@cache
def server_messages(language: str) -> dict[str, str]:
    """The wording of each sentence that the server may say."""
    return {str(each.id): str(each.string) for each in _catalogue(language) if each.context == "server"}


def _from_server() -> Catalog:
    found = Catalog()
    for sentence, path, line in in_source():
        found.add(sentence, locations=[(path, line)], context="server")
    return found


def untranslated(language: str) -> Catalog:
    """The messages of templates, scripts and the server that the language's catalogues lack."""
    missing = Catalog(locale=language)
    for message in (
        *_extract("jinja2.ext:babel_extract", "templates/**/*.html"),
        *_in_scripts(),
        *_from_server(),
    ):
        known = _catalogue(language).get(message.id, message.context)
        if message.id and not (known and known.string):
            missing[message.id] = message
    return missing


if __name__ == "__main__":
    write_po(sys.stdout.buffer, untranslated(sys.argv[1]), width=0, omit_header=True)
