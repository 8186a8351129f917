"""Say a message of the server on a page: in the reader's language, and with no words of the API."""

import re
from functools import cache
from http import HTTPStatus

from babel.numbers import format_decimal

from thoughtkeep.core.errors import Problem
from thoughtkeep.server.web.languages import LANGUAGES, server_messages, translations
from thoughtkeep.server.web.sentences import is_for_programs, sentences

# A message can quote what a user sent, and matching takes more than linear time.
LONGEST_MESSAGE = 2_000
LONGEST_MATCHED = 300

UNUSABLE = "This value cannot be used."
FAILED = "That did not work. Reload the page, and try again."
# For a problem of which no sentence is left.
BY_STATUS: dict[int, str] = {
    HTTPStatus.UNAUTHORIZED: "You are signed out. Sign in again.",
    HTTPStatus.NOT_FOUND: "That is no longer there. Reload the page.",
    HTTPStatus.CONFLICT: "That was changed elsewhere meanwhile. Reload the page.",
}

_PLACE = re.compile(r"\{(\d)\}")


def say(message: str, language: str, otherwise: str = FAILED) -> str:
    """A sentence that no catalogue knows stays in English, since a cause must not go missing."""
    said = (_about(field, each, language) for field, each in sentences(message[:LONGEST_MESSAGE]))
    return " ".join(dict.fromkeys(filter(None, said))) or (message and say(otherwise, language))


def say_problem(problem: Problem, language: str) -> str:
    return say(problem.detail, language, BY_STATUS.get(problem.status, FAILED))


def field_name(name: str, language: str) -> str:
    label = str(translations(language).pgettext("field", name.replace("_", " ")))
    return label[:1].upper() + label[1:]


def _about(field: str | None, sentence: str, language: str) -> str | None:
    said = _translated(sentence, language)
    if field is None:
        return said
    name = [part for part in field.split(".") if not part.isdigit()][-1]
    return f"{field_name(name, language)}: {said or _translated(UNUSABLE, language)}"


def _translated(text: str, language: str) -> str | None:
    """None if it is only for programs."""
    for template, pattern in _patterns() if len(text) <= LONGEST_MATCHED else ():
        if found := pattern.fullmatch(text):
            wording = server_messages(language).get(template)
            if wording is None and is_for_programs(template):
                return None
            values = [_value(each, language) for each in found.groups()]
            return (wording or template).format(*values)
    return None if is_for_programs(text) else text


def _value(text: str, language: str) -> str:
    if re.fullmatch(r"\d{1,3}(,\d{3})+", text):
        return format_decimal(int(text.replace(",", "")), locale=language)
    return server_messages(language).get(text, text)


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    """The most exact first."""
    templates = sorted({each for language in LANGUAGES for each in server_messages(language)})
    return [
        (each, re.compile("(.+?)".join(map(re.escape, _PLACE.split(each)[::2])), re.DOTALL))
        for each in sorted(templates, key=lambda each: -len(_PLACE.sub("", each)))
    ]
