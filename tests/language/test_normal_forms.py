import random
import sys
import unicodedata
from pathlib import Path

import pytest

import thoughtkeep
from thoughtkeep.language.normal_forms import normalize

FORMS = ("NFC", "NFD", "NFKC", "NFKD")
CHANGING = [
    character
    for character in map(chr, range(sys.maxunicode + 1))
    if unicodedata.combining(character) or unicodedata.decomposition(character)
]


@pytest.mark.parametrize("form", FORMS)
def test_the_result_is_that_of_the_standard_library(form):
    chance = random.Random(0)
    marks = [character for character in CHANGING if unicodedata.combining(character)]
    jamo = list("\u1100\u1161\u11a8\uac00\u3131\u314f\u3133\uffa1\uffc2\uff76\uff9e\u0f73\u09c7\u09be")
    texts = [unicodedata.normalize("NFD", "".join(CHANGING)), "a" + "\u0301\u0316" * 500]
    for alphabet in (CHANGING, marks, jamo, [*marks[:20], *jamo, *"ae ="]):
        texts += ["".join(chance.choices(alphabet, k=chance.randint(1, 600))) for _ in range(50)]
    for text in texts:
        assert normalize(form, text) == unicodedata.normalize(form, text)


def test_nothing_else_calls_the_standard_library():
    files = Path(thoughtkeep.__file__).parent.rglob("*.py")
    assert [file.name for file in files if "unicodedata.normalize" in file.read_text()] == ["normal_forms.py"]
