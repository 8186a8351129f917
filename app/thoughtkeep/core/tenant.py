"""The caller: whose memory is in use, and what they may do with it."""

from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Literal, overload
from uuid import UUID
from zoneinfo import ZoneInfo

from thoughtkeep.core.errors import Forbidden, NotFound
from thoughtkeep.core.runtime import Runtime
from thoughtkeep.core.sealing.keys import TenantKeys
from thoughtkeep.core.sealing.master import WrappedKey
from thoughtkeep.core.settings import Settings
from thoughtkeep.core.store.database import Db, Row

CredentialKind = Literal["key", "session", "oauth"]


class Scope(StrEnum):
    READ = "read:all"
    OBSERVE = "write:observations"
    WRITE = "write:all"
    ADMIN = "admin"


_INCLUDED_IN = {
    Scope.READ: {Scope.READ, Scope.ADMIN},
    Scope.OBSERVE: {Scope.OBSERVE, Scope.WRITE, Scope.ADMIN},
    Scope.WRITE: {Scope.WRITE, Scope.ADMIN},
    Scope.ADMIN: {Scope.ADMIN},
}


class Reach:
    """What a route or a tool touches, and so what a credential needs for it.

    Whatever replies with anything stored needs `Scope.READ`, also when it writes. Whatever shows or changes
    rows that belong to no space is `whole_account`, since row-level security cannot limit a key there.
    """

    def __init__(self, *scopes: Scope, whole_account: bool = False) -> None:
        self.scopes, self.whole_account = scopes, whole_account or Scope.ADMIN in scopes


@dataclass(frozen=True, slots=True)
class Grant:
    """What a credential allows. The default is for jobs and commands, which act as the account itself."""

    scopes: frozenset[Scope] = frozenset(Scope)
    space_ids: tuple[UUID, ...] | None = None
    credential_id: UUID | None = None
    kind: CredentialKind | None = None
    name: str | None = None
    audience: str | None = None

    def allows(self, scope: Scope) -> bool:
        return not self.scopes.isdisjoint(_INCLUDED_IN[scope])

    def covers(self, reach: Reach) -> bool:
        return all(map(self.allows, reach.scopes)) and (self.space_ids is None or not reach.whole_account)


@dataclass(frozen=True, slots=True)
class Tenant:
    runtime: Runtime
    id: UUID
    email: str
    is_admin: bool
    timezone: ZoneInfo
    language: str
    keys: TenantKeys
    grant: Grant
    origin: str = ""
    """In a request, the server's address as the caller should use it."""

    @property
    def settings(self) -> Settings:
        return self.runtime.settings

    def transaction(self) -> AbstractAsyncContextManager[Db]:
        return self.runtime.database.transaction(self.id, self.grant.space_ids)

    def reading(self) -> AbstractAsyncContextManager[Db]:
        return self.runtime.database.reading(self.id, self.grant.space_ids)

    def require(self, scope: Scope) -> None:
        if not self.grant.allows(scope):
            raise Forbidden(
                f"This needs the scope {scope}. Use a key that has it.", code="insufficient_scope"
            )

    def admit(self, reach: Reach) -> None:
        """Every route and every tool passes here."""
        for scope in reach.scopes:
            self.require(scope)
        if not self.grant.covers(reach):
            raise Forbidden(
                "This concerns the whole account. Use a key that is not limited to some spaces.",
                code="space_not_allowed",
            )

    @overload
    def localize(self, moment: datetime) -> datetime: ...
    @overload
    def localize(self, moment: None) -> None: ...
    def localize(self, moment: datetime | None) -> datetime | None:
        """The same moment in the user's time zone. One with no offset is taken to be in it already."""
        if moment is None:
            return None
        return moment.astimezone(self.timezone) if moment.tzinfo else moment.replace(tzinfo=self.timezone)


def tenant_of(runtime: Runtime, account: Row) -> Tenant:
    """The tenant of an `account` row, with every right over it."""
    keys = runtime.keyring.tenant_keys(account.id, WrappedKey(account.master_key_id, account.wrapped_key))
    zone = ZoneInfo(account.timezone)
    return Tenant(runtime, account.id, account.email, account.is_admin, zone, account.language, keys, Grant())


async def load_tenant(runtime: Runtime, user_id: UUID) -> Tenant:
    async with runtime.database.transaction(user_id) as db:
        account = await db.first("SELECT * FROM account")
    if account is None:
        raise NotFound("No account has that id.", code="account_not_found")
    return tenant_of(runtime, account)
