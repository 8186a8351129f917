"""What a tool is, and how one is called."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from enum import Flag, auto
from functools import cache
from typing import Any, Generic, TypeVar
from uuid import UUID

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel
from pydantic_core import to_json

from thoughtkeep.core.discovery import exported
from thoughtkeep.core.errors import Invalid
from thoughtkeep.core.fields import Output, explain
from thoughtkeep.core.tenant import Reach, Scope, Tenant
from thoughtkeep.memory.thoughts.schemas import Thought

A = TypeVar("A", bound=BaseModel)
R = TypeVar("R", bound=BaseModel)

READS = Reach(Scope.READ)
OBSERVES = Reach(Scope.OBSERVE)
WRITES = Reach(Scope.WRITE)
EDITS = Reach(Scope.WRITE, Scope.READ)


class Offered(Flag):
    MEMORY = auto()
    """At /api/mcp."""
    REPOSITORY = auto()
    """At /mcp, which passes its `repo` on as an argument of that name."""
    CHAT = auto()


class CamelOutput(Output):
    """A result with camelCase keys, as Eigen Mesh's tools give them. A field at its default is left out."""

    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True, serialize_by_alias=True)


@dataclass(frozen=True, kw_only=True)
class Tool(Generic[A, R]):
    name: str
    title: str
    description: str
    arguments: type[A]
    result: type[R]
    run: Callable[[Tenant, A], Awaitable[R]]
    reach: Reach
    destructive: bool = False
    """It changes or removes what is stored, rather than only adding to it."""
    idempotent: bool = False
    open_world: bool = False
    """It makes the server call another."""
    offered: Offered = Offered.MEMORY | Offered.CHAT
    render: Callable[[R], str] | None = None
    """The text that a model reads, if it should not be the result's JSON."""
    pin: Callable[[Tenant, A, Mapping[UUID, Thought]], Awaitable[A]] | None = None
    """For a call that runs later: spells out what it will write, based on the thoughts as they were read."""

    @property
    def read_only(self) -> bool:
        return self.reach.scopes == READS.scopes

    async def call(self, tenant: Tenant, arguments: Mapping[str, Any]) -> R:
        tenant.admit(self.reach)
        try:
            return await self.run(tenant, self.arguments.model_validate(arguments))
        except ValidationError as error:
            raise Invalid(explain(error)) from None

    def data_of(self, result: R) -> dict[str, Any]:
        """All that the text says must be here too: Claude Code shows its model nothing else."""
        return result.model_dump(mode="json", exclude_defaults=isinstance(result, CamelOutput))

    def text_of(self, result: R) -> str:
        return self.render(result) if self.render else to_json(self.data_of(result)).decode()


@cache
def tools_offered(where: Offered) -> Mapping[str, Tool[Any, Any]]:
    return {
        tool.name: tool for tool in exported("thoughtkeep.features.tools", "TOOLS") if where & tool.offered
    }
