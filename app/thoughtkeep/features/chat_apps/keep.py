"""Keeps what a person tells a chat app of lasting things, in their own words."""

import hashlib
import json
from collections.abc import Sequence
from datetime import UTC, datetime

from thoughtkeep.core.errors import Conflict, Gone, Problem
from thoughtkeep.core.fields import fold
from thoughtkeep.core.inference.embedder import Embedder
from thoughtkeep.core.inference.gist import GistModel
from thoughtkeep.core.inference.models import ENGLISH
from thoughtkeep.core.tenant import Scope, Tenant
from thoughtkeep.language.telling import Told, told_in
from thoughtkeep.memory.capture.judges import LEAST, chance
from thoughtkeep.memory.capture.passwords import mask_passwords
from thoughtkeep.memory.capture.repeats import find_same_text
from thoughtkeep.memory.capture.write import capture_many
from thoughtkeep.memory.spaces.spaces import find_space
from thoughtkeep.memory.thoughts.schemas import Draft

TAG = "chat"
MOST_A_TURN = 20
# The gist model learnt from notes: it takes "I made a typo" for a fact, and "I sold my car" for a passing
# event. So a judge that learnt from chat has the larger say, on what `told_in` finds.
SHARE_OF_GIST = 0.35


async def keep_lasting(tenant: Tenant, newest: Sequence[str], history: Sequence[str]) -> list[str]:
    """Keep what the `newest` of the user's messages in `history` tell. Gives a sentence for what failed."""
    told = [each for text in newest[-MOST_A_TURN:] for each in told_in(text)][:MOST_A_TURN]
    if not (told and tenant.grant.allows(Scope.OBSERVE)):
        return []
    model = tenant.runtime.models.gist_model(tenant.language)
    if model is None:
        return ["Nothing was remembered from this message, since the gist model is off or not loaded."]
    embedder = tenant.runtime.models.embedder(ENGLISH)
    texts = await _not_yet_known(tenant, await tenant.runtime.in_background(_lasting, model, embedder, told))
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


def _lasting(model: GistModel, embedder: Embedder | None, told: Sequence[Told]) -> list[str]:
    def lasts(text: str) -> bool:
        if mask_passwords(text) != text:
            return False
        by_gist = float(model.of_question(text).traits.lasting)
        return SHARE_OF_GIST * by_gist + (1 - SHARE_OF_GIST) * chance(embedder, "life", text) >= LEAST["life"]

    kept = {fold(each.text): each.text for each in told if each.to_remember or lasts(each.text)}
    return list(kept.values())


async def _not_yet_known(tenant: Tenant, texts: Sequence[str]) -> list[str]:
    now = datetime.now(UTC)
    async with tenant.transaction() as db:
        if not (space := await find_space(db, tenant, None)):
            return list(texts)
        known = {text for text in sorted(texts) if await find_same_text(db, tenant, space.id, text, at=now)}
    return [text for text in texts if text not in known]
