"""Signed-in browsers, and the reminders that they get."""

from uuid import UUID

from litestar import delete, get, post
from litestar.params import FromPath, JSONBody

from thoughtkeep.accounts import credentials
from thoughtkeep.core.fields import Page
from thoughtkeep.core.tenant import Scope
from thoughtkeep.features.reminders import subscriptions
from thoughtkeep.server.admission.access import CurrentTenant, needs


@get("/api/sessions", opt=needs(Scope.ADMIN))
async def list_sessions(tenant: CurrentTenant) -> Page[credentials.Credential]:
    """The browsers that are signed in to your account."""
    return Page(items=await credentials.list_credentials(tenant, "session"))


@delete("/api/sessions/{id:uuid}", opt=needs(Scope.ADMIN))
async def revoke_session(tenant: CurrentTenant, id: FromPath[UUID]) -> None:
    """Sign a browser out, at once."""
    await credentials.revoke(tenant, "session", id)


@get("/api/push-subscriptions", opt=needs(Scope.ADMIN))
async def list_push_subscriptions(tenant: CurrentTenant) -> subscriptions.Reminders:
    """The browsers that get your reminders, and the key to subscribe with."""
    return await subscriptions.list_subscriptions(tenant)


@post("/api/push-subscriptions", opt=needs(Scope.ADMIN))
async def add_push_subscription(
    tenant: CurrentTenant, data: JSONBody[subscriptions.PushDetails]
) -> subscriptions.Subscription:
    """Send reminders to a browser, for as long as the calling session or key lasts."""
    return await subscriptions.subscribe(tenant, data)


@delete("/api/push-subscriptions/{id:uuid}", opt=needs(Scope.ADMIN))
async def remove_push_subscription(tenant: CurrentTenant, id: FromPath[UUID]) -> None:
    """Stop sending reminders to a browser."""
    await subscriptions.unsubscribe(tenant, id)


routes = [
    list_sessions,
    revoke_session,
    list_push_subscriptions,
    add_push_subscription,
    remove_push_subscription,
]
