"""Pin, remove, refile and correct the lines of the profile."""

from typing import Annotated
from uuid import UUID

from pydantic import AfterValidator, Field

from thoughtkeep.core.errors import Problem
from thoughtkeep.core.fields import AnyCase, Input, Name
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.capture.gates import check_writable
from thoughtkeep.memory.capture.store import store
from thoughtkeep.memory.capture.write import prepare_many
from thoughtkeep.memory.facts.noting import open_fact
from thoughtkeep.memory.facts.profile import State
from thoughtkeep.memory.facts.topics import PROFILE_TOPICS
from thoughtkeep.memory.facts.verdicts import link
from thoughtkeep.memory.spaces.spaces import exact_name
from thoughtkeep.memory.thoughts.read import get_thought, lock_thought
from thoughtkeep.memory.thoughts.schemas import Draft, Thought


def _known(topic: str) -> str:
    if topic not in PROFILE_TOPICS:
        raise ValueError("The profile has no such topic.")
    return topic


TopicName = Annotated[str, AfterValidator(_known), Field(json_schema_extra={"enum": list(PROFILE_TOPICS)})]


class Choice(Input):
    """What is left out stays as it is. Any thought can be given a line."""

    state: AnyCase[State] | None = None
    """A `pinned` line comes first in a context. Removing a line leaves its thought alone."""
    topic: TopicName | None = None


class Correction(Input):
    text: str
    """What is true now."""
    client_id: Name | None = None


async def choose(tenant: Tenant, thought_id: UUID, choice: Choice) -> None:
    async with tenant.transaction() as db:
        check_writable((await lock_thought(db, thought_id)).space_kind)
        await store_choice(db, tenant, thought_id, choice)


async def correct(tenant: Tenant, thought_id: UUID, correction: Correction) -> Thought:
    """Keep a new thought that outdates this one, and takes its place in the profile."""
    old = await get_thought(tenant, thought_id)
    draft = Draft(**vars(correction), space=await exact_name(tenant, old.space), speaker=old.speaker)
    (prepared,) = await prepare_many(tenant, [draft])
    if isinstance(prepared, Problem):
        raise prepared
    async with tenant.transaction() as db:
        (outcome,) = await store(db, tenant, [prepared])
        if isinstance(outcome, Problem):
            raise outcome
        await link(db, old.id, outcome.thought.id, "outdates")
        if line := await _line_of(db, tenant, old.id):
            await store_choice(db, tenant, outcome.thought.id, line)
    return outcome.thought


async def store_choice(db: Db, tenant: Tenant, thought_id: UUID, choice: Choice) -> None:
    await db.run(
        """
        INSERT INTO profile_choice AS c (space_id, thought_id, state, topic)
        SELECT space_id, id, coalesce(:state, 'shown'), :topic FROM thought WHERE id = :id
        ON CONFLICT (user_id, thought_id) DO UPDATE
        SET state = coalesce(:state, c.state), topic = coalesce(:topic, c.topic), chosen_at = now()
        """,
        id=thought_id,
        state=choice.state,
        topic=choice.topic and tenant.keys.seal(choice.topic, "profile_choice.topic", thought_id),
    )


async def _line_of(db: Db, tenant: Tenant, thought_id: UUID) -> Choice | None:
    row = await db.one(
        """
        SELECT state, topic, (SELECT content FROM fact WHERE thought_id = :id AND topic_key IS NOT NULL)
        FROM (SELECT) one LEFT JOIN profile_choice ON thought_id = :id
        """,
        id=thought_id,
    )
    if row.topic:
        return Choice(
            state=row.state, topic=tenant.keys.unseal(row.topic, "profile_choice.topic", thought_id)
        )
    if row.content:
        return Choice(state=row.state, topic=open_fact(tenant, thought_id, row.content).topic)
    return Choice(state=row.state) if row.state else None
