"""The token and revocation endpoints."""

from collections.abc import Callable

from authlib.oauth2.rfc6749.util import extract_basic_authorization

from thoughtkeep.accounts.credentials import hash_secret
from thoughtkeep.accounts.oauth import grants
from thoughtkeep.accounts.oauth.clients import find_client
from thoughtkeep.accounts.oauth.protocol import Exchange, Message, Reply
from thoughtkeep.core.runtime import Runtime
from thoughtkeep.core.tenant import load_tenant


async def issue_tokens(runtime: Runtime, message: Message) -> Reply:
    """Exchange a code or a refresh token for a new pair of tokens."""
    field = "refresh_token" if message.payload.grant_type == "refresh_token" else "code"
    return await _settle(runtime, message, field, lambda exchange: exchange.create_token_response(message))


async def revoke_tokens(runtime: Runtime, message: Message) -> Reply:
    """End the grant that an access or refresh token belongs to (RFC 7009)."""
    return await _settle(
        runtime, message, "token", lambda exchange: exchange.create_endpoint_response("revocation", message)
    )


async def _settle(
    runtime: Runtime, message: Message, field: str, decide: Callable[[Exchange], Reply]
) -> Reply:
    client = await find_client(
        runtime, extract_basic_authorization(message.headers)[0] or message.payload.client_id
    )
    secret = message.form.get(field, "")
    async with runtime.database.shared() as db:
        owner = await db.first("SELECT * FROM find_oauth_grant(:hash)", hash=hash_secret(secret))
    if client is None or owner is None:
        return decide(Exchange(message.uri, client))
    tenant = await load_tenant(runtime, owner.user_id)
    async with tenant.transaction() as db:
        presented = await grants.lock_presented(db, tenant, owner.grant_id, secret)
        exchange = Exchange(message.uri, client, presented)
        reply = decide(exchange)
        if exchange.must_revoke:
            await grants.end_grant(db, owner.grant_id)
        elif presented and exchange.granted_scope is not None:
            reply.body = await grants.renew(db, tenant, client, presented, exchange.granted_scope)
    return reply
