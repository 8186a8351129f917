"""Turn a template into a page, in the reader's language and under the content security policy."""

from datetime import UTC
from functools import cache, partial
from typing import Any, TypeAlias
from urllib.parse import urlsplit

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from litestar import MediaType, Response
from litestar.response import Redirect

from thoughtkeep.core.errors import Problem
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.server.admission.access import HttpRequest
from thoughtkeep.server.admission.replies import UnrenderedReply
from thoughtkeep.server.web.assets import messages_url, static
from thoughtkeep.server.web.cookies import ACCOUNT_COOKIE, account_cookie
from thoughtkeep.server.web.filters import FILTERS
from thoughtkeep.server.web.forms import form_token
from thoughtkeep.server.web.languages import WEB, interface_language, regional, translations

PageRequest: TypeAlias = HttpRequest
Page: TypeAlias = Response[str]

CSP_HEADER = "Content-Security-Policy"
# `form-action` comes last, so that `allow_form_target` can add to it.
CSP = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "manifest-src 'self'; media-src 'self'; worker-src 'self'; base-uri 'none'; frame-ancestors 'none'; "
    "form-action 'self'"
)


@cache
def templates(language: str) -> Environment:
    """Jinja, with one language's messages installed."""
    environment = Environment(
        loader=FileSystemLoader(WEB / "templates"),
        extensions=["jinja2.ext.i18n"],
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.install_gettext_translations(translations(language), newstyle=True)  # type: ignore[attr-defined]
    environment.policies["ext.i18n.trimmed"] = True
    environment.filters.update(FILTERS)
    icon = vars(environment.get_template("icons.html").module)["icon"]
    environment.globals.update(static=static, messages_url=messages_url, icon=icon)
    return environment


def reader_language(request: PageRequest) -> str:
    """The account's language, or before sign-in the browser's."""
    if tenant := request.state.get("tenant"):
        return interface_language(tenant.language)
    return interface_language(*_accepted(request))


def _accepted(request: PageRequest) -> list[str]:
    return [part.partition(";")[0].strip() for part in request.headers.get("accept-language", "").split(",")]


def _form_address(request: PageRequest) -> str:
    """The page whose form was posted, which is what a reload should show."""
    referrer = urlsplit(request.headers.get("referer", ""))
    return "/" + referrer.path.lstrip("/\\") + (f"?{referrer.query}" if referrer.query else "")


def page(request: PageRequest, template: str, /, *, status_code: int = 200, **context: Any) -> Page:
    """Render a template. It also gets `tenant`, `language`, `locale`, `timezone`, `path` and `token`.

    A form that is shown again with a `problem` in its context takes that problem's status.
    """
    tenant: Tenant | None = request.state.get("tenant")
    language = reader_language(request)
    token, cookies = form_token(request)
    if tenant and request.cookies.get(ACCOUNT_COOKIE) != str(tenant.id):
        cookies.append(account_cookie(request, tenant))
    headers = {CSP_HEADER: CSP, "Referrer-Policy": "same-origin"}
    if isinstance(problem := context.get("problem"), Problem):
        status_code = problem.status
        headers |= {"Retry-After": str(problem.retry_after)} if problem.retry_after else {}
    frame = {
        "tenant": tenant,
        "language": language,
        "locale": regional(language, *_accepted(request)),
        "timezone": tenant.timezone if tenant else UTC,
        "path": request.url.path,
        "token": token,
        "stands_for": _form_address(request) if request.method == "POST" else None,
    }
    return UnrenderedReply(
        partial(templates(language).get_template(template).render, frame | context),
        status_code=status_code,
        media_type=MediaType.HTML,
        headers=headers,
        cookies=cookies,
    )


def allow_form_target(response: Page, origin: str) -> Page:
    """Let this page's forms end at another origin. Browsers apply `form-action` to redirects too."""
    response.headers[CSP_HEADER] = f"{response.headers[CSP_HEADER]} {origin}"
    return response


def see_other(address: str) -> Redirect:
    """Where to go after a form, so that reloading does not post it again."""
    return Redirect(address, status_code=303)
