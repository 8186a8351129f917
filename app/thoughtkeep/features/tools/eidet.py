"""Eidet's thirteen tools, under their own names and arguments, so that rule files work unchanged."""

from collections.abc import Awaitable, Callable
from typing import Annotated, Any, Self, TypeVar

from pydantic import AfterValidator, BaseModel, Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from thoughtkeep.core.errors import Invalid
from thoughtkeep.core.fields import Input, Name
from thoughtkeep.core.tenant import Reach, Tenant
from thoughtkeep.features.coding import context, export, intake, linked_repos, memories, packs, search, upkeep
from thoughtkeep.features.tools.tool import EDITS, OBSERVES, READS, Offered, Tool
from thoughtkeep.memory.recall.feedback import Standing
from thoughtkeep.memory.sleep.runs import Run

R = TypeVar("R", bound=BaseModel)


def _refuse_path(path: str | None) -> None:
    if path:
        raise ValueError(
            "the server never opens a path. Over HTTP, send a file's text as `content`, and take an export "
            "from the reply's `content`; or use the stdio bridge, `thoughtkeep mcp`"
        )


BridgePath = Annotated[str | None, AfterValidator(_refuse_path)]


class InRepository(Input):
    repo: SkipJsonSchema[Name]

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, arguments: dict[str, Any]) -> dict[str, Any]:
        if not arguments.get("repo"):
            raise Invalid("No repository was named. Connect to /mcp?repo=NAME, or through `thoughtkeep mcp`.")
        # Models send null for an argument that they mean to leave out.
        return {name: value for name, value in arguments.items() if value is not None}


class Store(memories.NewMemory, InRepository): ...


class Recall(search.Search, InRepository):
    cross_repo: bool = True
    """Also search the user's other repositories."""


class GetContext(context.Budget, InRepository): ...


class Feedback(memories.Verdict, InRepository): ...


class Forget(memories.Forgetting, InRepository): ...


class History(memories.MemoryId, InRepository): ...


class Link(linked_repos.NewLink, InRepository): ...


class Upkeep(upkeep.Upkeep, InRepository): ...


class Intake(intake.Intake, InRepository):
    path: BridgePath = None
    """Stdio only: a file or folder. By default CLAUDE.md, AGENTS.md, README.md and the manifests."""
    pattern: str = "*.md"
    """Which of the folder's files."""
    recursive: bool = True


class Export(InRepository):
    output_path: BridgePath = None
    """Stdio only: the file to write. Without it, the reply holds the text."""


class PackExport(export.PackChoice, Export): ...


class PackImport(packs.PackImport, InRepository):
    path: BridgePath = None
    """Stdio only: the `.eidet` file."""
    content: str | dict[str, Any] = ""
    """In place of `path`: that file's text."""

    @model_validator(mode="after")
    def _has_a_pack(self) -> Self:
        # Not `required` in the schema, or a client would make its model send the text beside the path.
        if not self.content:
            raise ValueError("give the pack's `path` over stdio, or else its text as `content`")
        return self


class File(export.Exported):
    path: str | None = Field(None, description="Where the bridge wrote it; `content` is then empty.")


async def _export(tenant: Tenant, repo: str, arguments: Export) -> File:
    return File(**vars(await export.export_markdown(tenant, repo)))


async def _export_pack(tenant: Tenant, repo: str, arguments: PackExport) -> File:
    return File(**vars(await export.export_pack(tenant, repo, arguments)))


def _tool(
    name: str,
    title: str,
    description: str,
    use_case: Callable[[Tenant, str, Any], Awaitable[R]],
    arguments: type[InRepository],
    result: type[R],
    reach: Reach,
    **traits: Any,
) -> Tool[InRepository, R]:
    return Tool(
        name=f"eidet_{name}",
        title=title,
        description=description,
        arguments=arguments,
        result=result,
        run=lambda tenant, given: use_case(tenant, given.repo, given),
        reach=reach,
        offered=Offered.REPOSITORY,
        **traits,
    )


TOOLS = [
    _tool(
        "context",
        "Load the context",
        "Call this first in a session. It gives what matters most about this repository in a few hundred "
        "tokens: [I] insights, [P] procedures, [H] heuristics and [O] observations.",
        context.get_context,
        GetContext,
        context.Context,
        READS,
        render=lambda result: result.text,
    ),
    _tool(
        "recall",
        "Recall memories",
        "Search what earlier sessions learned, by meaning and by words. Call it before you investigate a "
        "fault or change unfamiliar code. A result with a `layer` was written elsewhere: weigh it as such.",
        search.search_memories,
        Recall,
        search.Matches,
        READS,
    ),
    _tool(
        "store",
        "Store a memory",
        "Keep one thing that would save a later session time, and that the code does not say. Plans, status "
        "reports, raw output and secrets are refused. The reply names a similar memory, if there is one.",
        memories.store_memory,
        Store,
        memories.Stored,
        OBSERVES,
    ),
    _tool(
        "feedback",
        "Rate a memory",
        "Say whether a recalled memory helped. It then ranks higher or lower for everyone after you.",
        memories.judge_memory,
        Feedback,
        Standing,
        EDITS,
    ),
    _tool(
        "forget",
        "Forget a memory",
        "Move a wrong or useless memory to the trash. To correct one, store the new text with `supersedes`.",
        memories.forget_memory,
        Forget,
        memories.Memory,
        EDITS,
        destructive=True,
        idempotent=True,
    ),
    _tool(
        "history",
        "Trace a memory",
        "Show a memory whole, with those that it replaced and those that replaced it, oldest first.",
        memories.trace_memory,
        History,
        memories.Lineage,
        READS,
    ),
    _tool(
        "intake",
        "Take in project files",
        "Turn the sections of documentation and manifests into memories. Running it again supersedes the "
        "sections that changed, retires those that are gone, and adds nothing else.",
        intake.take_in,
        Intake,
        intake.IntakeReport,
        EDITS,
        idempotent=True,
    ),
    _tool(
        "link",
        "Link repositories",
        "Record how this repository relates to another. Recall then ranks that one's memories above other "
        "repositories'.",
        linked_repos.link_repository,
        Link,
        linked_repos.Link,
        EDITS,
        idempotent=True,
    ),
    _tool(
        "consolidate",
        "Consolidate observations",
        "Draw insights from groups of related observations now. It also happens by itself.",
        upkeep.consolidate,
        Upkeep,
        Run,
        EDITS,
        idempotent=True,
    ),
    _tool(
        "maintenance",
        "Tidy the memory",
        "Expire memories that are past their time, and fold near-duplicates, now. It also runs nightly.",
        upkeep.maintain,
        Upkeep,
        Run,
        EDITS,
        destructive=True,
        idempotent=True,
    ),
    _tool(
        "export",
        "Export as Markdown",
        "Give this repository's memories as one Markdown document.",
        _export,
        Export,
        File,
        READS,
        render=lambda result: result.content,
    ),
    _tool(
        "pack_export",
        "Export a pack",
        "Make an `.eidet` pack of this repository's memories, which others can mount.",
        _export_pack,
        PackExport,
        File,
        READS,
        render=lambda result: result.content,
    ),
    _tool(
        "pack_import",
        "Import a pack",
        "Mount an `.eidet` pack as a read-only layer of this repository. Entries that are there are skipped.",
        packs.import_pack,
        PackImport,
        packs.PackReport,
        EDITS,
        idempotent=True,
    ),
]
