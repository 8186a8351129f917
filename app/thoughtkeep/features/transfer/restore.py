"""Take back the lines of our own export. What the account already has is left as it is."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID, uuid4

from pydantic import ValidationError

from thoughtkeep.core.errors import DatabaseUnavailable, Problem
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.coding.linked_repos import add_link
from thoughtkeep.features.coding.packs import save_about
from thoughtkeep.features.coding.preferences import save_preferences
from thoughtkeep.features.transfer import saved
from thoughtkeep.features.transfer.readers.records import Place, Saved, describe
from thoughtkeep.features.transfer.report import Report
from thoughtkeep.features.transfer.restore_thoughts import (
    Returning,
    current_ids,
    prepare_thoughts,
    store_thoughts,
)
from thoughtkeep.memory.graph.curate import create_entity
from thoughtkeep.memory.graph.mentions import alias_row
from thoughtkeep.memory.ontology.edit import Definition, store_kind
from thoughtkeep.memory.spaces.layers import add_layer
from thoughtkeep.memory.spaces.spaces import ensure_space, find_space

_PLACE_TASK = """
    INSERT INTO project_task (thought_id, space_id, project_id, rank, due)
    SELECT id, space_id, :project, :rank, :due FROM thought WHERE id = :id ON CONFLICT DO NOTHING
"""


@dataclass
class Checked:
    """A batch's lines, in the order in which they must be written."""

    before: list[tuple[Place, saved.Line]] = field(default_factory=list)
    thoughts: list[Returning] = field(default_factory=list)
    after: list[tuple[Place, saved.Line]] = field(default_factory=list)


async def check_saved(tenant: Tenant, lines: Sequence[Saved], report: Report) -> Checked:
    """Validate lines, and pass thoughts through the gates."""
    checked = Checked()
    thoughts: list[tuple[Place, saved.SavedThought]] = []
    for each in lines:
        try:
            line = saved.TABLES[each.table].model_validate_json(each.json)
        except ValidationError as error:
            report.add_refusal(each.place, describe(error))
            continue
        if isinstance(line, saved.SavedThought):
            thoughts.append((each.place, line))
        else:
            comes_first = isinstance(line, saved.SavedKind | saved.SavedSpace)
            (checked.before if comes_first else checked.after).append((each.place, line))
    if thoughts:
        checked.thoughts = await prepare_thoughts(tenant, thoughts, report)
    return checked


async def restore_saved(db: Db, tenant: Tenant, import_id: UUID, checked: Checked, report: Report) -> None:
    """Write a batch within the caller's transaction."""

    async def write(lines: list[tuple[Place, saved.Line]]) -> None:
        for place, line in lines:
            try:
                await _WRITERS[type(line)](db, tenant, import_id, line)
            except DatabaseUnavailable:
                raise
            except Problem as problem:
                report.add_refusal(place, problem.detail)

    await write(checked.before)
    if checked.thoughts:
        await store_thoughts(db, tenant, import_id, checked.thoughts, report)
    await write(checked.after)


async def _kind(db: Db, tenant: Tenant, import_id: UUID, line: saved.SavedKind) -> None:
    if not await db.value(
        "SELECT id FROM ontology_kind WHERE axis = :axis AND name_key = :key",
        axis=line.axis,
        key=tenant.keys.blind(line.axis, line.name),
    ):
        definition = Definition(
            description=line.description, half_life_days=line.half_life_days, shape=line.shape
        )
        await store_kind(
            db, tenant, line.axis, line.name, definition, made_by=line.made_by, removed=line.removed
        )


async def _space(db: Db, tenant: Tenant, import_id: UUID, line: saved.SavedSpace) -> None:
    if await find_space(db, tenant, line.name, line.kind):
        return
    space = await ensure_space(db, tenant, line.name, line.kind)
    if line.settings:
        await save_preferences(db, space.id, line.settings)
    if line.pack:
        await save_about(db, tenant, space.id, line.pack)


async def _layer(db: Db, tenant: Tenant, import_id: UUID, line: saved.SavedLayer) -> None:
    space = await ensure_space(db, tenant, line.space)
    await add_layer(db, space.id, await ensure_space(db, tenant, line.layer))


async def _relation(db: Db, tenant: Tenant, import_id: UUID, line: saved.SavedRelation) -> None:
    ids = await current_ids(
        db, [line.id, line.supersedes, line.superseded_by, *line.derived_from, *line.note_links]
    )
    own = ids.pop(line.id, None)
    if await db.run(
        "UPDATE thought SET supersedes = :older, superseded_by = :newer"
        " WHERE id = :id AND import_id = :import_id",
        id=own,
        import_id=import_id,
        older=ids.get(line.supersedes),
        newer=ids.get(line.superseded_by),
    ):
        await db.run_many(
            "INSERT INTO derivation (thought_id, source_id, quoted_version) VALUES (:id, :source, :version)"
            " ON CONFLICT DO NOTHING",
            [
                {"id": own, "source": ids[source], "version": version}
                for source, version in line.derived_from.items()
                if source in ids
            ],
        )
        await db.run(
            "INSERT INTO note_link (note_id, thought_id) SELECT :id, unnest(:linked::uuid[])"
            " ON CONFLICT DO NOTHING",
            id=own,
            linked=[ids[linked] for linked in line.note_links if linked in ids],
        )
        if line.kept_in_inbox:
            await db.run(_PLACE_TASK, id=own, project=None, rank=None, due=None)


async def _link(db: Db, tenant: Tenant, import_id: UUID, line: saved.SavedLink) -> None:
    space, target = [await ensure_space(db, tenant, name, "repository") for name in (line.repo, line.target)]
    memory_id = (await current_ids(db, [line.target_memory_id])).get(line.target_memory_id)
    await add_link(db, space.id, target.id, line.relation, memory_id)


async def _entity(db: Db, tenant: Tenant, import_id: UUID, line: saved.SavedEntity) -> None:
    space = await ensure_space(db, tenant, line.space)
    entity_id = await create_entity(db, tenant, space.id, line.label, line.type)
    await db.run_many(
        """
        INSERT INTO entity_alias (entity_id, space_id, alias_key, anchor_key, alias, given)
        VALUES (:entity_id, :space_id, :alias_key, :anchor_key, :alias, :given) ON CONFLICT DO NOTHING
        """,
        [alias_row(tenant, entity_id, space.id, alias, given=True) for alias in line.aliases],
    )


async def _project(db: Db, tenant: Tenant, import_id: UUID, line: saved.SavedProject) -> None:
    space = await ensure_space(db, tenant, line.space)
    project_id = await create_entity(db, tenant, space.id, line.label, "project")
    if await db.value("SELECT id FROM project WHERE id = :id", id=project_id):
        return
    own = line.model_dump(include={"author", "status", "target_date", "moved_at"})
    await db.insert("project", id=project_id, space_id=space.id, **own)
    ids = await current_ids(
        db, [*(task.thought_id for task in line.tasks), *(each.linked_thought_id for each in line.milestones)]
    )
    await db.run_many(
        _PLACE_TASK,
        [{**vars(task), "id": ids.get(task.thought_id), "project": project_id} for task in line.tasks],
    )
    for milestone in line.milestones:
        milestone_id = uuid4()
        sealed = tenant.keys.seal(milestone.label, "milestone.label", milestone_id)
        columns = vars(milestone) | {
            "label": sealed,
            "linked_thought_id": ids.get(milestone.linked_thought_id),
        }
        await db.insert("milestone", id=milestone_id, space_id=space.id, project_id=project_id, **columns)


async def _chat(db: Db, tenant: Tenant, import_id: UUID, line: saved.SavedChat) -> None:
    if await db.value("SELECT id FROM conversation WHERE id = :id", id=line.id):
        return
    title = tenant.keys.seal(line.title, "conversation.title", line.id)
    await db.insert("conversation", id=line.id, title=title, updated_at=line.updated_at)
    for exchange in line.exchanges:
        exchange_id, answer = uuid4(), exchange.answer
        ids = await current_ids(db, exchange.drew_on)
        if answer:
            answer.actions = []  # A file must not leave a change waiting for one click.
            for source in answer.sources:
                source.id = ids.get(source.id, source.id)
        await db.insert(
            "exchange",
            id=exchange_id,
            conversation_id=line.id,
            asked_at=exchange.asked_at,
            question=tenant.keys.seal(exchange.question, "exchange.question", exchange_id),
            answer=answer and tenant.keys.seal_json(answer, "exchange.answer", exchange_id),
        )
        rows = [{"exchange_id": exchange_id, "thought_id": thought_id} for thought_id in set(ids.values())]
        await db.insert_many("exchange_source", rows)


_WRITERS: dict[type[saved.Line], Any] = {
    saved.SavedKind: _kind,
    saved.SavedSpace: _space,
    saved.SavedLayer: _layer,
    saved.SavedRelation: _relation,
    saved.SavedLink: _link,
    saved.SavedEntity: _entity,
    saved.SavedProject: _project,
    saved.SavedChat: _chat,
}
