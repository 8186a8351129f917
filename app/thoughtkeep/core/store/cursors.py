"""Page cursors. They are sealed, so that a caller can neither read nor forge a position."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from typing import Any

from thoughtkeep.core.errors import Invalid
from thoughtkeep.core.sealing.envelope import BrokenSeal
from thoughtkeep.core.sealing.keys import TenantKeys


def write_cursor(keys: TenantKeys, listing: str, position: Any) -> str:
    return urlsafe_b64encode(keys.seal_json(position, "cursor", listing)).decode().rstrip("=")


def read_cursor(keys: TenantKeys, listing: str, cursor: str) -> Any:
    """The position that was written, as JSON gives it back."""
    try:
        return keys.unseal_json(urlsafe_b64decode(cursor + "=="), "cursor", listing)
    except (ValueError, BrokenSeal):
        raise Invalid("cursor: pass a `next_cursor` of this list unchanged.", code="invalid_cursor") from None
