"""What users have allowed apps to do, and the codes and tokens that stand for it."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any
from uuid import UUID, uuid4

from pydantic import BaseModel

from thoughtkeep.accounts.credentials import hash_secret, issue, new_secret
from thoughtkeep.accounts.oauth.clients import KEEP_UNUSED, Client, keep_client
from thoughtkeep.core.errors import NotFound
from thoughtkeep.core.fields import Output
from thoughtkeep.core.store.database import Db, Row
from thoughtkeep.core.tenant import Scope, Tenant

CODE_LIFETIME = timedelta(minutes=5)
REFRESH_GRACE = timedelta(seconds=30)
"""Two windows of one app may refresh at once, and an app whose reply was lost tries again."""


class Terms(BaseModel):
    """One consent, sealed as JSON. Stored data depends on these names."""

    client_id: str
    name: str
    returns_to: str
    endpoint: str
    scopes: list[Scope]
    space_ids: list[UUID] | None
    redirect_uri: str | None
    code_challenge: str


@dataclass(frozen=True)
class PresentedSecret:
    """A code or token that a client has sent, in the shape that Authlib asks of both."""

    grant_id: UUID
    terms: Terms
    kind: str
    spent: bool
    in_grace: bool
    """It is a refresh token that was spent only a moment ago, so this use is no replay."""
    code_challenge_method = "S256"

    @property
    def code_challenge(self) -> str:
        return self.terms.code_challenge

    def get_redirect_uri(self) -> str | None:
        return self.terms.redirect_uri

    def get_scope(self) -> str:
        return " ".join(self.terms.scopes)

    def check_client(self, client: Client) -> bool:
        return client.id == self.terms.client_id


class ConnectedApp(Output):
    id: UUID
    name: str
    returns_to: str
    """The host that it had the browser return to."""
    endpoint: str
    scopes: list[Scope]
    space_ids: list[UUID] | None
    created_at: datetime
    last_used_at: datetime


async def save_grant(tenant: Tenant, terms: Terms, code: str) -> None:
    grant_id = uuid4()
    async with tenant.transaction() as db:
        await db.insert(
            "oauth_grant",
            id=grant_id,
            terms=tenant.keys.seal(terms.model_dump_json(), "oauth_grant.terms", grant_id),
            expires_at=datetime.now(UTC) + CODE_LIFETIME,
        )
        await db.insert("oauth_secret", grant_id=grant_id, kind="code", secret_hash=hash_secret(code))


async def lock_presented(db: Db, tenant: Tenant, grant_id: UUID, secret: str) -> PresentedSecret | None:
    """What a secret of this grant is. The lock makes two uses at once into a first and a second."""
    grant = await db.first(
        "SELECT * FROM oauth_grant WHERE id = :id AND expires_at > now() FOR UPDATE", id=grant_id
    )
    if grant is None:
        return None
    row = await db.first(
        "SELECT kind, now() - spent_at AS since FROM oauth_secret WHERE secret_hash = :hash",
        hash=hash_secret(secret),
    )
    kind, since = (row.kind, row.since) if row else ("access", None)
    in_grace = kind == "refresh" and since is not None and since < REFRESH_GRACE
    return PresentedSecret(grant_id, _terms(tenant, grant), kind, since is not None, in_grace)


async def renew(
    db: Db, tenant: Tenant, client: Client, presented: PresentedSecret, scope: str
) -> dict[str, Any]:
    """Spend the grant's code or refresh token, and give the body of a token response.

    A use in the grace spends nothing, since the app may keep either reply. The first of those that it
    refreshes with spends the other, so that a thief cannot keep a chain of their own.
    """
    terms, now = presented.terms, datetime.now(UTC)
    lifetime = timedelta(minutes=tenant.settings.access_token_minutes)
    refresh_lifetime = timedelta(days=tenant.settings.refresh_token_days)
    access = await issue(
        db,
        tenant,
        "oauth",
        terms.name,
        scopes=map(Scope, scope.split()),
        space_ids=terms.space_ids,
        expires_at=now + lifetime,
        audience=terms.endpoint,
    )
    await db.run(
        """
        WITH spent AS (UPDATE oauth_secret SET spent_at = now()
                       WHERE grant_id = :id AND spent_at IS NULL AND NOT :in_grace),
             bound AS (UPDATE credential SET grant_id = :id WHERE id = :access_id)
        UPDATE oauth_grant SET renewed_at = now(), expires_at = :expires_at WHERE id = :id
        """,
        id=presented.grant_id,
        in_grace=presented.in_grace,
        access_id=access.id,
        expires_at=now + refresh_lifetime,
    )
    refresh = new_secret()
    await db.insert(
        "oauth_secret", grant_id=presented.grant_id, kind="refresh", secret_hash=hash_secret(refresh)
    )
    await keep_client(db, client, refresh_lifetime + KEEP_UNUSED)
    return {
        "token_type": "Bearer",
        "access_token": access.secret,
        "refresh_token": refresh,
        "expires_in": int(lifetime.total_seconds()),
        "scope": scope,
    }


async def end_grant(db: Db, grant_id: UUID) -> bool:
    return await db.run("DELETE FROM oauth_grant WHERE id = :id", id=grant_id) > 0


async def list_apps(tenant: Tenant) -> list[ConnectedApp]:
    async with tenant.transaction() as db:
        rows = await db.all(
            """
            SELECT *, greatest(renewed_at, (SELECT max(last_used_at) FROM credential WHERE grant_id = g.id))
                AS last_used_at
            FROM oauth_grant g WHERE renewed_at IS NOT NULL AND expires_at > now() ORDER BY created_at DESC
            """
        )
    return [ConnectedApp(**row._asdict(), **dict(_terms(tenant, row))) for row in rows]


async def disconnect_app(tenant: Tenant, app_id: UUID) -> None:
    async with tenant.transaction() as db:
        if not await end_grant(db, app_id):
            raise NotFound("You have no connected app with that id.")


def _terms(tenant: Tenant, grant: Row) -> Terms:
    return Terms.model_validate_json(tenant.keys.unseal_bytes(grant.terms, "oauth_grant.terms", grant.id))
