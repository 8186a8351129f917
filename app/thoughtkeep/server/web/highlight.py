"""Mark the words of a text that a query's words match, by the same stems that the index uses."""

from markupsafe import Markup, escape

from thoughtkeep.language.words import content_words

EXCERPT_LENGTH = 360
LEAD_IN = 80


def highlight(text: str, query: str, language: str) -> Markup:
    """An excerpt around the first match, as safe HTML. The last word may still be half typed."""
    asked = [word.term for word in content_words(query, language)]
    begun = asked[-1] if asked and len(asked[-1]) > 2 else None
    matches = [
        word
        for word in content_words(text, language)
        if word.term in asked or (begun and word.term.startswith(begun))
    ]
    start = 0
    if matches and matches[0].end > EXCERPT_LENGTH:
        start = text.find(" ", max(0, matches[0].start - LEAD_IN), matches[0].start) + 1 or matches[0].start
    end = start + EXCERPT_LENGTH
    parts, done = [escape("…" if start else "")], start
    for word in matches:
        if word.end <= end:
            parts += [
                escape(text[done : word.start]),
                Markup("<mark>{}</mark>").format(text[word.start : word.end]),
            ]
            done = word.end
    return Markup().join([*parts, text[done:end], "…" if end < len(text) else ""])
