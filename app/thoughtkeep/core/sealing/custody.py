"""How an installation comes by its key file: it makes one, finds one, or moves it out of the data folder.

No step destroys a key, and each can be repeated after a kill. Callers hold `store.schema.KEY_LOCK`.
"""

import logging
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from thoughtkeep.core.errors import CannotStart, Conflict
from thoughtkeep.core.sealing.master import (
    flush_to_disk,
    key_file,
    key_folder,
    master_key_id,
    new_master_key,
    old_key_file,
    own_key_file,
    read_key_file,
    read_master_keys,
    write_master_keys,
)
from thoughtkeep.core.settings import Settings

log = logging.getLogger(__name__)


def is_placed_by_operator(settings: Settings) -> bool:
    return bool(settings.master_key or settings.master_key_file)


def make_first_key(settings: Settings, *, private: bool) -> None:
    """Give a new database a key, unless it has been given one. `private`: it is in the data folder."""
    path = key_file(settings)
    if private and _uses_own_file(settings):
        # A file that is there belongs to an earlier store, which may have moved and not started since.
        _take_own_file(settings, [new_master_key()])
    elif not read_master_keys(settings):
        save_keys(path, [new_master_key()])
    else:
        return
    log.warning("Made the master key in %s. Keep a copy elsewhere: without it nothing can be read.", path)


def find_keys(settings: Settings, needed: Collection[str]) -> list[str]:
    """The keys with these ids and those retired before them, from any file in the key folder."""
    found: list[str] = []
    for path in key_folder().glob("*") if _uses_own_file(settings) else ():
        with suppress(CannotStart):  # Skips a file that holds no keys.
            keys = read_key_file(path)
            ids = [master_key_id(key) for key in keys]
            if set(needed) <= set(ids):
                # Keys newer than those needed are left out: only the other installation uses them.
                found = max(found, keys[min(map(ids.index, needed)) :], key=len)
    return found


def follow_store(settings: Settings, needed: Collection[str]) -> None:
    """Give a data folder that was moved or copied a file of its own, with the keys that it had."""
    if found := find_keys(settings, needed):
        _take_own_file(settings, found)


def add_keys(settings: Settings, keys: list[str]) -> Path:
    """Put a recovery copy where a start or a restore that needs it will find it."""
    if settings.master_key:
        raise Conflict(
            "The master key comes from TENANT_MASTER_KEY, which this command cannot change. Add your copy to "
            "it, after a comma.",
            code="master_key_in_environment",
        )
    path = key_folder() / f"{master_key_id(keys[0])}.key" if _uses_own_file(settings) else key_file(settings)
    save_keys(path, list(dict.fromkeys([*read_key_file(path), *keys])))
    return path


def move_key_out(settings: Settings) -> bool:
    """Move the key out of the data folder, if it is there. The old file goes once the new one is on disk."""
    old = old_key_file(settings)
    if is_placed_by_operator(settings) or old.is_symlink() or not old.exists():
        return False
    if lies_with_data(settings, own_key_file(settings)):
        raise CannotStart(
            f"The master key stays in {old}, since {key_folder()} lies with the data too. "
            "Set XDG_CONFIG_HOME to a folder outside."
        )
    _take_own_file(settings, read_key_file(old))
    for path in (*old.parent.glob(f".{old.name}.*"), old):  # An interrupted write leaves a copy too.
        path.unlink()
    flush_to_disk(old.parent)
    return True


def lies_with_data(settings: Settings, path: Path) -> bool:
    """Whether a copy of the data folder or of the backups would hold this file."""
    folders = filter(None, (settings.data_dir, settings.backup_dir))
    return any(path.resolve().is_relative_to(folder.resolve()) for folder in folders)


def save_keys(path: Path, keys: list[str]) -> None:
    try:
        write_master_keys(path, keys)
    except OSError as error:
        raise CannotStart(
            f"The master key cannot be written to {path}: {error.strerror}. Mend that, or name another "
            "place with XDG_CONFIG_HOME or TENANT_MASTER_KEY_FILE."
        ) from None


def _uses_own_file(settings: Settings) -> bool:
    return not is_placed_by_operator(settings) and key_file(settings) == own_key_file(settings)


def _take_own_file(settings: Settings, keys: list[str]) -> None:
    path = own_key_file(settings)
    present = read_key_file(path)
    if not set(present) <= set(keys):
        # `find_keys` still finds it there.
        save_keys(path.with_suffix(f".{master_key_id(present[0])}.key"), present)
    save_keys(path, keys)
