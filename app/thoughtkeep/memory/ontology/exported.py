"""What the user added to the built-in kinds, changed or removed, in an export."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from thoughtkeep.core.exports import Line, Made, Part, Restoring, opened
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.ontology.edit import LONGEST_NAME, Definition, kind_id_of, store_kind
from thoughtkeep.memory.ontology.kinds import Axis


class SavedKind(Line):
    axis: Axis
    name: Annotated[str, StringConstraints(min_length=1, max_length=LONGEST_NAME, to_lower=True)]
    description: str = Field("", max_length=500)
    half_life_days: float | None = Field(None, ge=1, le=36_500)
    shape: float | None = Field(None, ge=0.1, le=5)
    made_by: Literal["user", "llm"] = "user"
    removed: bool = False


async def _read(db: Db, tenant: Tenant) -> list[SavedKind]:
    rows = await db.all("SELECT * FROM ontology_kind ORDER BY created_at, id")
    return [SavedKind(**opened(tenant, row, "ontology_kind", "name", "description")) for row in rows]


async def _restore(db: Db, tenant: Tenant, line: SavedKind, restoring: Restoring) -> None:
    kind_id = kind_id_of(tenant, line.axis, line.name)
    if new := not await db.value("SELECT id FROM ontology_kind WHERE id = :id", id=kind_id):
        definition = Definition(**line.model_dump(include=set(Definition.model_fields)))
        await store_kind(
            db, tenant, line.axis, line.name, definition, made_by=line.made_by, removed=line.removed
        )
    restoring.hold("ontology_kind", kind_id, made=new)


async def _take_back(db: Db, tenant: Tenant, made: Made, since: datetime) -> None:
    await db.run("DELETE FROM ontology_kind WHERE id = ANY(:ids)", ids=made["ontology_kind"])


PARTS = [Part("ontology", ("ontology_kind",), SavedKind, _read, _restore, _take_back, order=10)]
