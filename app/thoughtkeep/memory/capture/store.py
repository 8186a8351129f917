"""Every new thought passes through `store`: its row, its postings, its jobs and the operator's hook."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from uuid import UUID

from thoughtkeep.core import hooks
from thoughtkeep.core.errors import Conflict, DatabaseUnavailable, NotFound, Problem
from thoughtkeep.core.inference.models import ENGLISH
from thoughtkeep.core.jobs.kinds import Job
from thoughtkeep.core.jobs.queue import Priority, enqueue
from thoughtkeep.core.store.database import Db, Row
from thoughtkeep.core.tenant import Scope, Tenant
from thoughtkeep.memory.capture.gates import check_category, check_writable
from thoughtkeep.memory.capture.noise_gate import refuse_noise
from thoughtkeep.memory.capture.prepare import PreparedDraft
from thoughtkeep.memory.capture.repeats import (
    client_id_taken,
    find_retries,
    find_same_text,
    strengthen,
    told_of,
)
from thoughtkeep.memory.index.terms import index_terms
from thoughtkeep.memory.ontology.kinds import category_names
from thoughtkeep.memory.spaces.spaces import Space, SpaceKind, ensure_space
from thoughtkeep.memory.thoughts.read import load_thoughts
from thoughtkeep.memory.thoughts.rows import Arrival, insert_thoughts
from thoughtkeep.memory.thoughts.schemas import Labels, Thought

# More than this at once is a load, and must not keep anybody's single thought waiting.
MOST_LIVE = 20

DIRECT = Arrival()


@dataclass(frozen=True, slots=True)
class CapturedThought:
    thought: Thought
    created: bool
    """False for a retry, or an agent's repeat: `thought` is then the first one."""


Outcome = CapturedThought | Problem


@dataclass
class _Context:
    """What a batch has looked up and decided so far."""

    arrival: Arrival
    categories: set[str]
    replaceable: dict[UUID, Row]
    spaces: dict[tuple[str | None, SpaceKind | None], Space] = field(default_factory=dict)
    texts: dict[tuple[UUID, bytes], UUID] = field(default_factory=dict)


async def store(
    db: Db, tenant: Tenant, prepared: Sequence[PreparedDraft], arrival: Arrival = DIRECT
) -> list[Outcome]:
    """Keep what can be kept, and give each draft's outcome in order."""
    # Locked first, so that a retry which races its original sees it below.
    replaceable = await _lock_replaceable(db, prepared)
    earlier = await find_retries(db, tenant, prepared)
    categories = await category_names(db, tenant) if any(each.draft.category for each in prepared) else set()
    context = _Context(arrival, categories, replaceable)
    new: list[PreparedDraft] = []
    repeats: dict[UUID, UUID] = {}
    for each in (each for each in prepared if each.id not in earlier):
        try:
            if first := await _admit(db, tenant, each, context):
                repeats[each.id] = first
            else:
                new.append(each)
        except DatabaseUnavailable:
            raise
        except Problem as problem:
            earlier[each.id] = problem

    created = await _insert(db, tenant, new, arrival)
    earlier |= await find_retries(db, tenant, [each for each in new if each.id not in created])
    for first in repeats.values():
        await strengthen(db, first)
    if repeats:
        firsts = await load_thoughts(db, tenant, list(repeats.values()))
        earlier |= {
            each.id: told_of(tenant, each, firsts[repeats[each.id]])
            for each in prepared
            if each.id in repeats and repeats[each.id] in firsts
        }

    def outcome(each: PreparedDraft) -> Outcome:
        found = created.get(each.id) or earlier.get(each.id) or client_id_taken()
        return found if isinstance(found, Problem) else CapturedThought(found, each.id in created)

    return [outcome(each) for each in prepared]


async def _admit(db: Db, tenant: Tenant, prepared: PreparedDraft, context: _Context) -> UUID | None:
    """Place a draft in its space, or refuse it. Gives the thought that it only repeats, if there is one."""
    draft = prepared.draft
    check_category(tenant, draft.category, context.categories)
    # What a person tells their `diary` must not reach the agents that work in a folder of that name.
    kind: SpaceKind | None = (
        "personal" if context.arrival.origin == "direct" and draft.author != "agent" else None
    )
    if (draft.space, kind) not in context.spaces:
        context.spaces[draft.space, kind] = await ensure_space(db, tenant, draft.space, kind)
    space = context.spaces[draft.space, kind]
    prepared.row["space_id"] = space.id
    if context.arrival.origin not in ("pack", "import"):
        check_writable(space.kind)
    is_agents = space.kind == "repository" and draft.author == "agent" and context.arrival.origin == "direct"
    if is_agents:
        await tenant.runtime.in_background(refuse_noise, draft.text, tenant.runtime.models.embedder(ENGLISH))
    if draft.supersedes:
        _check_replaceable(tenant, context.replaceable.pop(draft.supersedes, None))
    elif is_agents:
        place = (space.id, prepared.row["content_key"])
        at = prepared.row["captured_at"]
        if first := context.texts.get(place) or await find_same_text(db, tenant, space.id, draft.text, at=at):
            return first
        context.texts[place] = prepared.id
    return None


async def _lock_replaceable(db: Db, prepared: Sequence[PreparedDraft]) -> dict[UUID, Row]:
    if not (ids := [each.draft.supersedes for each in prepared if each.draft.supersedes]):
        return {}
    rows = await db.all(
        """
        SELECT id, superseded_by, (SELECT kind FROM space WHERE id = t.space_id) AS space_kind,
               (SELECT id FROM thought WHERE id = t.superseded_by) AS successor
        FROM thought t WHERE id = ANY(:ids) ORDER BY id FOR NO KEY UPDATE OF t
        """,
        ids=ids,
    )
    return {row.id: row for row in rows}


def _check_replaceable(tenant: Tenant, old: Row | None) -> None:
    if old is None:
        raise NotFound("supersedes: you have no thought with that id to replace.", code="thought_not_found")
    check_writable(old.space_kind)
    if old.superseded_by:
        successor = (tenant.grant.allows(Scope.READ) and old.successor) or "another"
        raise Conflict(
            f"supersedes: that thought was already replaced by {successor}. Supersede that one.",
            code="already_superseded",
        )


async def _insert(
    db: Db, tenant: Tenant, new: Sequence[PreparedDraft], arrival: Arrival
) -> dict[UUID, Thought]:
    if not new:
        return {}
    created = await insert_thoughts(db, tenant, [each.row for each in new], arrival)
    await index_terms(db, [each.terms for each in new if each.id in created])
    is_load = len(created) > MOST_LIVE or arrival.origin == "import"
    # A page is fetched first, and a file read.
    ready = [each.id for each in created.values() if not Labels(file=each.file, link=each.link).awaits_file]
    await enqueue(db, Job.EMBED, ready, priority=Priority.BULK if is_load else Priority.LIVE)
    for thought in created.values():
        payload = partial(dict[str, object], user_id=tenant.id, thought=thought)
        db.after_commit.append(partial(hooks.after, tenant.settings, "postStore", payload))
    return created
