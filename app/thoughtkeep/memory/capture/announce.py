"""Tell the operator's hook of stored thoughts. Whoever calls `store` does so once it has committed."""

from collections.abc import Iterable
from functools import partial

from thoughtkeep.core import hooks
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.capture.store import Captured, Outcome


def announce(tenant: Tenant, outcomes: Iterable[Outcome]) -> None:
    """Start `postStore` for each new thought."""
    for outcome in outcomes:
        if isinstance(outcome, Captured) and outcome.created:
            payload = partial(dict[str, object], user_id=tenant.id, thought=outcome.thought)
            hooks.after(tenant.settings, "postStore", payload)
