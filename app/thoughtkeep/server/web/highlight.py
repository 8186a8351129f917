"""Mark the words of a text that a query's words match, by the same stems that the index uses."""

from markupsafe import Markup, escape

from thoughtkeep.language.words import Word, content_words, fold

EXCERPT_LENGTH = 360
LEAD_IN = 80
SHORTEST_BEGINNING = 3


def highlight(passage: str, query: str, language: str) -> Markup:
    """Where most of the query's words are, as safe HTML. A passage that matched by meaning alone is whole."""
    matches = _matches(passage, query, language)
    if not matches:
        return escape(passage)

    def terms_within(start: int) -> int:
        return len(
            {word.term for word in matches if start <= word.start and word.end <= start + EXCERPT_LENGTH}
        )

    lead_ins = (
        passage.find(" ", max(0, word.start - LEAD_IN), word.start) + 1 or word.start for word in matches
    )
    start = max((0, *lead_ins), key=terms_within)
    end = start + EXCERPT_LENGTH
    parts, done = [escape("…" if start else "")], start
    for word in matches:
        if start <= word.start < end:
            marked = Markup("<mark>{}</mark>").format(passage[word.start : word.end])
            parts += [escape(passage[done : word.start]), marked]
            done = word.end
    return Markup().join([*parts, passage[done:end], "…" if max(done, end) < len(passage) else ""])


def has_every_word(passage: str, query: str, language: str) -> bool:
    asked = {word.term for word in content_words(query, language)}
    return bool(asked) and asked == {word.term for word in _matches(passage, query, language)}


def _matches(text: str, query: str, language: str) -> list[Word]:
    """The text's matching words, each with the query's term. The last word may still be half typed."""
    asked = content_words(query, language)
    if not asked:
        return []
    terms, begun = {word.term for word in asked}, fold(query[asked[-1].start : asked[-1].end])
    found = []
    for word in content_words(text, language):
        if word.term in terms:
            found.append(word)
        elif len(begun) >= SHORTEST_BEGINNING and fold(text[word.start : word.end]).startswith(begun):
            found.append(word._replace(term=asked[-1].term))
    return found
