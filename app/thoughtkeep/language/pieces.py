"""Cut a long text into pieces, at the widest break that is near enough."""

from collections.abc import Iterator

_BREAKS = ("\n\n", "\n", ". ", " ")


def split_text(text: str, limit: int) -> Iterator[str]:
    """Pieces of at most `limit` characters. Only the white space between them is lost."""
    text = text.strip()
    start = 0
    while start < len(text):
        end = start + limit
        if end < len(text):
            cuts = (
                cut + len(gap) for gap in _BREAKS if (cut := text.rfind(gap, start + limit // 2, end)) >= 0
            )
            end = next(cuts, end)
        if piece := text[start:end].strip():
            yield piece
        start = end
