"""The capture page, the door for its outbox, and what makes the app installable."""

from uuid import UUID

from litestar import Response, get, post
from litestar.params import FromPath, JSONBody

from thoughtkeep.accounts.sessions import extend_session
from thoughtkeep.memory.capture.write import capture
from thoughtkeep.memory.thoughts.schemas import Draft, Thought
from thoughtkeep.server.admission.access import PUBLIC, CurrentTenant, require_account
from thoughtkeep.server.web.assets import JAVASCRIPT, messages_url, static
from thoughtkeep.server.web.languages import LANGUAGES, SOURCE_LANGUAGE
from thoughtkeep.server.web.render import Page, PageRequest, page, reader_language, templates

OFFLINE_FILES = (
    *("app.css", "capture.css", "icon.svg", "icon-192.png"),
    *("account.js", "api.js", "app.js", "dom.js", "forms.js", "i18n.js"),
    *("capture.js", "cleanup.js", "drafts.js", "outbox.js", "sender.js", "stages.js"),
)


@get("/capture")
async def capture_page(request: PageRequest, tenant: CurrentTenant) -> Page:
    await extend_session(tenant)
    return page(request, "capture.html")


@post("/capture/{account:uuid}")
async def capture_from_outbox(
    tenant: CurrentTenant, account: FromPath[UUID], data: JSONBody[Draft]
) -> Thought:
    """Like `POST /api/thoughts`, but only for the account that wrote it, whoever has signed in since."""
    require_account(tenant, str(account))
    return (await capture(tenant, data)).thought


@get("/sw.js", opt=PUBLIC)
async def service_worker() -> Response[str]:
    files = [
        *map(static, OFFLINE_FILES),
        *(messages_url(each) for each in LANGUAGES if each != SOURCE_LANGUAGE),
    ]
    return Response(
        templates(SOURCE_LANGUAGE).get_template("sw.js").render(files=files), media_type=JAVASCRIPT
    )


@get("/manifest.webmanifest", opt=PUBLIC)
async def manifest(request: PageRequest) -> Response[str]:
    document = templates(reader_language(request)).get_template("manifest.json").render()
    return Response(document, media_type="application/manifest+json")


routes = [capture_page, capture_from_outbox, service_worker, manifest]
