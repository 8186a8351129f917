"""Every route needs a credential, unless it says otherwise with `opt=`."""

from collections.abc import Mapping
from typing import Any, TypeAlias

from litestar import Request
from litestar.datastructures import State
from litestar.di import NamedDependency, Provide
from litestar.params import SkipValidation

from thoughtkeep.accounts.credentials import authenticate
from thoughtkeep.errors import Forbidden, Unauthorized
from thoughtkeep.runtime import Runtime
from thoughtkeep.tenant import Scope, Tenant

HttpRequest: TypeAlias = Request[Any, Any, State]
CurrentTenant: TypeAlias = NamedDependency[SkipValidation[Tenant]]
"""The type of a handler's `tenant` parameter."""
CurrentRuntime: TypeAlias = NamedDependency[SkipValidation[Runtime]]
"""The type of a handler's `runtime` parameter."""

SESSION_COOKIE = "tk_session"
SAFE_METHODS = ("GET", "HEAD", "OPTIONS")

PUBLIC: Mapping[str, Any] = {"public": True}
OPERATOR: Mapping[str, Any] = {"scope": Scope.ADMIN, "operator": True}
"""The admin scope, of an admin user. Everything under /api/admin needs this, whatever it says."""


def needs(scope: Scope | None) -> Mapping[str, Any]:
    """The scope that a route needs, in place of `read:all` to GET and `write:all` for the rest."""
    return {"scope": scope}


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


async def admit(request: HttpRequest) -> Tenant:
    """The caller, if they may use this route."""
    tenant = await identify(request)
    if tenant is None:
        raise Unauthorized(
            "Send a valid key as `Authorization: Bearer tk_…`. `thoughtkeep key add` makes one."
        )
    scope, only_admins = requirement(
        request.method, request.scope["path_template"], request.route_handler.opt
    )
    if scope:
        tenant.require(scope)
    if only_admins and not tenant.is_admin:
        raise Forbidden("Only an admin user may do this.", code="admin_only")
    return tenant


def requirement(method: str, path: str, options: Mapping[str, Any]) -> tuple[Scope | None, bool]:
    """The scope that a route needs, and whether it needs an admin user."""
    if path.startswith("/api/admin"):
        options = OPERATOR
    return options.get("scope", Scope.READ if method in SAFE_METHODS else Scope.WRITE), "operator" in options
