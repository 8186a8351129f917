"""Cuts a long text into passages of a bounded number of tokens, at the most natural places."""

from collections.abc import Sequence

Range = tuple[int, int]

_SENTENCE_ENDS = ".!?…"
_FULL_WIDTH_ENDS = "。！？"


def passage_ranges(text: str, offsets: Sequence[Range], size: int, overlap: int) -> list[Range]:
    """The start and end in `text` of each window of its tokens. A short text is one passage, whole."""
    windows = token_windows(text, offsets, size, overlap)
    if len(windows) == 1:
        return [(0, len(text))]
    return [(offsets[first][0], offsets[end - 1][1]) for first, end in windows]


def token_windows(text: str, offsets: Sequence[Range], size: int, overlap: int = 0) -> list[Range]:
    """Ranges of token indexes that cover `offsets`, each of at most `size` tokens.

    A window ends at the strongest break in its second half, and the next one begins at the
    strongest break among its last `overlap` tokens.
    """

    def strength(index: int) -> int:
        return _break_strength(text, offsets[index - 1][1], offsets[index][0])

    windows, start = [], 0
    while len(offsets) - start > size:
        end = max(range(start + size, start + size // 2, -1), key=strength)
        windows.append((start, end))
        start = max(range(max(end - overlap, start + size // 4 + 1), end), key=strength, default=end)
    return [*windows, (start, len(offsets))]


def _break_strength(text: str, previous_end: int, start: int) -> int:
    # Some tokenizers count the space before a word as part of it.
    gap = text[previous_end:start] + text[start : start + 1]
    last = text[previous_end - 1 : previous_end]
    spaced = gap[:1].isspace()
    if "\n" in gap or last == "\n":
        return 4 if gap.count("\n") > 1 else 3
    if last in _FULL_WIDTH_ENDS or (spaced and last in _SENTENCE_ENDS):
        return 2
    return int(spaced)
