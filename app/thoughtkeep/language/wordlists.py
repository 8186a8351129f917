"""Lists of words, written as running text so that they stay short to read."""


def word_set(words: str) -> frozenset[str]:
    """Return the words that spaces or line breaks divide."""
    return frozenset(words.split())
