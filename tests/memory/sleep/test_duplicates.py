from itertools import combinations
from random import Random

import pytest

from thoughtkeep.memory.sleep.duplicates import gist, jaccard, read_wording, similar_pairs

TAIL = " whenever the nightly deployment of our billing service runs against the shared staging database"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("The locker code is 4711", "The locker code is 4712"),
        ("Retry three times", "Retry five times"),
        ("Use version 1.2.3", "Use version 1.3.2"),
        ("The offset is 5", "The offset is -5"),
        ("Anna approves it", "Berta approves it"),
        ("Then Anna calls Berta", "Then Berta calls Anna"),
        ("Edit config.yaml", "Edit config.toml"),
        ("Pass --force", "Pass --quiet"),
        ("It needs x < y", "It needs x > y"),
        ("The cache is cleared", "The cache is not cleared"),
        ("The cache is cleared", "The cache isn't cleared"),
        ("We enable the cache", "We disable the cache"),
        ("Migrate before the restart", "Migrate after the restart"),
        ("Der Cache wird geleert", "Der Cache wird nicht geleert"),
        ("Use tabs instead of spaces", "Use spaces instead of tabs"),
        ("The worker calls the scheduler", "The scheduler calls the worker"),
        ("Der Planer ruft den Dienst", "Den Planer ruft der Dienst"),
        ("Raise the timeout", "Lower the timeout"),
        ("Pass -v", "Pass -V"),
        ("Name it userId", "Name it userID"),
        ("Set DEBUG and not debug", "Set debug and not DEBUG"),
        ("Quote with ' and not \"", "Quote with \" and not '"),
        ("Write strings as 'text'", 'Write strings as "text"'),
        ("Take plan A first", "Take plan first"),
        ("A few tests fail", "Few tests fail"),
        ("No, retries help", "No retries help"),
        ("Retry. Later, alert", "Retry later. Alert"),
        ("Run it in .", "Run it in .."),
    ],
)
def test_any_other_word_or_order_keeps_two_texts_apart(one, other):
    assert gist(one) != gist(other)
    assert gist(one + TAIL) != gist(other + TAIL)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Redis is flushed", "redis is flushed"),
        ("Run `make` and run it twice", "run make and run it twice"),
        ("The cache is cleared", "Note: the cache is cleared"),
        ("Port 8080 is really busy", "Port 8080 is busy"),
    ],
)
def test_rewordings_agree(one, other):
    assert gist(one + TAIL) == gist(other + TAIL + ".")


def test_the_index_finds_the_pairs_that_comparing_all_would():
    random = Random(1)
    words = ["".join(random.choices("abcefg", k=6)) for _ in range(200)]
    bases = [random.sample(words, 20) for _ in range(30)]
    wordings = [read_wording(" ".join(random.sample(base, random.randint(17, 20)))) for base in bases * 4]
    pairs = combinations(range(len(wordings)), 2)
    expected = {(one, other) for one, other in pairs if jaccard(wordings[one], wordings[other]) > 0.85}
    assert expected
    assert set(similar_pairs(wordings, 0.85)) == expected
