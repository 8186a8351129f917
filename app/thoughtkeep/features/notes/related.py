"""Links between a note and thoughts: those that the user made, and those that enrichment suggests."""

from uuid import UUID

from thoughtkeep.core.errors import Invalid
from thoughtkeep.core.fields import Output
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.notes.read import load_note
from thoughtkeep.memory.thoughts.read import load_thoughts, no_such_thought
from thoughtkeep.memory.thoughts.schemas import Thought

MOST_LINKS = 200
SUGGESTIONS = 5

# A link from another note shows on this one too.
_LINKED = """
SELECT other FROM (
    SELECT thought_id, created_at FROM note_link WHERE note_id = :id
    UNION ALL SELECT note_id, created_at FROM note_link WHERE thought_id = :id
) link (other, created_at) WHERE EXISTS (SELECT FROM live_thought WHERE id = other) ORDER BY created_at
"""


class NoteLinks(Output):
    linked: list[Thought]
    suggested: list[Thought]
    """Thoughts that enrichment found to be close to the note."""


async def links_of(tenant: Tenant, note_id: UUID) -> NoteLinks:
    """The live thoughts that a note is linked to, and a few that it might be."""
    async with tenant.transaction() as db:
        await load_note(db, tenant, note_id)
        linked = await db.column(_LINKED, id=note_id)
        suggested = await db.column(
            """
            SELECT neighbour_id FROM neighbour WHERE thought_id = :id AND neighbour_id <> ALL(:linked)
              AND EXISTS (SELECT FROM live_thought WHERE id = neighbour_id) ORDER BY weight DESC LIMIT :limit
            """,
            id=note_id,
            linked=linked,
            limit=SUGGESTIONS,
        )
        return NoteLinks(
            linked=list((await load_thoughts(db, tenant, linked)).values()),
            suggested=list((await load_thoughts(db, tenant, suggested)).values()),
        )


async def link_thought(tenant: Tenant, note_id: UUID, thought_id: UUID) -> None:
    """Link a thought, or another note, to a note. Doing it again changes nothing."""
    if note_id == thought_id:
        raise Invalid("A note cannot be linked to itself. Give another thought's id.")
    async with tenant.transaction() as db:
        held = await db.column(
            "SELECT id FROM thought WHERE id = ANY(:ids) FOR KEY SHARE", ids=[note_id, thought_id]
        )
        await load_note(db, tenant, note_id)
        if thought_id not in held:
            raise no_such_thought()
        if len(await db.column(_LINKED, id=note_id)) >= MOST_LINKS:
            raise Invalid(f"A note holds at most {MOST_LINKS} links. Remove one first.")
        await db.run(
            "INSERT INTO note_link (note_id, thought_id) VALUES (:note, :thought) ON CONFLICT DO NOTHING",
            note=note_id,
            thought=thought_id,
        )


async def unlink_thought(tenant: Tenant, note_id: UUID, thought_id: UUID) -> None:
    """Remove a link, whichever way it was made."""
    async with tenant.transaction() as db:
        await load_note(db, tenant, note_id)
        await db.run(
            "DELETE FROM note_link WHERE (note_id, thought_id) IN ((:note, :thought), (:thought, :note))",
            note=note_id,
            thought=thought_id,
        )
