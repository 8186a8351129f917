"""Put a session in a browser's cookies, and take it out."""

import re

from litestar.response import Redirect

from thoughtkeep.accounts.credentials import revoke
from thoughtkeep.accounts.sessions import open_session
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.server.admission.access import SESSION_COOKIE, HttpRequest, identify
from thoughtkeep.server.web.cookies import ACCOUNT_COOKIE, account_cookie, cookie
from thoughtkeep.server.web.render import see_other

# Browsers read a backslash as a slash and drop tabs, so either could turn a path into another host.
LOCAL_PATH = re.compile(r"/(?![/\\])[!-~]*")
# In order, since each user agent also names those that it descends from.
BROWSERS = {
    "Edg": "Edge",
    "Firefox": "Firefox",
    "FxiOS": "Firefox",
    "Chrome": "Chrome",
    "CriOS": "Chrome",
    "Safari": "Safari",
}
SYSTEMS = {
    "iPhone": "iPhone",
    "iPad": "iPad",
    "Android": "Android",
    "Mac": "Mac",
    "Windows": "Windows",
    "Linux": "Linux",
}


def local_path(wanted: str | None) -> str:
    """Where to go after signing in: never to another site."""
    return wanted if wanted and LOCAL_PATH.fullmatch(wanted) else "/"


def client_address(request: HttpRequest) -> str:
    """What a throttle counts against. Behind a trusted proxy it is the forwarded address."""
    return request.client.host if request.client else ""


async def start_session(request: HttpRequest, tenant: Tenant, next_path: str | None = None) -> Redirect:
    """Sign the browser in as someone who has proved who they are, and send it on."""
    await _revoke_present(request)
    secret = await open_session(tenant, _device(request.headers.get("user-agent", "")))
    response = see_other(local_path(next_path))
    response.set_cookie(cookie(request, SESSION_COOKIE, secret))
    response.set_cookie(account_cookie(request, tenant))
    return response


async def end_session(request: HttpRequest) -> Redirect:
    """Sign the browser out."""
    await _revoke_present(request)
    response = see_other("/login")
    for name in (SESSION_COOKIE, ACCOUNT_COOKIE):
        response.set_cookie(cookie(request, name, ""))
    return response


async def _revoke_present(request: HttpRequest) -> None:
    # Its reminders end with it, and so never reach the next person at this browser.
    tenant = await identify(request)
    if tenant and tenant.grant.kind == "session" and tenant.grant.credential_id:
        await revoke(tenant, "session", tenant.grant.credential_id)


def _device(user_agent: str) -> str:
    names = (
        next((name for mark, name in known.items() if mark in user_agent), "")
        for known in (BROWSERS, SYSTEMS)
    )
    return ", ".join(filter(None, names)) or "Browser"
