from types import SimpleNamespace

import numpy as np
import pytest

from thoughtkeep.core.inference.encoder import unit
from thoughtkeep.memory.index.sketches import Sketch, word_signs
from thoughtkeep.memory.recall.matching import word_matches
from thoughtkeep.memory.recall.threads import Threads


@pytest.mark.parametrize("size", [384, 100])
def test_counting_bits_agrees_with_multiplying_signs(size):
    random = np.random.default_rng(0)
    passages = [random.normal(size=(words, size)).astype(np.float32) for words in (3, 0, 7, 0)]
    asked = unit(np.vstack([passages[2][:2], random.normal(size=(2, size)).astype(np.float32)]))
    sketches = [Sketch(1, 0, 0, 0, False, 0, b"", word_signs(each).tobytes()) for each in passages]
    pool = [SimpleNamespace(sketch=Sketch.unpack(each.pack())) for each in sketches]
    exact = [(unit(np.sign(each)) @ asked.T).max(axis=0) if len(each) else np.zeros(4) for each in passages]
    assert word_matches(pool, asked) == pytest.approx(np.array(exact), abs=0.08)


def test_threads_of_one_name_in_two_spaces_are_apart():
    pool = [
        SimpleNamespace(id=place, space_id=space, thread_key=7, before=None, after=None)
        for place, space in enumerate(["home", "work", "home"])
    ]
    assert Threads(pool).best(np.array([1.0, 2.0, 3.0])).tolist() == [3, 2, 3]
