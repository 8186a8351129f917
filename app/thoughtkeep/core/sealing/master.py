"""The master key, which lives outside the database and wraps each tenant's data key."""

import hashlib
import os
import secrets
import tempfile
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from uuid import UUID

from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from thoughtkeep.core.errors import CannotStart
from thoughtkeep.core.sealing import envelope
from thoughtkeep.core.sealing.keys import TenantKeys
from thoughtkeep.core.settings import Settings

MIN_KEY_LENGTH = 32
CACHED_TENANTS = 4_096


@dataclass(frozen=True, slots=True)
class WrappedKey:
    master_key_id: str
    sealed: bytes


def config_home() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config").expanduser().absolute()


def key_folder() -> Path:
    return config_home() / "thoughtkeep" / "keys"


def own_key_file(settings: Settings) -> Path:
    """Named for the data folder's place, so that no two installations write one file, not even copies."""
    place = hashlib.sha256(os.fsencode(settings.data_dir.resolve())).hexdigest()[:16]
    return key_folder() / f"{place}.key"


def old_key_file(settings: Settings) -> Path:
    """Where release 0.1.0 put the key. It counts for as long as it is there."""
    return settings.data_dir / "master.key"


def key_file(settings: Settings) -> Path:
    old = old_key_file(settings)
    # A link whose disk is not mounted must not look like a folder that has no key.
    return settings.master_key_file or (old if os.path.lexists(old) else own_key_file(settings))


def key_place(settings: Settings) -> str:
    """Where the key is, for messages."""
    return "TENANT_MASTER_KEY" if settings.master_key else str(key_file(settings))


def new_master_key() -> str:
    return secrets.token_urlsafe(32)


def master_key_id(key: str) -> str:
    """A name for a key that reveals nothing of it."""
    return envelope.derive(key.encode(), "master key id")[:8].hex()


def read_master_keys(settings: Settings) -> list[str]:
    """The current key, then the retired ones. Empty if there is no key file."""
    if settings.master_key:
        return parse_keys(settings.master_key.get_secret_value(), "TENANT_MASTER_KEY")
    # The second look is for a key that another process moved just now.
    return read_key_file(key_file(settings)) or read_key_file(key_file(settings))


def read_key_file(path: Path) -> list[str]:
    try:
        return parse_keys(path.read_text("utf-8-sig"), str(path))
    except FileNotFoundError:
        return []
    except (OSError, UnicodeError) as error:
        raise CannotStart(f"The master key in {path} cannot be read: {type(error).__name__}.") from None


def parse_keys(written: str, place: str) -> list[str]:
    keys = written.replace(",", " ").split()
    if not keys or min(map(len, keys)) < MIN_KEY_LENGTH:
        raise CannotStart(
            f"The master key in {place} is too short: it takes {MIN_KEY_LENGTH} or more random characters "
            "with no spaces. Restore it from your copy, or for a new store make one with "
            "`openssl rand -hex 32`."
        )
    return keys


def write_master_keys(path: Path, keys: list[str]) -> None:
    """Write the key file with mode 0600, so that a crash leaves either the old file or the new one."""
    path = path.resolve()  # A link leads to where the operator keeps the key, which may be another disk.
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent, prefix=f".{path.name}.", delete=False) as file:
        file.write("".join(f"{key}\n" for key in keys))
        file.flush()
        os.fsync(file.fileno())
    Path(file.name).replace(path)
    flush_to_disk(path.parent)


def flush_to_disk(*paths: Path) -> None:
    """Make files, or the entries of folders, outlast a power cut."""
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


class Keyring:
    """Wraps and unwraps data keys. It rereads the master keys, so that a rotation needs no restart."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.tenant_keys = lru_cache(CACHED_TENANTS)(self._tenant_keys)

    def wrap(self, user_id: UUID, data_key: bytes) -> WrappedKey:
        master_id, cipher = next(iter(self._ciphers().items()))
        return WrappedKey(master_id, envelope.seal(cipher, data_key, user_id.bytes))

    def unwrap(self, user_id: UUID, wrapped: WrappedKey) -> bytes:
        cipher = self._ciphers().get(wrapped.master_key_id)
        if cipher is None:
            raise CannotStart(f"Master key {wrapped.master_key_id} is not configured. Restart with it.")
        return envelope.unseal(cipher, wrapped.sealed, user_id.bytes)

    def _tenant_keys(self, user_id: UUID, wrapped: WrappedKey) -> TenantKeys:
        return TenantKeys(user_id, self.unwrap(user_id, wrapped))

    def _ciphers(self) -> dict[str, AESGCM]:
        keys = read_master_keys(self._settings)
        if not keys:
            raise CannotStart("The master key file is gone. Put it back from your copy.")
        return {master_key_id(key): AESGCM(envelope.derive(key.encode(), "wrap")) for key in keys}
