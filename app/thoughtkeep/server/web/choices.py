"""What the forms offer for a time zone and a language."""

from functools import cache
from zoneinfo import available_timezones

from thoughtkeep.language import words
from thoughtkeep.server.web.languages import LANGUAGES, language_name

# Their words need neither stems nor stop words, so they are read just as well.
UNSPACED_LANGUAGES = ("ja", "ko", "zh")


@cache
def locale_choices() -> dict[str, object]:
    """The context for the `locale_fields` macro."""
    codes = {*words.LANGUAGES, *LANGUAGES, *UNSPACED_LANGUAGES}
    return {
        "zones": sorted(available_timezones()),
        "languages": sorted(((code, language_name(code)) for code in codes), key=lambda pair: pair[1]),
    }
