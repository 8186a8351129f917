"""API keys."""

from collections.abc import Sequence
from datetime import UTC, datetime
from uuid import UUID

from pydantic import Field

from thoughtkeep.accounts.credentials import issue
from thoughtkeep.core.errors import Invalid
from thoughtkeep.core.fields import Input, Listed, Moment, Name, Output
from thoughtkeep.core.tenant import Scope, Tenant


class KeyRequest(Input):
    name: Name = "API key"
    """Thoughts that the key writes record this name."""
    scopes: Listed[Scope] = Field([Scope.READ, Scope.WRITE], min_length=1)
    spaces: Listed[Name] = []
    """Limits the key to these spaces, which must exist. Empty means all."""
    expires_at: Moment | None = None


class NewKey(Output):
    id: UUID
    api_key: str
    """Shown only this once."""


async def create_key(tenant: Tenant, request: KeyRequest, space_ids: Sequence[UUID] = ()) -> NewKey:
    """Make a key. `space_ids` are the ids of the request's spaces."""
    if space_ids and Scope.ADMIN in request.scopes:
        raise Invalid("The admin scope covers the whole account, so such a key cannot be limited to spaces.")
    expires_at = tenant.localize(request.expires_at)
    if expires_at and expires_at <= datetime.now(UTC):
        raise Invalid("expires_at: that time has passed, so the key would never work. Give a later one.")
    async with tenant.transaction() as db:
        issued = await issue(
            db,
            tenant,
            "key",
            request.name,
            scopes=request.scopes,
            space_ids=space_ids or None,
            expires_at=expires_at,
        )
    return NewKey(id=issued.id, api_key=issued.secret)
