"""What enrichment made of a thought, its progress, and cleaning up its text."""

from uuid import UUID

from litestar import get, post
from litestar.params import FromPath, JSONBody
from litestar.response import Stream

from thoughtkeep.memory.enrich import interpret
from thoughtkeep.memory.enrich.progress import NDJSON, stage_lines
from thoughtkeep.memory.enrich.understanding import Understanding, understand
from thoughtkeep.memory.thoughts.read import get_thought
from thoughtkeep.memory.thoughts.schemas import Thought
from thoughtkeep.server.admission.access import EDITS, READS, CurrentTenant


@get("/api/thoughts/{id:uuid}/understanding", opt=READS)
async def get_understanding(tenant: CurrentTenant, id: FromPath[UUID]) -> Understanding:
    """A thought's one-liner, summary, parts, entities, events and links."""
    return await understand(tenant, id)


@get("/api/thoughts/{id:uuid}/stages", opt=READS, media_type=NDJSON)
async def stream_stages(tenant: CurrentTenant, id: FromPath[UUID]) -> Stream:
    """A line of JSON for each stage that the thought reaches, until it is fully enriched."""
    await get_thought(tenant, id)  # A 404 has to come before the stream begins.
    return Stream(stage_lines(tenant, id), media_type=NDJSON)


@post("/api/thoughts/{id:uuid}/interpret", opt=EDITS, status_code=200)
async def interpret_thought(tenant: CurrentTenant, id: FromPath[UUID]) -> interpret.Proposal:
    """Propose a cleaned-up text, and say whether it deviates. Nothing changes."""
    return await interpret.propose(tenant, id)


@post("/api/thoughts/{id:uuid}/interpret/confirm", opt=EDITS, status_code=200)
async def confirm_interpretation(
    tenant: CurrentTenant, id: FromPath[UUID], data: JSONBody[interpret.Confirmation]
) -> Thought:
    """Make a proposed text the next version. `raw_text` stays as it was sent."""
    return await interpret.confirm(tenant, id, data)


routes = [get_understanding, stream_stages, interpret_thought, confirm_interpretation]
