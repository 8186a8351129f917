"""What the status says about an account's providers."""

from thoughtkeep.core.llm.ledger import EMBEDDING, cap_reached
from thoughtkeep.core.llm.providers import provider_of
from thoughtkeep.core.llm.trust import Matter, where_ignored
from thoughtkeep.core.tenant import Tenant


async def degraded(tenant: Tenant) -> list[str]:
    """A cap that is reached, each purpose whose latest call failed within a day, and a model too weak."""
    provider = await provider_of(tenant)
    in_use = [*(provider.purposes if provider else ())]
    if not in_use and not tenant.settings.remote_embedding_model:
        return []
    async with tenant.transaction() as db:
        failures = await db.all(
            "SELECT purpose, detail FROM llm_failure"
            " WHERE purpose = ANY (:purposes) AND failed_at > now() - interval '1 day' ORDER BY purpose",
            purposes=[*in_use, EMBEDDING],
        )
        ignored = await where_ignored(db, tenant, provider, *Matter) if provider else []
    sentences = [f"The latest LLM call ({failure.purpose}) failed. {failure.detail}" for failure in failures]
    sentences += ignored
    if provider and in_use and (reason := await cap_reached(tenant, provider)):
        sentences.append(reason)
    return sentences
