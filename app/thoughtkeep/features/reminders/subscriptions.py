"""The browsers that asked for an account's reminders."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from datetime import datetime
from typing import Annotated, Self
from uuid import UUID, uuid4

from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from py_vapid import Vapid
from pydantic import Field, model_validator

from thoughtkeep.core.errors import Invalid, NotFound
from thoughtkeep.core.fields import Input, Output
from thoughtkeep.core.outbound import check_url
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant

MAX_SUBSCRIPTIONS = 20
AUTH_BYTES = 16

Base64 = Annotated[str, Field(pattern=r"^[A-Za-z0-9_=-]{1,200}$")]


class BrowserKeys(Input):
    p256dh: Base64
    auth: Base64

    @model_validator(mode="after")
    def _usable(self) -> Self:
        ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), urlsafe_b64decode(self.p256dh + "=="))
        if len(urlsafe_b64decode(self.auth + "==")) != AUTH_BYTES:
            raise ValueError(f"auth must hold {AUTH_BYTES} bytes")
        return self


class PushDetails(Input):
    """What a browser's PushSubscription holds."""

    endpoint: str
    keys: BrowserKeys


class Subscription(Output):
    id: UUID
    credential_id: UUID
    """The session or key that made it, and with which it ends."""
    created_at: datetime
    failure: str | None
    """Why the latest delivery failed, if it did."""


class Reminders(Output):
    public_key: str
    """The `applicationServerKey` to subscribe with."""
    items: list[Subscription]


def may_be_private(tenant: Tenant) -> bool:
    """The same rule as for a user's own LLM provider."""
    return tenant.is_admin or tenant.settings.llm_allow_private


async def push_key(db: Db, tenant: Tenant) -> Vapid:
    """The account's VAPID key, made on first use."""
    if not await db.value("SELECT true FROM push_key"):
        fresh = Vapid()
        fresh.generate_keys()
        await db.run(
            "INSERT INTO push_key (private_key) VALUES (:sealed) ON CONFLICT DO NOTHING",
            sealed=tenant.keys.seal_bytes(fresh.private_pem(), "push_key.private_key", tenant.id),
        )
    sealed = await db.value("SELECT private_key FROM push_key")
    return Vapid.from_pem(tenant.keys.unseal_bytes(sealed, "push_key.private_key", tenant.id))


async def list_subscriptions(tenant: Tenant) -> Reminders:
    """The subscribed browsers, and the key with which another can subscribe."""
    async with tenant.transaction() as db:
        key = await push_key(db, tenant)
        rows = await db.all("SELECT * FROM push_subscription ORDER BY created_at")
    point = key.public_key.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
    return Reminders(
        public_key=urlsafe_b64encode(point).decode().rstrip("="),
        items=[Subscription.model_validate(row, from_attributes=True) for row in rows],
    )


async def subscribe(tenant: Tenant, details: PushDetails) -> Subscription:
    """Send reminders to this browser for as long as the caller's credential lasts."""
    await check_url(details.endpoint, allow_private=may_be_private(tenant))
    endpoint_key = tenant.keys.digest("push_endpoint", details.endpoint)
    async with tenant.transaction() as db:
        known = await db.value("SELECT id FROM push_subscription WHERE endpoint_key = :key", key=endpoint_key)
        if not known and await db.value("SELECT count(*) FROM push_subscription") >= MAX_SUBSCRIPTIONS:
            raise Invalid(f"At most {MAX_SUBSCRIPTIONS} devices can get reminders. Remove one first.")
        row = await db.one(
            """
            INSERT INTO push_subscription (id, credential_id, endpoint_key, details)
            VALUES (:id, :credential_id, :endpoint_key, :details)
            -- A browser that subscribes again keeps its id, and so its record of what was sent.
            ON CONFLICT (user_id, endpoint_key) DO UPDATE
            SET credential_id = excluded.credential_id, details = excluded.details, failure = NULL
            RETURNING *
            """,
            id=uuid4(),
            credential_id=tenant.grant.credential_id,
            endpoint_key=endpoint_key,
            details=tenant.keys.seal_json(details, "push_subscription.details", endpoint_key.hex()),
        )
    return Subscription.model_validate(row, from_attributes=True)


async def unsubscribe(tenant: Tenant, subscription_id: UUID) -> None:
    """Stop sending reminders to a browser."""
    async with tenant.transaction() as db:
        if not await db.run("DELETE FROM push_subscription WHERE id = :id", id=subscription_id):
            raise NotFound("No subscription has that id.", code="subscription_not_found")
