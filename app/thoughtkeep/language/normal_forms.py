"""Unicode normalisation, with the results of `unicodedata.normalize` and without its two costs.

That function sorts a run of combining marks in quadratic time, and holds the GIL for the whole of a text.
"""

import re
import unicodedata
from itertools import groupby
from typing import Literal

Form = Literal["NFC", "NFD", "NFKC", "NFKD"]

_SHORT = 64
# These never join the character before them. Marks are not `\w`; the letters left out are parts of syllables.
_STARTER = r"[\x00-\u02ff]|[^\W\u1160-\u11ff\u3131-\u318e\uff9e-\uffdc\U00016d67\U00016d68]"
_PIECE = re.compile(rf"(?s).{{1,{_SHORT}}}(?={_STARTER}|\Z)|.+?(?={_STARTER}|\Z)")


def normalize(form: Form, text: str) -> str:
    if text.isascii():
        return text
    if len(text) <= _SHORT:
        return unicodedata.normalize(form, text)
    pieces = (match[0] for match in _PIECE.finditer(text))
    return "".join(
        unicodedata.normalize(form, piece if len(piece) <= _SHORT else _in_order(form, piece))
        for piece in pieces
    )


def _in_order(form: Form, piece: str) -> str:
    """Decomposed, and with its marks sorted, so that nothing is left to sort."""
    apart: Form = "NFKD" if "K" in form else "NFD"
    characters = "".join(unicodedata.normalize(apart, character) for character in piece)
    runs = groupby(characters, lambda character: unicodedata.combining(character) > 0)
    return "".join("".join(sorted(run, key=unicodedata.combining)) for _, run in runs)
