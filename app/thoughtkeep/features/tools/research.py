"""`search` and `fetch`, in the shape that ChatGPT's deep research and company knowledge need."""

import textwrap
from uuid import UUID

from pydantic import Field

from thoughtkeep.core.fields import Input, Output
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.files.contents import get_contents
from thoughtkeep.features.tools.tool import READS, Offered, Tool
from thoughtkeep.memory.recall.schemas import Query, Result
from thoughtkeep.memory.recall.search import recall
from thoughtkeep.memory.recall.weights import DEFAULT_THRESHOLD
from thoughtkeep.memory.thoughts.read import get_thought
from thoughtkeep.memory.thoughts.schemas import Thought

TITLE_LENGTH = 120


class SearchArguments(Input):
    query: str


class Citation(Output):
    id: UUID
    title: str
    url: str


class SearchResults(Output):
    results: list[Citation]
    degraded: list[str]


class FetchArguments(Input):
    id: UUID
    section: int = Field(1, ge=1)
    """Of a long file."""


class Fetched(Citation):
    text: str
    metadata: dict[str, str]


async def search(tenant: Tenant, arguments: SearchArguments) -> SearchResults:
    recalled = await recall(
        tenant, Query(query=arguments.query, all_spaces=True, threshold=DEFAULT_THRESHOLD)
    )
    return SearchResults(
        results=[_cite(tenant, each) for each in recalled.results], degraded=recalled.degraded
    )


async def fetch(tenant: Tenant, arguments: FetchArguments) -> Fetched:
    thought = await get_thought(tenant, arguments.id)
    described = {"captured_at", "space", "category", "author", "status", "superseded_by", "trashed_at"}
    concluded = {"outdated_by", "finished_by"}
    metadata = thought.model_dump(mode="json", include=described | concluded, exclude_none=True)
    texts = [thought.text]
    if thought.file and not thought.file.transcribed_in:
        contents = await get_contents(tenant, thought.id, arguments.section)
        texts += (f"[{each.cited() or thought.file.name}]\n{each.text}" for each in contents.sections)
        more = {
            "file": thought.file.name,
            "sections": thought.file.sections,
            "next_section": contents.next_section,
        }
        metadata |= {name: str(value) for name, value in more.items() if value}
    return Fetched(**dict(_cite(tenant, thought)), text="\n\n".join(texts), metadata=metadata)


def url_of(tenant: Tenant, thought: Thought) -> str:
    """The thought's page. For a hit in a file, it opens at the passage."""
    place = thought.place.address if isinstance(thought, Result) and thought.place else ""
    return f"{tenant.origin}/thoughts/{thought.id}{place}"


def _cite(tenant: Tenant, thought: Thought) -> Citation:
    opening = " ".join(thought.text[: TITLE_LENGTH * 2].split())
    title = thought.title or textwrap.wrap(opening or "…", TITLE_LENGTH)[0]
    if isinstance(thought, Result) and (cited := thought.cited_file()):
        title = cited if cited.startswith(title) else f"{title} ({cited})"
    return Citation(id=thought.id, title=title, url=url_of(tenant, thought))


TOOLS = [
    Tool(
        name="search",
        title="Search memory",
        description="Search all memory for links to cite. Otherwise prefer retrieve_thoughts.",
        arguments=SearchArguments,
        result=SearchResults,
        run=search,
        reach=READS,
        offered=Offered.MEMORY,
    ),
    Tool(
        name="fetch",
        title="Fetch a search result",
        description="Get the whole text of a result of search, with its link.",
        arguments=FetchArguments,
        result=Fetched,
        run=fetch,
        reach=READS,
        offered=Offered.MEMORY,
    ),
]
