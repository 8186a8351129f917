"""Compare a folder's listing with what is known of it. This changes nothing."""

from collections import defaultdict, deque
from collections.abc import Sequence
from uuid import UUID

from thoughtkeep.core.errors import TooLarge
from thoughtkeep.core.fields import Output
from thoughtkeep.core.store.database import Row
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.transfer.sync.entries import PlacedFolder, file_key


class Listing(PlacedFolder):
    files: str
    """A line for each file: its SHA-256 in hex, or `-` if it cannot be read; a space; and its path."""


class Arrived(Output):
    id: str
    path: str


class Missing(Output):
    id: str
    thought_id: UUID


class SyncPlan(Output):
    known: int
    """How many of its files had a thought."""
    unchanged: int
    moved: list[Arrived]
    """Known bytes at another path, or back again. Move them in this order."""
    changed: list[str]
    new: list[str]
    missing: list[Missing]
    elsewhere: bool
    """Whether the folder was never synced from this place."""


async def plan_sync(tenant: Tenant, listing: Listing) -> SyncPlan:
    if listing.files.count("\n") > (limit := tenant.settings.max_import_files):
        raise TooLarge(f"It holds more than the limit of {limit:,} files. Import it in parts.")
    async with tenant.transaction() as db:
        rows = await db.all(
            "SELECT path_key, place_key, file_key, thought_id, gone FROM synced_file"
            " WHERE folder_key = :key AND part = 1 ORDER BY gone",
            key=listing.key(tenant),
        )
    return await tenant.runtime.in_background(_compare, tenant, listing, rows)


def _compare(tenant: Tenant, listing: Listing, rows: Sequence[Row]) -> SyncPlan:
    paths, files = dict[bytes, str](), dict[bytes, bytes | None]()
    for line in filter(None, listing.files.split("\n")):
        sha256, _, path = line.partition(" ")
        key = listing.path_key(tenant, path)
        paths[key], files[key] = path, None if sha256 == "-" else file_key(tenant, sha256)
    live = {row.path_key: row for row in rows if not row.gone}
    gone = {row.path_key: row for row in rows if row.gone}
    known, place = sum(bool(row.thought_id) for row in live.values()), listing.place_key(tenant)
    unchanged = {key for key, row in live.items() if key in files and files[key] in (None, row.file_key)}

    back = {key for key, row in gone.items() if files.get(key) == row.file_key}
    # The bytes that have left their path. A missing file is likelier to have moved than a changed one.
    left = defaultdict[bytes | None, deque[bytes]](deque)
    for row in sorted(rows, key=lambda row: (row.gone, row.path_key in files)):
        if row.path_key not in unchanged and row.path_key not in back:
            left[row.file_key].append(row.path_key)
    moved, new = [Arrived(id=key.hex(), path=paths[key]) for key in back], []
    waiting = deque(key for key in files if key not in live and key not in back and files[key])
    taken = set[bytes]()
    while waiting:
        key = waiting.popleft()
        sources = left[files[key]]
        while sources and sources[0] in taken:
            sources.popleft()
        if not sources:
            new.append(paths[key])
            continue
        source = sources.popleft()
        moved.append(Arrived(id=source.hex(), path=paths[key]))
        taken.add(key)
        if live.pop(source, None) and source in files:  # Another file has taken its name.
            waiting.append(source)
    return SyncPlan(
        known=known,
        unchanged=len(unchanged),
        moved=moved,
        changed=[paths[key] for key in live if key in files and key not in unchanged],
        new=new,
        missing=[
            Missing(id=key.hex(), thought_id=row.thought_id)
            for key, row in live.items()
            if key not in files and row.thought_id
        ],
        elsewhere=all(row.place_key != place for row in rows),
    )
