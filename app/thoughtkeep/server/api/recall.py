"""Recall, and the feedback that tunes it."""

from uuid import UUID

from litestar import delete, get, post
from litestar.params import FromPath, JSONBody

from thoughtkeep.memory.recall import feedback, search, tuning
from thoughtkeep.memory.recall.schemas import Query, Recalled
from thoughtkeep.server.admission.access import EDITS, READS, READS_ACCOUNT, WRITES_ACCOUNT, CurrentTenant


@post("/api/recall", status_code=200, opt=READS)
async def recall(tenant: CurrentTenant, data: JSONBody[Query]) -> Recalled:
    """Find the thoughts that best answer a question, best first."""
    return await search.recall(tenant, data)


@post("/api/thoughts/{id:uuid}/feedback", opt=EDITS, status_code=200)
async def give_feedback(
    tenant: CurrentTenant, id: FromPath[UUID], data: JSONBody[feedback.Feedback]
) -> feedback.Standing:
    """Say whether a recalled thought was of use: an echo, or a fizzle."""
    return await feedback.give_feedback(tenant, id, data.used)


@get("/api/recall/weights", opt=READS_ACCOUNT)
async def get_weights(tenant: CurrentTenant) -> tuning.Tuning:
    """The weight of each ranking signal, as your feedback has moved it."""
    return await tuning.get_tuning(tenant)


@delete("/api/recall/weights", opt=WRITES_ACCOUNT)
async def reset_weights(tenant: CurrentTenant) -> None:
    """Go back to the default weights."""
    await tuning.reset_tuning(tenant)


routes = [recall, give_feedback, get_weights, reset_weights]
