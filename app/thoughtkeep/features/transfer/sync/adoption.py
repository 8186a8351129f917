"""Take over the thought that an import made of a file, so that it is not there twice."""

from dataclasses import replace
from uuid import UUID

from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.transfer.holds import Held, drop_holds, load_held
from thoughtkeep.features.transfer.sync.entries import Entry
from thoughtkeep.memory.thoughts.labels import content_key
from thoughtkeep.memory.thoughts.schemas import FullDraft
from thoughtkeep.memory.thoughts.states import release_from_import

# A draft's text may be as common as "image.png".
MOST_CANDIDATES = 200


async def adopt(
    db: Db, tenant: Tenant, blank: Entry, draft: FullDraft, record_key: bytes | None
) -> Entry | None:
    """The entry that the import would have left. The same path counts first, and then the same content."""
    key = content_key(tenant, draft.text)
    holds = await db.all(
        """
        SELECT thought_id, h.content_key FROM import_hold h JOIN import i ON i.id = h.import_id
        WHERE record_key = :record_key AND NOT undone AND NOT dry_run
        """,
        record_key=record_key,
    )
    by_path = [row.thought_id for row in holds if row.thought_id]
    ids = await db.column(
        f"""
        SELECT id FROM (
            SELECT id, seq, true AS by_path FROM thought WHERE id = ANY(:by_path)
            UNION ALL SELECT id, seq, false FROM thought
            WHERE space_id = ANY(ARRAY(SELECT id FROM space)) AND content_key = :key AND origin = 'import'
        ) t WHERE NOT EXISTS (SELECT FROM synced_file WHERE thought_id = t.id)
        ORDER BY by_path DESC, seq DESC LIMIT {MOST_CANDIDATES}
        """,
        by_path=by_path,
        key=key,
    )
    candidates = [
        each
        for each in (await load_held(db, tenant, UUID(int=0), ids)).values()
        if _fits(each, draft, by_path=each.thought.id in by_path)
    ]
    if not candidates:
        was_purged = any(row.thought_id is None and row.content_key == key for row in holds)
        return replace(blank, content_key=key) if was_purged and not draft.file else None
    held = max(
        reversed(candidates),
        key=lambda each: (each.thought.id in by_path, not each.thought.trashed_at, each.content_key == key),
    )
    # It follows the folder from here on, and so an undo of the import must not erase it.
    await drop_holds(db, held.thought.id)
    await release_from_import(db, [held.thought.id])
    is_edited = held.standing and held.content_key not in held.texts
    given = key if key in held.texts else held.standing[-1].content_key if is_edited else held.content_key
    return replace(
        blank, thought_id=held.thought.id, content_key=given, tag_keys=list(held.tags), captured_at=held.date
    )


def _fits(held: Held, draft: FullDraft, *, by_path: bool) -> bool:
    thought = held.thought
    if draft.file:
        return thought.form == "file" and (
            by_path or (thought.file and thought.file.sha256) == draft.file.sha256
        )
    # Notes from one template have the same text, so without the path it takes the same title too.
    return thought.form == "note" and (by_path or thought.title == draft.title)
