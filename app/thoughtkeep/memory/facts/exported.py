"""What the user decided, in an export. What was only concluded is concluded again."""

from collections.abc import Sequence
from uuid import UUID

from pydantic import AwareDatetime

from thoughtkeep.core.exports import Line, Part, Restoring
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.facts.choices import Choice, TopicName, store_choice
from thoughtkeep.memory.facts.judges import Kind
from thoughtkeep.memory.facts.profile import State
from thoughtkeep.memory.facts.successions import lock_successions
from thoughtkeep.memory.facts.verdicts import store_affirmation, store_link


class SavedVerdict(Line):
    """That a later thought outdates or finishes this one, or that nothing did until `held_at`."""

    thought_id: UUID
    kind: Kind
    by: UUID | None = None
    held_at: AwareDatetime | None = None


class SavedChoice(Line):
    thought_id: UUID
    state: State
    topic: TopicName | None = None


async def _read_verdicts(db: Db, tenant: Tenant) -> Sequence[SavedVerdict]:
    rows = await db.all(
        """
        SELECT earlier_id AS thought_id, kind, later_id AS by, NULL AS held_at
        FROM succession WHERE source = 'user'
        UNION ALL SELECT thought_id, kind, NULL, held_at FROM affirmation ORDER BY 1, 2, 3
        """
    )
    return [SavedVerdict(**row._asdict()) for row in rows]


async def _restore_verdict(db: Db, tenant: Tenant, line: SavedVerdict, restoring: Restoring) -> None:
    if line.by:
        own, others = await restoring.new_ties(line.thought_id, [line.by])
        if own and others:
            await lock_successions(db)
            await store_link(db, own, others[line.by], line.kind)
    elif line.held_at and (ids := await restoring.ids([line.thought_id])):
        await store_affirmation(db, ids[line.thought_id], line.kind, line.held_at)


async def _read_choices(db: Db, tenant: Tenant) -> Sequence[SavedChoice]:
    return [
        SavedChoice(
            thought_id=row.thought_id,
            state=row.state,
            topic=row.topic and tenant.keys.unseal(row.topic, "profile_choice.topic", row.thought_id),
        )
        for row in await db.all("SELECT * FROM profile_choice ORDER BY chosen_at")
    ]


async def _restore_choice(db: Db, tenant: Tenant, line: SavedChoice, restoring: Restoring) -> None:
    own = (await restoring.ids([line.thought_id])).get(line.thought_id)
    if own and not await db.value("SELECT true FROM profile_choice WHERE thought_id = :id", id=own):
        await store_choice(db, tenant, own, Choice(state=line.state, topic=line.topic))


PARTS = [
    Part("verdicts", ("succession", "affirmation"), SavedVerdict, _read_verdicts, _restore_verdict),
    Part("profile", ("profile_choice",), SavedChoice, _read_choices, _restore_choice),
]
LEFT_OUT = {"fact": "Derived again from the thoughts."}
