"""Keeps what a person tells a chat app of lasting things, in their own words."""

import hashlib
import json
from collections.abc import Sequence

from thoughtkeep.core.errors import Conflict, Gone, Problem
from thoughtkeep.core.fields import fold
from thoughtkeep.core.inference.gist import GistModel
from thoughtkeep.core.tenant import Scope, Tenant
from thoughtkeep.language.telling import Told, told_in
from thoughtkeep.memory.capture.repeats import find_same_text
from thoughtkeep.memory.capture.write import capture_many
from thoughtkeep.memory.spaces.spaces import find_space
from thoughtkeep.memory.thoughts.read import load_thoughts
from thoughtkeep.memory.thoughts.schemas import Draft

TAG = "chat"
MOST_A_TURN = 20
# Set by hand. The model learnt from notes and takes "hi" for a fact, so it judges only what `told_in` finds.
LEAST_LASTING = 0.45


async def keep_lasting(tenant: Tenant, newest: Sequence[str], history: Sequence[str]) -> list[str]:
    """Keep what the `newest` of the user's messages in `history` tell. Gives a sentence for what failed."""
    told = [each for text in newest[-MOST_A_TURN:] for each in told_in(text)][:MOST_A_TURN]
    if not (told and tenant.grant.allows(Scope.OBSERVE)):
        return []
    model = tenant.runtime.models.gist_model(tenant.language)
    if model is None:
        return ["Nothing was remembered from this message, since the gist model is off or not loaded."]
    texts = await _not_yet_known(tenant, await tenant.runtime.in_background(_lasting, model, told))
    # The same turn sent again has the same ids, and so what was deleted meanwhile stays deleted.
    turn = hashlib.sha256(json.dumps(history).encode()).hexdigest()
    drafts = [
        Draft(
            text=text,
            tags=[TAG],
            client_id=f"chat:{hashlib.sha256(json.dumps([turn, text]).encode()).hexdigest()}",
        )
        for text in texts
    ]
    refused = [each for each in await capture_many(tenant, drafts) if isinstance(each, Problem)]
    return [
        f"A sentence was not remembered. {each.detail}"
        for each in refused
        if not isinstance(each, Gone | Conflict)
    ]


def _lasting(model: GistModel, told: Sequence[Told]) -> list[str]:
    kept = {
        fold(each.text): each.text
        for each in told
        if each.to_remember or model.of_question(each.text).traits.lasting >= LEAST_LASTING
    }
    return list(kept.values())


async def _not_yet_known(tenant: Tenant, texts: Sequence[str]) -> list[str]:
    """One that was said before and then outdated is news again."""
    async with tenant.transaction() as db:
        space = await find_space(db, tenant, None)
        same = {text: await find_same_text(db, tenant, space.id, text) for text in sorted(texts) if space}
        known = await load_thoughts(db, tenant, list(filter(None, same.values())))
    standing = {each.id for each in known.values() if not each.outdated_by}
    return [text for text in texts if same.get(text) not in standing]
