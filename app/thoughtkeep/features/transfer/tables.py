"""Read what a user owns as the lines of an export, a page at a time."""

from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from typing import Any
from uuid import UUID

from thoughtkeep.core.store.database import Db, Row
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.coding.linked_repos import load_links
from thoughtkeep.features.coding.preferences import PreferenceChange, load_preferences
from thoughtkeep.features.transfer import saved
from thoughtkeep.memory.graph.entities import load_entities
from thoughtkeep.memory.spaces.layers import load_layers
from thoughtkeep.memory.spaces.spaces import Space, open_space
from thoughtkeep.memory.thoughts.read import THOUGHT_COLUMNS, open_thought
from thoughtkeep.memory.thoughts.schemas import Form
from thoughtkeep.memory.thoughts.versions import open_past

PAGE = 200


async def read_ontology(db: Db, tenant: Tenant) -> list[saved.SavedKind]:
    """What the user added to the built-in kinds, changed or removed."""
    return [
        saved.SavedKind(**_opened(tenant, row, "ontology_kind", "name", "description"))
        for row in await db.all("SELECT * FROM ontology_kind ORDER BY created_at, id")
    ]


async def read_spaces(db: Db, tenant: Tenant) -> list[saved.SavedSpace]:
    """Spaces, with a repository's settings and what a pack says of itself."""
    lines = []
    for space in await all_spaces(db, tenant):
        about = await db.value("SELECT about FROM pack WHERE space_id = :id", id=space.id)
        settings = await load_preferences(db, space.id) if space.kind == "repository" else None
        lines.append(
            saved.SavedSpace(
                name=space.name,
                kind=space.kind,
                settings=PreferenceChange(**vars(settings)) if settings else None,
                pack=about and tenant.keys.unseal_json(about, "pack.about", space.id),
            )
        )
    return lines


async def read_layers(db: Db, tenant: Tenant) -> list[saved.SavedLayer]:
    """Which space reads which."""
    return [
        saved.SavedLayer(space=space.name, layer=layer.space.name)
        for space in await all_spaces(db, tenant)
        for layer in await load_layers(db, tenant, space.id)
    ]


async def read_links(db: Db, tenant: Tenant) -> list[saved.SavedLink]:
    """Links between repositories."""
    return [
        saved.SavedLink(**vars(link) | {"repo": space.name, "target": link.target.name})
        for space in await all_spaces(db, tenant)
        for link in await load_links(db, tenant, space.id)
    ]


async def read_relations(db: Db, tenant: Tenant) -> list[saved.SavedRelation]:
    """Which thought replaced which, what insights were drawn from, and what notes link to."""
    rows = await db.all(
        """
        SELECT id, supersedes, superseded_by, coalesce(d.sources, '{}') AS derived_from,
               coalesce(n.linked, '{}') AS note_links, p.thought_id IS NOT NULL AS kept_in_inbox
        FROM thought t
        LEFT JOIN (
            SELECT thought_id, jsonb_object_agg(source_id, quoted_version) AS sources
            FROM derivation GROUP BY 1
        ) d ON d.thought_id = t.id
        LEFT JOIN (
            SELECT note_id, array_agg(thought_id ORDER BY created_at) AS linked FROM note_link GROUP BY 1
        ) n ON n.note_id = t.id
        LEFT JOIN project_task p ON p.thought_id = t.id AND p.project_id IS NULL
        WHERE num_nonnulls(supersedes, superseded_by, d.sources, n.linked, p.thought_id) > 0 ORDER BY seq
        """
    )
    return [saved.SavedRelation(**row._asdict()) for row in rows]


async def read_entities(db: Db, tenant: Tenant) -> list[saved.SavedEntity]:
    """The entities that the user made or corrected. The others are derived again."""
    names = {space.id: space.name for space in await all_spaces(db, tenant)}
    ids = await db.column("SELECT id FROM entity WHERE pinned OR edited ORDER BY created_at")
    entities = await load_entities(db, tenant, ids)
    return [saved.SavedEntity(space=names[entity.space_id], **vars(entity)) for entity in entities.values()]


async def read_projects(db: Db, tenant: Tenant) -> list[saved.SavedProject]:
    """Projects, with the tasks that were put in them and their milestones."""
    names = {space.id: space.name for space in await all_spaces(db, tenant)}
    lines = []
    for row in await db.all(
        "SELECT p.*, e.label FROM project p JOIN entity e USING (id) ORDER BY e.created_at"
    ):
        tasks = await db.all("SELECT * FROM project_task WHERE project_id = :id ORDER BY rank", id=row.id)
        milestones = await db.all("SELECT * FROM milestone WHERE project_id = :id ORDER BY rank", id=row.id)
        lines.append(
            saved.SavedProject(
                **_opened(tenant, row, "entity", "label"),
                space=names[row.space_id],
                tasks=[saved.SavedTask(**task._asdict()) for task in tasks],
                milestones=[
                    saved.SavedMilestone(**_opened(tenant, each, "milestone", "label")) for each in milestones
                ],
            )
        )
    return lines


async def read_chats(db: Db, tenant: Tenant) -> list[saved.SavedChat]:
    """The conversations that the user had with their memory."""
    exchanges = defaultdict(list)
    for row in await db.all(
        """
        SELECT *, ARRAY(
            SELECT t.id FROM exchange_source s JOIN thought t ON t.id = s.thought_id
            WHERE s.exchange_id = e.id ORDER BY t.captured_at, t.seq
        ) AS drew_on
        FROM exchange e ORDER BY asked_at
        """
    ):
        answer = row.answer and tenant.keys.unseal_json(row.answer, "exchange.answer", row.id)
        fields = _opened(tenant, row, "exchange", "question") | {"answer": answer}
        exchanges[row.conversation_id].append(saved.SavedExchange(**fields))
    return [
        saved.SavedChat(**_opened(tenant, row, "conversation", "title"), exchanges=exchanges[row.id])
        for row in await db.all("SELECT * FROM conversation ORDER BY updated_at")
    ]


async def read_thoughts(tenant: Tenant, form: Form) -> AsyncIterator[list[saved.SavedThought]]:
    """Every thought or note, the trash included, oldest first. No connection is held between pages."""
    rows: Sequence[Row] = []
    while True:
        async with tenant.transaction() as db:
            rows = await db.all(
                f"""
                SELECT {THOUGHT_COLUMNS},
                    (SELECT to_jsonb(u) FROM thought_use u WHERE thought_id = t.id) AS use
                FROM thought t
                WHERE form = :form AND (captured_at, seq) > (coalesce(:after::timestamptz, '-infinity'), :seq)
                ORDER BY captured_at, seq LIMIT {PAGE}
                """,
                form=form,
                after=rows[-1].captured_at if rows else None,
                seq=rows[-1].seq if rows else 0,
            )
            versions = await db.all(
                "SELECT * FROM thought_version WHERE thought_id = ANY(:ids) ORDER BY version",
                ids=[row.id for row in rows if row.version > 1],
            )
        if not rows:
            return
        yield await tenant.runtime.in_background(_open_page, tenant, rows, versions)


async def all_spaces(db: Db, tenant: Tenant) -> list[Space]:
    """Every space, oldest first."""
    return [open_space(tenant, row) for row in await db.all("SELECT * FROM space ORDER BY created_at")]


def _opened(tenant: Tenant, row: Row, table: str, *sealed: str) -> dict[str, Any]:
    fields = row._asdict()
    return fields | {
        column: tenant.keys.unseal(fields[column], f"{table}.{column}", row.id) for column in sealed
    }


def _open_page(tenant: Tenant, rows: Sequence[Row], version_rows: Sequence[Row]) -> list[saved.SavedThought]:
    by_thought = defaultdict[UUID, list[Row]](list)
    for row in version_rows:
        by_thought[row.thought_id].append(row)
    return [
        saved.SavedThought(
            **vars(thought := open_thought(tenant, row)),
            category_given=row.category_given,
            versions=[saved.SavedVersion(**each) for each in open_past(tenant, thought, by_thought[row.id])],
            use=row.use,
        )
        for row in rows
    ]
