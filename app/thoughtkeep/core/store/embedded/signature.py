"""Checking the signature on a Debian release file, on a machine that may have no gpg (RFC 9580)."""

import base64
import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

# Debian Stable Release Key (13/trixie), fingerprint 4158 7F7D B8C7 74BC CF13 1416 762F 67A0 B2C3 9DE4.
RELEASE_KEY = bytes.fromhex("465875397F3828F25179D00FFCCED6C4F144B615B2A40A7C9EF79D161A9A5F4A")

_MESSAGE = re.compile(
    rb"-----BEGIN PGP SIGNED MESSAGE-----\n(?:.+\n)*\n(?P<text>(?:(?!-).*\n)*)"
    rb"-----BEGIN PGP SIGNATURE-----\n(?:.+\n)*\n(?P<armour>(?:[\w+/][\w+/=]*\n)+)"
)
_VERSION_4_TEXT_EDDSA = b"\x04\x01\x16"
_DIGESTS = {8: "sha256", 10: "sha512"}


def signed_text(message: bytes) -> str | None:
    """The text that the release key has signed, and nothing else of the file. None if it has not."""
    if found := _MESSAGE.match(message):
        lines = [line.rstrip(b" \t") for line in found["text"][:-1].split(b"\n")]
        with suppress(LookupError, ValueError):
            for packet in _packets(base64.b64decode(found["armour"])):
                if packet.startswith(_VERSION_4_TEXT_EDDSA) and _signs(packet, b"\r\n".join(lines)):
                    return b"\n".join(lines).decode()
    return None


def _packets(data: bytes) -> Iterator[bytes]:
    while data:
        if not data[0] & 0x40:  # The older header, whose last bits say how long its length is.
            start = 1 + (1 << (data[0] & 3))
            length = int.from_bytes(data[1:start])
        elif data[1] < 192:
            start, length = 2, data[1]
        else:
            start, length = 3, ((data[1] - 192) << 8) + data[2] + 192
        yield data[start : start + length]
        data = data[start + length :]


def _signs(packet: bytes, text: bytes) -> bool:
    hashed = 6 + int.from_bytes(packet[4:6])
    digest = hashlib.new(_DIGESTS[packet[3]], text + packet[:hashed] + b"\x04\xff" + hashed.to_bytes(4))
    # After the unhashed part and two bytes of the digest come two numbers, each led by its count of bits.
    rest, signature = packet[hashed + 2 + int.from_bytes(packet[hashed : hashed + 2]) + 2 :], b""
    for _ in range(2):
        end = 2 + (int.from_bytes(rest[:2]) + 7) // 8
        signature, rest = signature + rest[2:end].rjust(32, b"\0"), rest[end:]
    try:
        Ed25519PublicKey.from_public_bytes(RELEASE_KEY).verify(signature, digest.digest())
    except InvalidSignature:
        return False
    return True
