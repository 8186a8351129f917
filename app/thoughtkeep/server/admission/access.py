"""Each route says with `opt=` what a credential needs for it. One that does not is closed to narrow keys."""

from collections.abc import Mapping
from typing import Any, TypeAlias

from litestar import Request
from litestar.datastructures import State
from litestar.di import NamedDependency, Provide
from litestar.params import SkipValidation

from thoughtkeep.accounts.credentials import authenticate
from thoughtkeep.core.errors import Forbidden, Unauthorized
from thoughtkeep.core.runtime import Runtime
from thoughtkeep.core.tenant import Reach, Scope, Tenant

HttpRequest: TypeAlias = Request[Any, Any, State]
CurrentTenant: TypeAlias = NamedDependency[SkipValidation[Tenant]]
"""The type of a handler's `tenant` parameter."""
CurrentRuntime: TypeAlias = NamedDependency[SkipValidation[Runtime]]
"""The type of a handler's `runtime` parameter."""

SESSION_COOKIE = "tk_session"
ACCOUNT_HEADER = "Thoughtkeep-Account"
"""A page's script says whose page it is, since someone else may have signed in at that browser since."""
SAFE_METHODS = ("GET", "HEAD", "OPTIONS")


def needs(*scopes: Scope, whole_account: bool = False) -> Mapping[str, Any]:
    """A route's `Reach`. With no scope, any key will do."""
    return {"reach": Reach(*scopes, whole_account=whole_account)}


PUBLIC: Mapping[str, Any] = {"public": True}
READS = needs(Scope.READ)
WRITES = needs(Scope.WRITE)
"""Its reply holds nothing but what was sent."""
EDITS = needs(Scope.WRITE, Scope.READ)
"""It writes, and its reply shows what is stored."""
READS_ACCOUNT = needs(Scope.READ, whole_account=True)
WRITES_ACCOUNT = needs(Scope.WRITE, whole_account=True)
EDITS_ACCOUNT = needs(Scope.WRITE, Scope.READ, whole_account=True)
OPERATOR: Mapping[str, Any] = {**needs(Scope.ADMIN), "operator": True}
"""The admin scope, of an admin user. Everything under /api/admin needs this, whatever it says."""


def runtime_of(request: HttpRequest) -> Runtime:
    runtime: Runtime = request.app.state.runtime
    return runtime


def tenant_of(request: HttpRequest) -> Tenant:
    tenant: Tenant = request.state.tenant
    return tenant


DEPENDENCIES = {
    "runtime": Provide(runtime_of, sync_to_thread=False),
    "tenant": Provide(tenant_of, sync_to_thread=False),
}


async def identify(request: HttpRequest) -> Tenant | None:
    """Who a bearer token or, without one, the session cookie stands for."""
    if header := request.headers.get("authorization"):
        scheme, _, secret = header.partition(" ")
        if scheme.lower() != "bearer":
            return None
    else:
        secret = request.cookies.get(SESSION_COOKIE, "")
    tenant = await authenticate(runtime_of(request), secret.strip()) if secret else None
    if tenant is None or not (header or tenant.grant.kind == "session"):
        return None
    return tenant if tenant.grant.audience in (None, request.scope["path_template"]) else None


def require_account(tenant: Tenant, expected: str | None) -> None:
    """Refuse what was meant for another account than the one that is signed in."""
    if expected and expected != str(tenant.id):
        raise Unauthorized(
            "This was written under another account. Sign in to that one.", code="other_account"
        )


async def admit(request: HttpRequest) -> Tenant:
    """The caller, if they may use this route."""
    tenant = await identify(request)
    if tenant is None:
        raise Unauthorized(
            "Send a valid key as `Authorization: Bearer tk_…`. `thoughtkeep key add` makes one."
        )
    require_account(tenant, request.headers.get(ACCOUNT_HEADER))
    options = declared(request.scope["path_template"], request.route_handler.opt)
    tenant.admit(options.get("reach", EDITS_ACCOUNT["reach"]))
    if "operator" in options and not tenant.is_admin:
        raise Forbidden("Only an admin user may do this.", code="admin_only")
    return tenant


def declared(path: str, options: Mapping[str, Any]) -> Mapping[str, Any]:
    """A route's options, or those that its path gives it."""
    by_path = {"/api/admin": OPERATOR, "/api/schema": READS}
    return next((given for start, given in by_path.items() if path.startswith(start)), options)
