"""How an owner says what becomes of its tables in an export.

Its folder has a module `exported`, with `PARTS` for the tables that go out and come back, and `LEFT_OUT`,
which gives for each other table the reason why it does not.
"""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any, Generic, Protocol, TypeVar
from uuid import UUID

from pydantic import BaseModel, ConfigDict, Field

from thoughtkeep.core.store.database import Db, Row
from thoughtkeep.core.tenant import Tenant

Count = Annotated[int, Field(ge=0, lt=2**31)]
Made = Mapping[str, Sequence[UUID]]
"""By kind, the rows that an import made. The kinds' names are stored."""

THOUGHTS_ORDER = 40


class Line(BaseModel):
    """A line of an export. These models are its format: add fields, and never change one."""

    model_config = ConfigDict(hide_input_in_errors=True, allow_inf_nan=False)


L = TypeVar("L", bound=Line)


class Restoring(Protocol):
    """The import that a line comes in with."""

    async def ids(self, former_ids: Iterable[UUID | None]) -> dict[UUID | None, UUID]:
        """The ids that exported thoughts have here."""

    async def new_ties(
        self, former_id: UUID, others: Iterable[UUID | None]
    ) -> tuple[UUID | None, dict[UUID | None, UUID]]:
        """A thought's id here, and the others'. Ties between two that were here before are left out."""

    def hold(self, kind: str, row_id: UUID, *, made: bool) -> None:
        """Note a row that the line stands for, and whether it had to be made."""

    def has_made(self, kind: str, row_id: UUID) -> bool:
        """Whether this import made that row."""


@dataclass(frozen=True)
class Part(Generic[L]):
    """An owner's share of one file of an export."""

    file: str
    """Its name, without `.jsonl`."""
    tables: tuple[str, ...]
    line: type[L]
    read: Callable[[Db, Tenant], Awaitable[Sequence[L]]]
    restore: Callable[[Db, Tenant, L, Restoring], Awaitable[None]]
    """Adds what the account lacks, and overwrites nothing. A `Problem` goes into the import's report."""
    take_back: Callable[[Db, Tenant, Made, datetime], Awaitable[None]] | None = None
    """Removes what an import made at that time, unless it has been used. Its thoughts are gone by then."""
    order: int = 100
    """A part comes after those that it refers to."""
    key: str | None = None
    """Where owners share a file, the field by which their lines are joined."""


@cache
def declarations() -> list[ModuleType]:
    """Every owner's module `exported`."""
    root = Path(__file__).parents[1]
    paths = sorted(path.relative_to(root.parent).with_suffix("") for path in root.rglob("exported.py"))
    return [import_module(".".join(path.parts)) for path in paths]


def parts() -> list[Part[Any]]:
    """Every part, in order."""
    found = (part for module in declarations() for part in getattr(module, "PARTS", ()))
    return sorted(found, key=lambda part: part.order)


def files() -> dict[str, list[Part[Any]]]:
    """The parts of each file, in order."""
    by_file: dict[str, list[Part[Any]]] = {}
    for part in parts():
        by_file.setdefault(part.file, []).append(part)
    return by_file


def opened(tenant: Tenant, row: Row, table: str, *sealed: str) -> dict[str, Any]:
    """A row's fields, with these columns unsealed."""
    fields = row._asdict()
    return fields | {name: tenant.keys.unseal(fields[name], f"{table}.{name}", row.id) for name in sealed}
