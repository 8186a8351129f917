"""One text told in terms of another, so that a small edit of a long note takes little room."""

from collections.abc import Sequence

Delta = list[str | tuple[int, int]]
"""Text to take as it is, and ranges to copy from the source. Stored versions depend on this shape."""

_BLOCK = 32


def delta_of(target: str, source: str) -> Delta:
    """As rsync does it, in linear time: look each place of `target` up among the blocks of `source`."""
    blocks = {source[at : at + _BLOCK]: at for at in reversed(range(0, len(source) - _BLOCK + 1, _BLOCK))}
    delta: Delta = []
    at = told = 0
    while at <= len(target) - _BLOCK:
        start = blocks.get(target[at : at + _BLOCK])
        if start is None:
            at += 1
            continue
        length = _shared_length(target, at, source, start)
        delta += [target[told:at], (start, start + length)]
        at = told = at + length
    return [piece for piece in (*delta, target[told:]) if piece]


def apply_delta(delta: Sequence[str | Sequence[int]], source: str) -> str:
    return "".join(piece if isinstance(piece, str) else source[piece[0] : piece[1]] for piece in delta)


def _shared_length(target: str, at: int, source: str, start: int) -> int:
    length, step = 0, _BLOCK
    while step:
        piece = target[at + length : at + length + step]
        if piece and source.startswith(piece, start + length):
            length, step = length + len(piece), step * 2
        else:
            step //= 2
    return length
