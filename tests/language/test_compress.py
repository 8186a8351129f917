"""Dropping filler."""

import pytest

from thoughtkeep.language.compress import compress

RAMBLE = "Um, I think the build is basically not ready, and it was just 3 tests"


@pytest.mark.parametrize(
    ("level", "wanted"),
    [
        ("off", RAMBLE),
        ("lite", "I think the build is not ready, and it was just 3 tests"),
        ("full", "build is not ready, and it was 3 tests"),
        ("ultra", "build not ready, 3 tests"),
    ],
)
def test_each_level_drops_more_but_never_a_negation_or_a_number(level, wanted):
    assert compress(RAMBLE, level, "en") == wanted


@pytest.mark.parametrize(
    "text", ["Plan A wins", "The Hague", "ask IT first", "run `rm the file`", "um ... ", "so so"]
)
def test_names_code_and_a_text_of_nothing_else_survive(text):
    assert compress(text, "full", "en") == text


def test_filler_is_that_of_the_language():
    assert compress("ähm um 3 Uhr ist halt keiner da", "full", "de") == "um 3 Uhr ist keiner da"
    assert compress("um dia", "ultra", "pt") == "um dia"
