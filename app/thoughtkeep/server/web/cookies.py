"""How this app's cookies are set."""

from datetime import timedelta

from litestar.datastructures import Cookie

from thoughtkeep.core.tenant import Tenant
from thoughtkeep.server.admission.access import HttpRequest, runtime_of

VISITOR_COOKIE = "tk_visitor"
"""Tells one browser from another before sign-in."""
ACCOUNT_COOKIE = "tk_account"
"""Tells scripts who is signed in. It grants nothing, and outlasts an expired session."""

# The longest that browsers allow. The server decides how long a session really lasts.
LIFETIME = timedelta(days=400)


def cookie(request: HttpRequest, name: str, value: str, *, for_scripts: bool = False) -> Cookie:
    """A lasting cookie; an empty value removes it."""
    # A TLS proxy may hide the scheme, but then the request came to the public address.
    public_url = runtime_of(request).settings.public_url
    secure = request.scope["scheme"] == "https" or public_url == f"https://{request.headers.get('host')}"
    max_age = int(LIFETIME.total_seconds()) if value else 0
    return Cookie(name, value=value, max_age=max_age, secure=secure, httponly=not for_scripts, samesite="lax")


def account_cookie(request: HttpRequest, tenant: Tenant) -> Cookie:
    """The cookie that names the account to scripts."""
    return cookie(request, ACCOUNT_COOKIE, str(tenant.id), for_scripts=True)
