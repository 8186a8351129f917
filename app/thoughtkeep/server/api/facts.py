"""The profile, and the user's last word on what is true."""

from uuid import UUID

from litestar import get, patch, post
from litestar.di import NamedDependency
from litestar.params import FromPath, JSONBody

from thoughtkeep.memory.facts import choices, profile, verdicts
from thoughtkeep.memory.facts.profile import Profile, When
from thoughtkeep.memory.thoughts.schemas import Thought
from thoughtkeep.server.admission.access import EDITS, READS, CurrentTenant
from thoughtkeep.server.admission.queries import QueryModel


@get("/api/profile", opt=READS, dependencies={"when": QueryModel(When)})
async def get_profile(tenant: CurrentTenant, when: NamedDependency[When]) -> Profile:
    """What is true of you, each line resting on a thought of yours."""
    return await profile.get_profile(tenant, when)


@get("/api/profile/topics/{topic:str}", opt=READS, dependencies={"when": QueryModel(When)})
async def get_topic_history(
    tenant: CurrentTenant, topic: FromPath[str], when: NamedDependency[When]
) -> Profile:
    """What you have said on one topic of the profile, outdated or not, newest first."""
    return await profile.get_topic_history(tenant, topic, when)


@patch("/api/profile/{id:uuid}", opt=EDITS, status_code=204)
async def change_profile_line(
    tenant: CurrentTenant, id: FromPath[UUID], data: JSONBody[choices.Choice]
) -> None:
    """Pin, remove or refile the line of the thought with this id."""
    await choices.choose(tenant, id, data)


@post("/api/thoughts/{id:uuid}/verdict", opt=EDITS, status_code=200)
async def settle_thought(
    tenant: CurrentTenant, id: FromPath[UUID], data: JSONBody[verdicts.Verdict]
) -> Thought:
    """Say that a thought is still true or outdated, or that a task is done or not."""
    return await verdicts.decide(tenant, id, data)


@post("/api/thoughts/{id:uuid}/correction", opt=EDITS)
async def correct_thought(
    tenant: CurrentTenant, id: FromPath[UUID], data: JSONBody[choices.Correction]
) -> Thought:
    """Capture what is true instead. The new thought outdates this one, and is the reply."""
    return await choices.correct(tenant, id, data)


@get("/api/doubts", opt=READS)
async def list_doubts(tenant: CurrentTenant) -> verdicts.Doubts:
    """A few thoughts that a later one may outdate or report done, the likeliest first."""
    return await verdicts.list_doubts(tenant)


routes = [get_profile, get_topic_history, change_profile_line, settle_thought, correct_thought, list_doubts]
