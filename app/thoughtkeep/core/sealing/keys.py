"""One tenant's three subkeys: to seal text, to blind search terms, and to rotate vectors."""

import hmac
from typing import Any
from uuid import UUID

from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from pydantic_core import from_json, to_json

from thoughtkeep.core.sealing import envelope
from thoughtkeep.core.sealing.rotation import Rotation, Vectors

RowId = UUID | str | int
"""What names a row within its tenant. For a key of several columns, join them with slashes."""


class TenantKeys:
    def __init__(self, user_id: UUID, data_key: bytes) -> None:
        self._tenant = user_id.bytes
        self._cipher = AESGCM(envelope.derive(data_key, "seal"))
        self._index_key = envelope.derive(data_key, "index")
        self._rotate_key = envelope.derive(data_key, "rotate")
        self._rotations: dict[int, Rotation] = {}

    def seal_bytes(self, plain: bytes, column: str, row: RowId) -> bytes:
        """Encrypt a value so that it opens only for this tenant, in this column of this row."""
        return envelope.seal(self._cipher, plain, self._place(column, row))

    def unseal_bytes(self, sealed: bytes, column: str, row: RowId) -> bytes:
        return envelope.unseal(self._cipher, sealed, self._place(column, row))

    def seal(self, text: str, column: str, row: RowId) -> bytes:
        return self.seal_bytes(_encode(text), column, row)

    def unseal(self, sealed: bytes, column: str, row: RowId) -> str:
        return self.unseal_bytes(sealed, column, row).decode()

    def seal_json(self, value: Any, column: str, row: RowId) -> bytes:
        return self.seal_bytes(to_json(value), column, row)

    def unseal_json(self, sealed: bytes, column: str, row: RowId) -> Any:
        return from_json(self.unseal_bytes(sealed, column, row))

    def digest(self, kind: str, text: str) -> bytes:
        """A 128-bit keyed hash, for values that must never collide. Equal texts of one kind match."""
        return hmac.digest(self._index_key, _encode(f"{kind}\0{text}"), "sha256")[:16]

    def blind(self, kind: str, text: str) -> int:
        """The same hash cut to a `bigint`, for search terms and filters."""
        return int.from_bytes(self.digest(kind, text)[:8], "big", signed=True)

    def rotate(self, vectors: Vectors) -> Vectors:
        """Turn one vector, or a row of them each, into this tenant's secret frame."""
        size = vectors.shape[-1]
        if size not in self._rotations:
            self._rotations[size] = Rotation(self._rotate_key, size)
        return self._rotations[size](vectors)

    def _place(self, column: str, row: RowId) -> bytes:
        return self._tenant + f"{column}\0{row}".encode()


def _encode(text: str) -> bytes:
    # Half an emoji has no UTF-8 form.
    return text.encode(errors="replace")
