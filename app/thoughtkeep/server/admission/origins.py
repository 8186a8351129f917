"""Keep other web sites out: by the host name that a request came to, and the origin that sent it."""

from ipaddress import ip_address
from urllib.parse import quote, urlsplit

from thoughtkeep.core.errors import Forbidden, Problem
from thoughtkeep.core.settings import Settings
from thoughtkeep.server.admission.access import SAFE_METHODS, HttpRequest, runtime_of

# Nobody else can make these resolve to this server, so they are no way to rebind DNS.
LOCAL_SUFFIXES = (".localhost", ".local", ".internal", ".home.arpa")


class WrongHost(Problem):
    status = 421
    code = "unknown_host"


def base_url(request: HttpRequest) -> str:
    """The server's address, as this caller should use it."""
    return runtime_of(request).settings.public_url or _requested_origin(request)


def repo_query(request: HttpRequest) -> str:
    """The part of an MCP endpoint's address that names a repository, if this request has one."""
    repo = request.query_params.get("repo")
    return f"?repo={quote(repo, safe='/:@')}" if repo else ""


def check_origin(request: HttpRequest) -> None:
    settings = runtime_of(request).settings
    if not _is_our_host(request.headers.get("host", ""), settings):
        raise WrongHost(
            "This server does not answer to that host name. Set THOUGHTKEEP_PUBLIC_URL, or add the name to "
            "THOUGHTKEEP_ALLOWED_HOSTS."
        )
    origin, site = request.headers.get("origin"), request.headers.get("sec-fetch-site")
    if site in ("same-origin", "none"):  # Only the browser itself can set this header.
        return
    if origin is None:
        foreign = site is not None and request.method not in SAFE_METHODS
    else:
        foreign = origin.lower() not in (
            _requested_origin(request),
            settings.public_url,
            *settings.allowed_origins,
        )
    if foreign:
        raise Forbidden(
            "Pages of other sites may not call this server. The operator can list them in "
            "THOUGHTKEEP_ALLOWED_ORIGINS.",
            code="origin_not_allowed",
        )


def _requested_origin(request: HttpRequest) -> str:
    return f"{request.scope['scheme']}://{request.headers.get('host', 'localhost').lower()}"


def _is_our_host(header: str, settings: Settings) -> bool:
    try:
        host = urlsplit(f"//{header}").hostname or ""
        if "." in host and not host.endswith(LOCAL_SUFFIXES):
            listed = (urlsplit(settings.public_url or "").hostname, *map(str.lower, settings.allowed_hosts))
            return host in listed or bool(ip_address(host))
    except ValueError:
        return False
    return True
