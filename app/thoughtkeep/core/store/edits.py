"""Edits that cross. Each says what it read, in its `base`, and so overwrites nothing that it has not seen."""

from collections.abc import Mapping, Sequence
from typing import Any

from thoughtkeep.core.errors import Conflict
from thoughtkeep.core.fields import fold


def edited_since(what: str) -> Conflict:
    return Conflict(
        f"This has been edited since you read it: {what}. Read it again, and redo your change.",
        code="stale_version",
    )


def rebase(wanted: Mapping[str, Any], base: Mapping[str, Any], present: Mapping[str, Any]) -> dict[str, Any]:
    """What to write, so that neither this edit nor any made since its `base` was read is lost.

    Lists of names are merged. Any other field that both have changed, each in its own way, is a Conflict.
    A field that `base` does not name is written as it is. Call this with the row locked.
    """
    merged, collided = {}, []
    for name, value in wanted.items():
        if name not in base or base[name] == present[name]:
            merged[name] = value
        elif isinstance(present[name], list):
            merged[name] = _merge_names(value or [], base[name] or [], present[name])
        elif value not in (base[name], present[name]):
            collided.append(name)
    if collided:
        raise edited_since(f"its {' and '.join(collided)} changed")
    return merged


def _merge_names(wanted: Sequence[str], base: Sequence[str], present: Sequence[str]) -> list[str]:
    removed = set(map(fold, base)) - set(map(fold, wanted))
    read = set(base)
    kept = {fold(name): name for name in present if fold(name) not in removed}
    return list((kept | {fold(name): name for name in wanted if name not in read}).values())
