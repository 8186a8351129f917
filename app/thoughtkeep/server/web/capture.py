"""The capture page, the door for its outbox, and what makes the app installable."""

from urllib.parse import urlencode
from uuid import UUID

from litestar import Response, get, post
from litestar.params import FromPath, JSONBody
from litestar.response import Redirect

from thoughtkeep.accounts.sessions import extend_session
from thoughtkeep.core.errors import Invalid
from thoughtkeep.features.files.chunks import Uploads
from thoughtkeep.features.files.keep import keep_file
from thoughtkeep.features.links.keep import Written, keep_written
from thoughtkeep.memory.thoughts.schemas import Draft, Thought
from thoughtkeep.server.admission.access import PUBLIC, CurrentTenant, require_account
from thoughtkeep.server.admission.bodies import STREAMS_BODY
from thoughtkeep.server.admission.uploads import StreamedForm
from thoughtkeep.server.web.assets import JAVASCRIPT, messages_url, static
from thoughtkeep.server.web.languages import LANGUAGES, SOURCE_LANGUAGE
from thoughtkeep.server.web.render import Page, PageRequest, page, reader_language, templates

OFFLINE_FILES = (
    *("app.css", "capture.css", "icon.svg", "icon-192.png"),
    *("account.js", "api.js", "app.js", "dom.js", "forms.js", "i18n.js", "sign-out.js"),
    *("attach.js", "capture.js", "cleanup.js", "drafts.js", "outbox.js", "sender.js", "stages.js"),
)


@get("/capture")
async def capture_page(request: PageRequest, tenant: CurrentTenant) -> Page:
    await extend_session(tenant)
    return page(request, "capture.html")


@post("/capture", opt=STREAMS_BODY, request_max_body_size=None)
async def take_share(request: PageRequest, tenant: CurrentTenant) -> Redirect:
    """The service worker takes what another app shares. This is for when the browser has dropped it."""
    form = StreamedForm(request)
    async with Uploads(tenant) as uploads:
        try:
            upload = await uploads.receive(form.file())
        except Invalid as refusal:
            if refusal.code != "missing_file":
                raise
            return Redirect(f"/capture?{urlencode(form.fields)}", status_code=303)
        caption = "\n".join(dict.fromkeys(filter(None, map(form.fields.get, ("title", "text", "url")))))
        kept = await keep_file(tenant, upload, form.file_name, Draft(text=caption))
    return Redirect(f"/thoughts/{kept.thought.id}", status_code=303)


@post("/capture/{account:uuid}")
async def capture_from_outbox(
    tenant: CurrentTenant, account: FromPath[UUID], data: JSONBody[Written]
) -> Thought:
    """Keep a thought or a link, but only for the account that wrote it, whoever has signed in since."""
    require_account(tenant, str(account))
    return (await keep_written(tenant, data)).thought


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


routes = [capture_page, take_share, capture_from_outbox, service_worker, manifest]
