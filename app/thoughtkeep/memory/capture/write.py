"""Keep a thought, make it findable by keyword, and queue its enrichment. No model is called."""

from collections.abc import Sequence

from thoughtkeep.core import hooks
from thoughtkeep.core.errors import Problem
from thoughtkeep.core.runtime import SHORT_TEXT
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.capture.prepare import PreparedDraft, prepare
from thoughtkeep.memory.capture.store import DIRECT, CapturedThought, Outcome, store
from thoughtkeep.memory.thoughts.rows import Arrival
from thoughtkeep.memory.thoughts.schemas import Draft

# Preparing more than this would hold up the event loop.
INLINE_DRAFTS = 5


async def capture(tenant: Tenant, draft: Draft, arrival: Arrival = DIRECT) -> CapturedThought:
    """Keep one thought. When this returns, it is committed."""
    (outcome,) = await capture_many(tenant, [draft], arrival)
    if isinstance(outcome, Problem):
        raise outcome
    return outcome


async def capture_many(tenant: Tenant, drafts: Sequence[Draft], arrival: Arrival = DIRECT) -> list[Outcome]:
    """Keep thoughts in one transaction. One that is refused stops none of the others."""
    checked = await prepare_many(tenant, drafts)
    outcomes: list[Outcome] = []
    if passed := [each for each in checked if isinstance(each, PreparedDraft)]:
        async with tenant.transaction() as db:
            outcomes = await store(db, tenant, passed, arrival)
    stored = iter(outcomes)
    return [next(stored) if isinstance(each, PreparedDraft) else each for each in checked]


async def prepare_many(tenant: Tenant, drafts: Sequence[Draft]) -> list[PreparedDraft | Problem]:
    """Pass drafts through the gates and the operator's hook, ready for `store`."""
    heavy = len(drafts) > INLINE_DRAFTS or sum(map(_bytes, drafts)) > SHORT_TEXT
    checked = await tenant.runtime.in_background_if(heavy, _prepare_each, tenant, drafts)
    return [await _ask_hook(tenant, each) if isinstance(each, PreparedDraft) else each for each in checked]


def _bytes(draft: Draft) -> int:
    """Of all that is analysed, as far as it matters."""
    texts = [each for each in (*vars(draft).values(), *draft.tags) if isinstance(each, str)]
    return sum(len(text[: SHORT_TEXT + 1].encode(errors="replace")) for text in texts)


def _prepare_each(tenant: Tenant, drafts: Sequence[Draft]) -> list[PreparedDraft | Problem]:
    checked: list[PreparedDraft | Problem] = []
    for draft in drafts:
        try:
            checked.append(prepare(tenant, draft))
        except Problem as problem:
            checked.append(problem)
    return checked


async def _ask_hook(tenant: Tenant, prepared: PreparedDraft) -> PreparedDraft | Problem:
    try:
        await hooks.before(
            tenant.settings, "preStore", lambda: {"user_id": tenant.id, "thought": prepared.draft}
        )
    except Problem as problem:
        return problem
    return prepared
