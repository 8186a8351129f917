"""A repository's own memories, as a pack for others or as Markdown to read."""

from datetime import UTC, datetime

from pydantic import AliasChoices, Field

from thoughtkeep.core.errors import Invalid
from thoughtkeep.core.fields import Input, Listed, Name, Output, Reason, Tags, fold
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.coding.pack_file import MAX_ENTRIES, Pack, entry_of, write_pack
from thoughtkeep.features.coding.repository import GivenType, find_repository, type_of
from thoughtkeep.memory.thoughts.read import THOUGHT_COLUMNS, open_thought
from thoughtkeep.memory.thoughts.schemas import Thought


class PackChoice(Input):
    pack_id: str = Field(
        pattern=r"^[\w@][\w@./-]*$", max_length=200, validation_alias=AliasChoices("pack_id", "bundle_id")
    )
    """A short name such as `react-patterns`. The pack is mounted as `pack:` and this."""
    name: Name | None = None
    version: Name = "1.0.0"
    author: Name | None = None
    description: Reason | None = None
    types: Listed[GivenType] = Field([])
    """By default insights, procedures and heuristics."""
    tags: Tags = Field([])
    """Only memories that have one of these."""


class Exported(Output):
    memories: int
    content: str
    """The file's text."""


async def own_memories(tenant: Tenant, repo: str) -> list[Thought]:
    """A repository's live memories, oldest first, without those of its layers."""
    async with tenant.transaction() as db:
        space = await find_repository(db, tenant, repo)
        rows = await db.all(
            f"SELECT {THOUGHT_COLUMNS} FROM live_thought t WHERE space_id = :id ORDER BY captured_at, seq",
            id=space and space.id,
        )
    return await tenant.runtime.in_background(lambda: [open_thought(tenant, row) for row in rows])


async def export_pack(tenant: Tenant, repo: str, choice: PackChoice) -> Exported:
    """An `.eidet` file, with every counter at zero."""
    types = choice.types or ["insight", "procedure", "heuristic"]
    tags = set(map(fold, choice.tags))
    chosen = [
        thought
        for thought in await own_memories(tenant, repo)
        if type_of(thought.category) in types and (not tags or tags & set(map(fold, thought.tags)))
    ]
    if len(chosen) > MAX_ENTRIES:
        raise Invalid(f"A pack holds at most {MAX_ENTRIES:,} memories. Narrow it by `types` or `tags`.")
    pack = Pack(
        id=choice.pack_id,
        name=choice.name or choice.pack_id,
        version=choice.version,
        author=choice.author or "",
        description=choice.description,
        created_at=datetime.now(UTC).replace(microsecond=0),
        entries=[entry_of(thought, choice.pack_id) for thought in chosen],
    )
    return Exported(memories=len(chosen), content=write_pack(pack))


async def export_markdown(tenant: Tenant, repo: str) -> Exported:
    """One document, with a section for each type and its most important memories first."""
    memories = sorted(await own_memories(tenant, repo), key=lambda thought: -thought.importance)
    lines = [f"# Memories of {repo}"]
    for name in ("insight", "procedure", "heuristic", "observation"):
        if of_type := [thought for thought in memories if type_of(thought.category) == name]:
            lines += [f"\n## {name.capitalize()}s\n", *map(_item, of_type)]
    return Exported(memories=len(memories), content="\n".join(lines) + "\n")


def _item(thought: Thought) -> str:
    facts = ", ".join(filter(None, [f"{thought.captured_at:%Y-%m-%d}", thought.source, *thought.tags]))
    return "- " + f"{thought.text.strip()}\n*{facts}*".replace("\n", "\n  ")
