from types import SimpleNamespace

import numpy as np
import pytest

from thoughtkeep.memory.recall.threads import FADING_BACK, FADING_ON, FURTHEST, Threads


def threads_of(*turns):
    """Each turn is its thread, speaker and `seq`, newest first. Adjacent numbers are neighbours."""
    return Threads(
        [
            SimpleNamespace(
                id=seq, space_id=0, thread_key=thread, speaker_key=who, seq=seq, before=seq - 1, after=seq + 1
            )
            for thread, who, seq in turns
        ]
    )


def test_a_match_fades_along_its_thread_and_reaches_no_other():
    threads = threads_of((1, 7, 900), (1, 7, 14), (2, 7, 50), (1, 8, 11), (1, 7, 10), (1, 8, 9), (None, 7, 3))
    near = threads.near(np.array([0, 0, 0, 0, 1.0, 0, 0]))
    later = np.exp(-FADING_ON * np.array([4 + FURTHEST, 4, 1]))
    assert near == pytest.approx([*later[:2], 0, later[2], 1, np.exp(-FADING_BACK), 0], abs=0.002)


def test_a_speakers_own_matches_pass_over_the_others_turns():
    threads = threads_of((1, 7, 12), (1, 8, 11), (1, 7, 10))
    near = threads.near(np.array([[0, 0], [0, 1.0], [1.0, 0]]), same_speaker=True)
    assert near == pytest.approx(np.array([[np.exp(-2 * FADING_ON), 0], [0, 1], [1, 0]]), abs=0.002)


@pytest.mark.parametrize("size", [1, 2, 2_000])
def test_no_match_passes_between_lone_thoughts_however_many_they_are(size):
    threads = threads_of(*((None, 7 + place % 2, -100 * place) for place in range(size)))
    values = np.random.default_rng(0).uniform(0.01, 1, size)
    assert threads.near(values, same_speaker=True) == pytest.approx(values)
