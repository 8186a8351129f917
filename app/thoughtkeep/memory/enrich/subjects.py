"""Loading the thoughts that are to be enriched."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from uuid import UUID

from thoughtkeep.core.inference.gist import Traits
from thoughtkeep.core.store.database import Db, Row
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.enrich.analysis import Source
from thoughtkeep.memory.index.gists import load_traits
from thoughtkeep.memory.index.sections import load_openings
from thoughtkeep.memory.thoughts.labels import open_labels
from thoughtkeep.memory.thoughts.read import THOUGHT_COLUMNS, open_thought
from thoughtkeep.memory.thoughts.schemas import Version
from thoughtkeep.memory.thoughts.versions import open_versions, sealed_versions

# Names are taken from so much of a file. Those of a whole book would drown the ones that the user knows.
NAMED_CHARACTERS = 2_000


@dataclass(frozen=True, slots=True)
class Subject:
    """One version of a thought."""

    id: UUID
    version: int
    space_id: UUID
    source: Source
    wants_llm: bool
    """It may go to an LLM, and has not been there yet."""
    imported: bool
    trashed: bool


async def load_subjects(
    db: Db, tenant: Tenant, thought_ids: Sequence[UUID], *, read_by_llm: bool = False
) -> list[Subject]:
    """Return the thoughts, oldest first. One that an LLM has read as it stands must be asked for."""
    rows = await db.all(
        f"""
        SELECT {THOUGHT_COLUMNS}, (SELECT kind FROM space WHERE id = t.space_id) AS space_kind FROM thought t
        WHERE id = ANY(:ids) AND (:read_by_llm OR enriched_version < version OR NOT EXISTS (
            SELECT FROM interpretation WHERE thought_id = t.id AND source = 'llm' OFFSET 0))
        ORDER BY seq
        """,
        ids=list(thought_ids),
        read_by_llm=read_by_llm,
    )
    openings = await load_openings(db, tenant, [row.id for row in rows], NAMED_CHARACTERS)
    traits = await load_traits(db, tenant, [row.id for row in rows])
    return [
        _subject(tenant, row, await _versions(db, tenant, row), openings.get(row.id, ""), traits.get(row.id))
        for row in rows
    ]


async def _versions(db: Db, tenant: Tenant, row: Row) -> Callable[[], Iterable[Version]]:
    if row.version == 1:
        return tuple
    thought = open_thought(tenant, row)
    sealed = await sealed_versions(db, thought)
    # A transcript is no edit: its "tomorrow" counts from when it was spoken, however late it was read.
    first = (thought.file and thought.file.transcribed_in) or 1
    return lambda: takewhile(lambda each: each.version >= first, open_versions(tenant, thought, sealed))


def _subject(
    tenant: Tenant, row: Row, versions: Callable[[], Iterable[Version]], opening: str, traits: Traits | None
) -> Subject:
    labels = open_labels(tenant, row.id, row.labels)
    # What somebody meant to do in a chat long ago is no open loop today.
    old_chat = row.origin == "import" and labels.speaker is not None
    text = tenant.keys.unseal(row.text, "thought.text", row.id)
    own_words = labels.leaves_own_words(text)
    is_told = own_words and row.form != "note"
    # Reading a task again takes back neither what the user did with it, nor what a missing model once found.
    unjudged = traits is None and row.enriched_version >= row.version
    is_task = labels.category == "task" and (row.category_given or row.status == "completed" or unjudged)
    source = Source(
        traits=traits,
        is_task=is_task,
        text=text,
        own_words=own_words,
        read=opening,
        captured_at=row.captured_at,
        undated=labels.undated,
        title=labels.title,
        in_repository=row.space_kind != "personal",
        may_be_task=is_told and row.origin in ("direct", "import") and not old_chat,
        # Nor is a repository's nightly job anybody's appointment.
        may_recur=row.space_kind == "personal" and not old_chat,
        versions=versions,
        may_split=is_told and row.origin == "direct" and labels.thread is None,
    )
    wants_llm = own_words and row.use_llm and row.enriched_version < row.version
    imported, trashed = row.origin != "direct", row.trashed_at is not None
    return Subject(row.id, row.version, row.space_id, source, wants_llm, imported, trashed)
