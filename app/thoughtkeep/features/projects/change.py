"""Create, change and delete a project."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from uuid import UUID

from thoughtkeep.core.errors import Conflict
from thoughtkeep.core.fields import AnyCase, Input, Moment, Name
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.store.edits import rebase
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.projects.offers import naming
from thoughtkeep.features.projects.read import load_project
from thoughtkeep.features.projects.schemas import Project, ProjectStatus, as_stored, day_of
from thoughtkeep.features.projects.tasks import PROJECT, project_type, unfiled_tasks
from thoughtkeep.memory.capture.gates import check_writable
from thoughtkeep.memory.capture.secrets import refuse_secrets
from thoughtkeep.memory.graph import curate
from thoughtkeep.memory.graph.mentions import alias_key
from thoughtkeep.memory.graph.names.found import name_key
from thoughtkeep.memory.spaces.spaces import ensure_space
from thoughtkeep.memory.thoughts.schemas import Author


class NewProject(Input):
    label: curate.Label
    """Its name. Tasks that use the name join it."""
    target_date: Moment | None = None
    space: Name | None = None


class ProjectFields(Input):
    label: curate.Label | None = None
    status: AnyCase[ProjectStatus] | None = None
    target_date: Moment | None = None
    """Null clears it."""


class ProjectChange(ProjectFields):
    """Fields that are left out stay as they are."""

    base: ProjectFields | None = None
    """What you read of the fields that you change. If another edit has changed one since, it is a 409."""


@asynccontextmanager
async def changing(tenant: Tenant, project_id: UUID) -> AsyncIterator[tuple[Db, Project]]:
    """A transaction in which nobody else changes the user's projects, and the project as it stands."""
    async with tenant.transaction() as db:
        await lock_projects(db)
        project = await load_project(db, tenant, project_id)
        if not await db.run("UPDATE project SET moved_at = now() WHERE id = :id", id=project.id):
            # Enrichment found it. From now on it outlasts the thoughts that name it.
            await curate.create_entity(db, tenant, project.space_id, project.label, PROJECT)
            await db.insert("project", id=project.id, space_id=project.space_id, author=project.author)
        yield db, project


async def lock_projects(db: Db) -> None:
    """One lock for all of a user's projects, since a task can move from one to another."""
    await db.run("SELECT pg_advisory_xact_lock(hashtextextended('projects ' || current_tenant(), 0))")


async def write_order(db: Db, project: Project, thought_ids: Sequence[UUID]) -> None:
    """Put these tasks in the project, in this order."""
    await db.run(
        """
        INSERT INTO project_task (thought_id, space_id, project_id, rank)
        SELECT thought_id, :space_id, :project_id, rank
        FROM unnest(:ids::uuid[]) WITH ORDINALITY ordered (thought_id, rank)
        ON CONFLICT (user_id, thought_id) DO UPDATE SET project_id = excluded.project_id, rank = excluded.rank
        """,
        ids=list(thought_ids),
        space_id=project.space_id,
        project_id=project.id,
    )


async def create_project(tenant: Tenant, new: NewProject, author: Author = "user") -> Project:
    """Make a project, which takes in the inbox's tasks that name it. One of that name is given back."""
    refuse_secrets(new.label)
    refuse_secrets(new.space or "")
    async with tenant.transaction() as db:
        await lock_projects(db)
        space = await ensure_space(db, tenant, new.space, "personal")
        check_writable(space.kind)
        namesakes = await _namesakes(db, tenant, space.id, new.label)
        project_id = await curate.create_entity(db, tenant, space.id, new.label, PROJECT)
        day = day_of(tenant, new.target_date)
        if day and await db.value(
            "SELECT target_date <> :day FROM project WHERE id = :id", id=project_id, day=day
        ):
            raise Conflict(
                "A project of that name has another target date. Choose another name, or edit that project.",
                code="name_taken",
            )
        former_type, former_type_key = namesakes.get(project_id, (None, None))
        await db.run(
            """
            INSERT INTO project (id, space_id, author, target_date, former_type, former_type_key)
            VALUES (:id, :space_id, :author, :day, :former_type, :former_type_key)
            ON CONFLICT (user_id, id) DO UPDATE SET target_date = coalesce(:day, project.target_date)
            """,
            id=project_id,
            space_id=space.id,
            author=author,
            day=day,
            former_type=former_type,
            former_type_key=former_type_key,
        )
        project = await load_project(db, tenant, project_id)
        names = naming(new.label)
        unfiled = await unfiled_tasks(db, tenant, space.id)
        joining = await tenant.runtime.in_background(lambda: [task for task in unfiled if names(task.text)])
        await write_order(db, project, [task.id for task in project.tasks + joining])
        return await load_project(db, tenant, project_id)


async def _namesakes(db: Db, tenant: Tenant, space_id: UUID, label: str) -> dict[UUID, tuple[bytes, int]]:
    """The entities that a project of this name might take over, with the types that they have now."""
    rows = await db.all(
        """
        SELECT id, type, type_key FROM entity WHERE type_key <> :project
        AND id IN (SELECT entity_id FROM entity_alias WHERE space_id = :space_id AND alias_key = :key)
        """,
        project=project_type(tenant),
        space_id=space_id,
        key=alias_key(tenant, name_key(label)),
    )
    return {row.id: (row.type, row.type_key) for row in rows}


async def edit_project(tenant: Tenant, project_id: UUID, change: ProjectChange) -> Project:
    """Rename a project, or set its status or its target date."""
    refuse_secrets(change.label or "")
    async with changing(tenant, project_id) as (db, project):
        wanted = rebase(as_stored(tenant, change), as_stored(tenant, change.base), vars(project))
        if label := wanted.get("label"):
            await curate.change_entity(db, tenant, project_id, curate.EntityChange(label=label))
        # A completed project takes in no task by its name, so those that it has are written down.
        await write_order(db, project, [task.id for task in project.tasks])
        await db.run(
            "UPDATE project SET status = :status, target_date = :day WHERE id = :id",
            id=project.id,
            status=wanted.get("status") or project.status,
            day=wanted.get("target_date", project.target_date),
        )
        return await load_project(db, tenant, project.id)


async def delete_project(tenant: Tenant, project_id: UUID) -> None:
    """Delete a project and its milestones. Its open tasks go back to the inbox.

    If it took over an entity, as a trip called "Lisbon" takes over the place, that becomes what it was.
    """
    async with tenant.transaction() as db:
        await lock_projects(db)
        await load_project(db, tenant, project_id)
        former = await db.first(
            "SELECT former_type, former_type_key FROM project WHERE id = :id AND former_type IS NOT NULL",
            id=project_id,
        )
        if former and await curate.unpin_entity(db, project_id, *former):
            await db.run("DELETE FROM project WHERE id = :id", id=project_id)
            return
    await curate.delete_entity(tenant, project_id, with_project=True)
