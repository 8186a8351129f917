"""Lists of words, written as running text so that they stay short to read."""


def word_set(words: str) -> frozenset[str]:
    """Return the words that spaces or line breaks divide."""
    return frozenset(words.split())


def numbered(groups: str, first: int = 0) -> dict[str, int]:
    """Number words in their order. Spellings of one word are joined by slashes."""
    return {word: n for n, group in enumerate(groups.split(), first) for word in group.split("/")}
