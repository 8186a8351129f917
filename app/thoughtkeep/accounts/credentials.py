"""API keys, sessions and OAuth access tokens: one kind of secret, of which only a hash is kept."""

import hashlib
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from uuid import UUID, uuid4

from thoughtkeep.core.errors import Forbidden, NotFound
from thoughtkeep.core.fields import Output
from thoughtkeep.core.runtime import Runtime
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import CredentialKind, Grant, Scope, Tenant, tenant_of

PREFIX = "tk_"


class Credential(Output):
    id: UUID
    name: str
    scopes: list[Scope]
    space_ids: list[UUID] | None
    """The spaces that it is limited to, or null for all."""
    created_at: datetime
    expires_at: datetime | None
    last_used_at: datetime | None


class IssuedCredential(Output):
    id: UUID
    secret: str


def new_secret() -> str:
    return PREFIX + secrets.token_urlsafe(32)


def hash_secret(secret: str) -> bytes:
    """A fast hash is enough, since a secret has 256 random bits."""
    return hashlib.sha256(secret.encode(errors="replace")).digest()


async def issue(
    db: Db,
    tenant: Tenant,
    kind: CredentialKind,
    name: str,
    *,
    scopes: Iterable[Scope] = Scope,
    space_ids: Sequence[UUID] | None = None,
    expires_at: datetime | None = None,
    audience: str | None = None,
) -> IssuedCredential:
    """Make a credential. This is the only time that its secret can be seen."""
    allowed = tenant.grant.space_ids
    if allowed is not None and (space_ids is None or not set(space_ids) <= set(allowed)):
        raise Forbidden("This key is limited to some spaces, and cannot give access to others.")
    issued = IssuedCredential(id=uuid4(), secret=new_secret())
    await db.insert(
        "credential",
        id=issued.id,
        kind=kind,
        secret_hash=hash_secret(issued.secret),
        name=tenant.keys.seal(name, "credential.name", issued.id),
        scopes=[scope.value for scope in dict.fromkeys(scopes)],
        space_ids=space_ids,
        expires_at=expires_at,
        audience=audience,
    )
    return issued


async def authenticate(runtime: Runtime, secret: str) -> Tenant | None:
    """The tenant that a secret acts for, with what it may do. It is never cached, so revoking is instant."""
    async with runtime.database.shared() as db:
        row = await db.first("SELECT * FROM find_credential(:hash)", hash=hash_secret(secret))
    if row is None:
        return None
    tenant = tenant_of(runtime, row)
    grant = Grant(
        scopes=frozenset(map(Scope, row.scopes)),
        space_ids=None if row.space_ids is None else tuple(row.space_ids),
        credential_id=row.credential_id,
        kind=row.kind,
        name=tenant.keys.unseal(row.name, "credential.name", row.credential_id),
        audience=row.audience,
    )
    return replace(tenant, grant=grant)


async def list_credentials(tenant: Tenant, kind: CredentialKind) -> list[Credential]:
    async with tenant.transaction() as db:
        rows = await db.all("SELECT * FROM credential WHERE kind = :kind ORDER BY created_at DESC", kind=kind)
    return [
        Credential(**{**row._asdict(), "name": tenant.keys.unseal(row.name, "credential.name", row.id)})
        for row in rows
    ]


async def revoke(tenant: Tenant, kind: CredentialKind, credential_id: UUID) -> None:
    async with tenant.transaction() as db:
        if not await db.run(
            "DELETE FROM credential WHERE id = :id AND kind = :kind", id=credential_id, kind=kind
        ):
            raise NotFound(f"You have no {kind} with that id.")


async def revoke_keys_for(db: Db, audience: str) -> None:
    await db.run("DELETE FROM credential WHERE kind = 'key' AND audience = :audience", audience=audience)
