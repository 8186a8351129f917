"""The authorization endpoint: check what an app asks for, and act on the user's answer."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from authlib.oauth2 import OAuth2Error

from thoughtkeep.accounts.oauth.clients import Client, find_client
from thoughtkeep.accounts.oauth.grants import Terms, save_grant
from thoughtkeep.accounts.oauth.protocol import ENDPOINTS, Exchange, Message, Reply, returns_to
from thoughtkeep.core.errors import Invalid
from thoughtkeep.core.tenant import Scope, Tenant


@dataclass(frozen=True)
class ConsentRequest:
    """A sound request, which waits for the user's answer."""

    client: Client
    redirect_uri: str
    wants_to_write: bool
    message: Message
    exchange: Exchange
    grant: Any

    @property
    def returns_to(self) -> str:
        return returns_to(self.redirect_uri)


async def examine(tenant: Tenant, message: Message) -> ConsentRequest | Reply:
    """Gives a Reply that sends the app its error, if the request is wrong but its redirect can be trusted."""
    client = await find_client(tenant.runtime, message.payload.client_id)
    if client is None:
        raise Invalid(
            "This app is not registered here, or no longer. Remove the connection, and add it again.",
            code="invalid_client",
        )
    exchange = Exchange(message.uri, client)
    try:
        grant = exchange.get_consent_grant(message, tenant)
    except OAuth2Error as error:
        if not error.redirect_uri:
            raise
        return exchange.handle_error_response(message, error)
    assert grant.redirect_uri is not None
    asked = set((message.payload.scope or "").split())
    return ConsentRequest(
        client, grant.redirect_uri, Scope.WRITE in asked or Scope.READ not in asked, message, exchange, grant
    )


async def allow(
    tenant: Tenant, asking: ConsentRequest, *, write: bool, space_ids: list[UUID] | None
) -> Reply:
    reply = asking.exchange.create_authorization_response(asking.message, tenant, asking.grant)
    if asking.exchange.code:
        terms = Terms(
            client_id=asking.client.id,
            name=asking.client.name,
            returns_to=asking.returns_to,
            endpoint=asking.message.endpoint() or ENDPOINTS[0],
            scopes=[Scope.READ, Scope.WRITE] if write else [Scope.READ],
            space_ids=space_ids,
            redirect_uri=asking.message.payload.redirect_uri,
            code_challenge=asking.message.args["code_challenge"],
        )
        await save_grant(tenant, terms, asking.exchange.code)
    return reply


def deny(asking: ConsentRequest) -> Reply:
    return asking.exchange.create_authorization_response(asking.message, None, asking.grant)
