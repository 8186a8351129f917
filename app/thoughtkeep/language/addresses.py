"""Find the web addresses in a text, without the marks that a sentence puts around them."""

import re
from collections.abc import Iterator

_ADDRESS = re.compile(r"""(?<![A-Za-z0-9])https?://[\w\[][^\s<>"“”«»`。，、）]*""", re.IGNORECASE)
_OPENERS = {")": "(", "]": "[", "}": "{"}
_SENTENCE_MARKS = ".,:;!?'’*…"


def split_at_addresses(text: str) -> Iterator[tuple[str, bool]]:
    """The whole text in pieces, each with whether it is an address."""
    done = 0
    for found in _ADDRESS.finditer(text):
        address = _trimmed(found[0])
        yield text[done : found.start()], False
        yield address, True
        done = found.start() + len(address)
    yield text[done:], False


def _trimmed(address: str) -> str:
    """A closing bracket belongs to the address only if it was opened there, as on Wikipedia."""
    depth, end = dict.fromkeys(_OPENERS.values(), 0), len(address)
    for at, character in enumerate(address):
        if character in depth:
            depth[character] += 1
        elif opener := _OPENERS.get(character):
            depth[opener] -= 1
            if depth[opener] < 0:
                end = at
                break
    return address[:end].rstrip(_SENTENCE_MARKS)
