"""AES-256-GCM in Thoughtkeep's envelope: a version byte, a nonce, then the ciphertext and its tag."""

import os

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

VERSION = b"\x01"
NONCE_BYTES = 12


class BrokenSeal(Exception):
    """A value was sealed with another key, for another place, or has been altered."""


def derive(secret: bytes, purpose: str) -> bytes:
    return HKDF(SHA256(), 32, salt=None, info=f"thoughtkeep/{purpose}".encode()).derive(secret)


def seal(cipher: AESGCM, plain: bytes, place: bytes) -> bytes:
    nonce = os.urandom(NONCE_BYTES)
    return VERSION + nonce + cipher.encrypt(nonce, plain, VERSION + place)


def unseal(cipher: AESGCM, sealed: bytes, place: bytes) -> bytes:
    if sealed[:1] != VERSION:
        raise BrokenSeal("unknown format version")
    try:
        return cipher.decrypt(sealed[1 : 1 + NONCE_BYTES], sealed[1 + NONCE_BYTES :], VERSION + place)
    except (InvalidTag, ValueError):
        raise BrokenSeal("wrong key, wrong place, or altered") from None
