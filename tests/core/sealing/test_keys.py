import hashlib
import hmac
from uuid import UUID, uuid4

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from thoughtkeep.core.sealing.envelope import BrokenSeal
from thoughtkeep.core.sealing.keys import TenantKeys

USER, ROW, DATA_KEY = UUID(int=1), UUID(int=2), bytes(range(32))
KEYS = TenantKeys(USER, DATA_KEY)


@given(st.text())
def test_sealed_text_opens_as_it_was(text):
    assert KEYS.unseal(KEYS.seal(text, "thought.text", ROW), "thought.text", ROW) == text


def test_equal_texts_are_sealed_differently():
    assert KEYS.seal("same", "thought.text", ROW) != KEYS.seal("same", "thought.text", ROW)


@pytest.mark.parametrize(
    ("keys", "column", "row"),
    [
        (TenantKeys(uuid4(), DATA_KEY), "thought.text", ROW),
        (TenantKeys(USER, bytes(32)), "thought.text", ROW),
        (KEYS, "thought.raw_text", ROW),
        (KEYS, "thought.text", UUID(int=3)),
    ],
    ids=["tenant", "key", "column", "row"],
)
def test_a_value_opens_only_where_it_was_sealed(keys, column, row):
    with pytest.raises(BrokenSeal):
        keys.unseal(KEYS.seal("private", "thought.text", ROW), column, row)


def test_any_altered_or_missing_byte_is_noticed():
    sealed = KEYS.seal("private", "thought.text", ROW)
    for at in range(len(sealed)):
        for damaged in (sealed[:at] + bytes([sealed[at] ^ 1]) + sealed[at + 1 :], sealed[:at]):
            with pytest.raises(BrokenSeal):
                KEYS.unseal(damaged, "thought.text", ROW)


def test_a_stored_value_still_opens():
    assert (
        KEYS.unseal(
            bytes.fromhex("01ec4a3f4239cf103fb2d088e582adae2ac6a75d6b465608efcac4ef16d9495341d28536961c"),
            "thought.text",
            ROW,
        )
        == "Café ☕"
    )


def test_blind_terms_are_hmac_under_the_documented_subkey():
    extracted = hmac.digest(bytes(32), DATA_KEY, hashlib.sha256)
    subkey = hmac.digest(extracted, b"thoughtkeep/index\x01", hashlib.sha256)
    expected = hmac.digest(subkey, b"term\0zebra", hashlib.sha256)
    assert KEYS.digest("term", "zebra") == expected[:16]
    assert KEYS.blind("term", "zebra") == int.from_bytes(expected[:8], "big", signed=True)


def test_rotation_is_the_one_that_stored_vectors_were_made_with():
    rotated = KEYS.rotate(np.linspace(-1, 1, 384, dtype=np.float32))
    assert rotated[[0, 1, 127, 128, 383]] == pytest.approx(
        [-0.29758, 0.28782, -0.25277, -0.12372, -0.02126], abs=1e-4
    )


@pytest.mark.parametrize("size", [3, 100, 384, 385, 1536])
def test_rotation_keeps_every_cosine(size):
    vectors = np.random.default_rng(size).normal(size=(6, size)).astype(np.float32)
    before = vectors.copy()
    rotated = KEYS.rotate(vectors)
    assert rotated @ rotated.T == pytest.approx(before @ before.T, abs=1e-2)
    assert np.array_equal(vectors, before)


def test_a_rotated_vector_says_nothing_to_another_frame():
    axes = np.eye(384, dtype=np.float32)
    ours, theirs = KEYS.rotate(axes), TenantKeys(USER, bytes(32)).rotate(axes)
    assert np.abs(ours).max() < 0.3
    assert np.abs(ours @ theirs.T).max() < 0.3
