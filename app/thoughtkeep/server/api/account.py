"""The caller's own account, keys and spaces."""

from uuid import UUID

from litestar import delete, get, patch, post
from litestar.params import FromPath, JSONBody

from thoughtkeep.accounts import accounts, credentials, keys
from thoughtkeep.core.fields import Page
from thoughtkeep.core.tenant import Scope
from thoughtkeep.memory.spaces import spaces
from thoughtkeep.server.admission.access import OPERATOR, READS, CurrentRuntime, CurrentTenant, needs


@get("/api/account", opt=needs())
async def get_account(tenant: CurrentTenant) -> accounts.Account:
    """Whose key this is."""
    return await accounts.get_account(tenant)


@patch("/api/account", opt=needs(Scope.ADMIN))
async def change_account(tenant: CurrentTenant, data: JSONBody[accounts.AccountChange]) -> accounts.Account:
    """Set your time zone or language."""
    return await accounts.change_account(tenant, data)


@get("/api/keys", opt=needs(Scope.ADMIN))
async def list_keys(tenant: CurrentTenant) -> Page[credentials.Credential]:
    """Your API keys, without their secrets."""
    return Page(items=await credentials.list_credentials(tenant, "key"))


@post("/api/keys", opt=needs(Scope.ADMIN))
async def create_key(tenant: CurrentTenant, data: JSONBody[keys.KeyRequest]) -> keys.NewKey:
    """Make an API key."""
    return await keys.create_key(tenant, data, await spaces.space_ids(tenant, data.spaces))


@delete("/api/keys/{id:uuid}", opt=needs(Scope.ADMIN))
async def revoke_key(tenant: CurrentTenant, id: FromPath[UUID]) -> None:
    """Revoke an API key, at once."""
    await credentials.revoke(tenant, "key", id)


@get("/api/spaces", opt=READS)
async def list_spaces(tenant: CurrentTenant) -> Page[spaces.SpaceSummary]:
    """Your spaces, and how many thoughts each holds."""
    return Page(items=await spaces.list_spaces(tenant))


@get("/api/admin/users", opt=OPERATOR)
async def list_users(runtime: CurrentRuntime) -> Page[accounts.Account]:
    """Every account."""
    return Page(items=await accounts.list_accounts(runtime))


routes = [get_account, change_account, list_keys, create_key, revoke_key, list_spaces, list_users]
