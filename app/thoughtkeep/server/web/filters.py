"""Template filters that write times, numbers and terms as the reader would."""

import math
from datetime import UTC, date, datetime, timedelta
from itertools import islice
from zlib import crc32

from babel.dates import format_date, format_time, format_timedelta
from babel.numbers import format_decimal
from babel.units import format_unit
from jinja2 import pass_context
from jinja2.runtime import Context
from markupsafe import Markup

from thoughtkeep.features.notes.markdown import plain_text
from thoughtkeep.language.addresses import split_at_addresses
from thoughtkeep.memory.index import sections
from thoughtkeep.server.web.highlight import highlight
from thoughtkeep.server.web.languages import translations
from thoughtkeep.server.web.wording import field_name, say

TONES = 9
# Built-in names get colours that are easy to tell apart; any other is hashed to one.
NAMED_TONES = {
    "observation": 0, "task": 1, "reference": 2, "feeling": 3, "idea": 4, "goal": 5, "question": 6,
    "decision": 7, "insight": 8, "memory": 3, "heuristic": 4, "procedure": 5, "reflection": 6,
    "place": 0, "organization": 1, "person": 2, "event": 3, "project": 4, "artifact": 5, "technology": 6,
    "concept": 8,
}  # fmt: skip
DAY = timedelta(days=1)
RELATIVE_SPAN = timedelta(days=6)
JUST_NOW = timedelta(minutes=1)
PREVIEW_SOURCE = 2_000
ADDRESSES_LISTED = 3


@pass_context
def day(context: Context, moment: date, pattern: str = "medium") -> str:
    """The local date; `pattern` is a CLDR name or pattern."""
    if isinstance(moment, datetime):
        moment = moment.astimezone(context["timezone"])
    return format_date(moment, pattern, locale=context["locale"])


@pass_context
def clock(context: Context, moment: datetime) -> str:
    """The local time of day."""
    return format_time(moment, "short", tzinfo=context["timezone"], locale=context["locale"])


@pass_context
def when(context: Context, moment: datetime) -> str:
    """A distance ("3 hours ago", "in 2 days") for a moment nearby, else its date."""
    now = datetime.now(context["timezone"])
    distance = moment - now.astimezone(UTC)
    if abs(distance) >= DAY:  # On Saturday morning, Thursday evening was two days ago.
        distance = moment.astimezone(context["timezone"]).date() - now.date()
    if abs(distance) < JUST_NOW:
        return translations(context["language"]).gettext("just now")
    if abs(distance) < RELATIVE_SPAN:
        return format_timedelta(distance, threshold=1, add_direction=True, locale=context["locale"])
    return day(context, moment)


@pass_context
def number(context: Context, value: float, pattern: str | None = None) -> str:
    """A number with the language's separators."""
    return format_decimal(value, pattern, locale=context["locale"])


@pass_context
def term(context: Context, name: str) -> str:
    """A word of the data model, such as a category or a status. A user's own words stay as they are."""
    return str(translations(context["language"]).pgettext("term", name.replace("_", " ")))


def preview(markdown: str) -> str:
    """The opening words of a note, without its marks. A long one is not parsed to its end."""
    return plain_text(markdown[:PREVIEW_SOURCE])


@pass_context
def excerpt(context: Context, passage: str, query: str) -> Markup:
    """The part of a passage that a search matched."""
    return highlight(passage, query, context["tenant"].language)


def linked(text: str) -> Markup:
    """Plain text in which each web address can be tapped."""
    link = Markup('<a href="{0}" rel="noreferrer">{0}</a>')
    pieces = split_at_addresses(text)
    return Markup().join(link.format(piece) if is_address else piece for piece, is_address in pieces)


def addresses(text: str) -> list[str]:
    """The first few web addresses of a text, each once."""
    found = (piece for piece, is_address in split_at_addresses(text) if is_address)
    return list(dict.fromkeys(islice(found, ADDRESSES_LISTED)))


@pass_context
def said(context: Context, message: str) -> str:
    """A message of the server, for this reader."""
    return say(message, context["language"])


@pass_context
def field(context: Context, name: str) -> str:
    """What the reader calls a field of the API."""
    return field_name(name, context["language"])


def playtime(seconds: float) -> str:
    return sections.clock(seconds)


@pass_context
def file_size(context: Context, size: int) -> str:
    unit, each = ("kilobyte", 1e3) if size < 1e6 else ("megabyte", 1e6)
    return format_unit(math.ceil(size / each), f"digital-{unit}", "short", locale=context["language"])


def tone(name: str) -> str:
    """The CSS class that gives a name its colour, the same on every page."""
    return f"tone-{NAMED_TONES.get(name, crc32(name.encode()) % TONES)}"


FILTERS = {
    function.__name__: function
    for function in (
        day,
        clock,
        when,
        number,
        term,
        preview,
        excerpt,
        linked,
        addresses,
        said,
        field,
        tone,
        playtime,
        file_size,
    )
}
