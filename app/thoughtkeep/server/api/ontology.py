"""The user's categories, entity types and relation types."""

from litestar import delete, get, put
from litestar.params import FromPath, JSONBody

from thoughtkeep.memory.ontology import edit
from thoughtkeep.memory.ontology.kinds import Axis, Kind
from thoughtkeep.server.admission.access import EDITS_ACCOUNT, READS_ACCOUNT, WRITES_ACCOUNT, CurrentTenant


@get("/api/ontology", opt=READS_ACCOUNT)
async def get_ontology(tenant: CurrentTenant) -> edit.Kinds:
    """List the categories, entity types and relation types."""
    return await edit.list_kinds(tenant)


@put("/api/ontology/{axis:str}/{name:str}", opt=EDITS_ACCOUNT)
async def define_kind(
    tenant: CurrentTenant, axis: FromPath[Axis], name: FromPath[str], data: JSONBody[edit.Redefinition]
) -> Kind:
    """Add or redefine a `category`, an `entity_type` or a `relation_type`."""
    return await edit.define_kind(tenant, axis, name, data)


@delete("/api/ontology/{axis:str}/{name:str}", opt=WRITES_ACCOUNT)
async def remove_kind(tenant: CurrentTenant, axis: FromPath[Axis], name: FromPath[str]) -> None:
    """Remove a kind. What already has it keeps it."""
    await edit.remove_kind(tenant, axis, name)


routes = [get_ontology, define_kind, remove_kind]
