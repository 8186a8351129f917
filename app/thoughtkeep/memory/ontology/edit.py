"""Adding, changing and removing the kinds of an ontology."""

from typing import Annotated, Literal
from uuid import UUID, uuid5

from pydantic import Field

from thoughtkeep.core.errors import Conflict, Invalid, NotFound
from thoughtkeep.core.fields import Input, Output, fold
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.store.edits import rebase
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.ontology.kinds import BUILT_IN, Axis, Kind, load_ontology

# Every kind goes into the LLM's prompt.
MOST_KINDS = 100
LONGEST_NAME = 60

# Open loops and projects are made of these.
_NEEDED = {("category", "task"), ("entity_type", "project")}


class Definition(Input):
    """What a kind means."""

    description: Annotated[str, Field(max_length=500)] = ""
    """Classification goes by this: locally by its words, and with an LLM by its sense."""
    half_life_days: Annotated[float, Field(ge=1, le=36_500)] | None = None
    """For a category: the age at which a thought has half its importance. Left out, the default applies."""
    shape: Annotated[float, Field(ge=0.1, le=5)] | None = None
    """Above 1 a thought holds and then drops; below 1 it fades with a long tail."""


class Redefinition(Definition):
    """A kind's whole definition, and what it may replace."""

    replace: bool = True
    """False makes a name that is in use a 409."""
    base: Definition | None = None
    """What you read. What others have changed since is kept. If both changed a field, it is a 409."""


class Kinds(Output):
    """An ontology."""

    categories: list[Kind]
    entity_types: list[Kind]
    relation_types: list[Kind]


async def list_kinds(tenant: Tenant) -> Kinds:
    """Return the tenant's ontology."""
    async with tenant.transaction() as db:
        ontology = await load_ontology(db, tenant)
    return Kinds(**{axis: list(kinds.values()) for axis, kinds in vars(ontology).items()})


async def define_kind(tenant: Tenant, axis: Axis, name: str, definition: Redefinition) -> Kind:
    """Add a kind, or redefine one."""
    name = fold(name)
    if not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
        raise Invalid(f"name: give 1 to {LONGEST_NAME} printable characters.")
    if (definition.half_life_days or definition.shape) and axis != "category":
        raise Invalid("Only a category decays. Leave out half_life_days and shape.")
    if definition.shape and not definition.half_life_days:
        raise Invalid("shape: give half_life_days with it.")
    async with tenant.transaction() as db:
        await db.run("SELECT pg_advisory_xact_lock(hashtextextended('ontology ' || current_tenant(), 0))")
        kinds = (await load_ontology(db, tenant)).of(axis)
        if name in kinds and not definition.replace:
            raise Conflict("That name is in use. Choose another name, or edit that entry.", code="name_taken")
        if name in kinds and definition.base:
            present = kinds[name].model_dump(include=set(Definition.model_fields))
            changes = rebase(definition.model_dump(include=set(present)), vars(definition.base), present)
            definition = Redefinition(**present | changes)
        if name not in kinds and len(kinds) >= MOST_KINDS:
            raise Invalid(
                f"An axis holds at most {MOST_KINDS} kinds. Remove one first.", code="too_many_kinds"
            )
        await store_kind(db, tenant, axis, name, definition, made_by="user")
        return (await load_ontology(db, tenant)).of(axis)[name]


async def remove_kind(tenant: Tenant, axis: Axis, name: str) -> None:
    """Remove a kind. What already has it keeps it."""
    name = fold(name)
    if (axis, name) in _NEEDED:
        raise Invalid(f"Open loops and projects need `{name}`. You can redefine it.", code="kind_needed")
    async with tenant.transaction() as db:
        if name not in (await load_ontology(db, tenant)).of(axis):
            raise NotFound(
                "The ontology has no such kind. GET /api/ontology lists them.", code="kind_not_found"
            )
        if name in BUILT_IN[axis]:
            await store_kind(db, tenant, axis, name, Definition(), made_by="user", removed=True)
        else:
            await db.run("DELETE FROM ontology_kind WHERE id = :id", id=kind_id_of(tenant, axis, name))


async def store_kind(
    db: Db,
    tenant: Tenant,
    axis: Axis,
    name: str,
    definition: Definition,
    *,
    made_by: Literal["user", "llm"],
    removed: bool = False,
) -> None:
    """Write a kind. An LLM never overwrites one."""
    kind_id = kind_id_of(tenant, axis, name)
    await db.run(
        """
        INSERT INTO ontology_kind
            (id, axis, name, name_key, description, half_life_days, shape, made_by, removed)
        VALUES (:id, :axis, :name, :name_key, :description, :half_life_days, :shape, :made_by, :removed)
        ON CONFLICT (user_id, id) DO UPDATE
        SET description = excluded.description, half_life_days = excluded.half_life_days,
            shape = excluded.shape, made_by = excluded.made_by, removed = excluded.removed
        WHERE excluded.made_by = 'user'
        """,
        id=kind_id,
        axis=axis,
        name=tenant.keys.seal(name, "ontology_kind.name", kind_id),
        name_key=tenant.keys.blind(axis, name),
        description=tenant.keys.seal(
            definition.description or BUILT_IN[axis].get(name, ""), "ontology_kind.description", kind_id
        ),
        half_life_days=definition.half_life_days,
        shape=definition.shape,
        made_by=made_by,
        removed=removed,
    )


def kind_id_of(tenant: Tenant, axis: Axis, name: str) -> UUID:
    """One id for each name, since its seals are bound to it. It is keyed, so it confirms no guess."""
    return uuid5(tenant.id, tenant.keys.digest(axis, name).hex())


async def drop_unused_kinds(db: Db) -> int:
    """Delete the kinds that an LLM made up and nothing has. The transaction must see every space."""
    return await db.run(
        """
        DELETE FROM ontology_kind WHERE made_by = 'llm' AND NOT CASE axis
          WHEN 'category' THEN EXISTS (SELECT FROM thought WHERE category_key = name_key OFFSET 0)
          WHEN 'entity_type' THEN EXISTS (SELECT FROM entity WHERE type_key = name_key OFFSET 0)
          ELSE EXISTS (SELECT FROM entity_relation WHERE type_key = name_key OFFSET 0) END
        """
    )
