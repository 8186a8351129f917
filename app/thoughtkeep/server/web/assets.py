"""Static files, and the translations that scripts load."""

import hashlib
import json
from pathlib import Path

from litestar import Response, get
from litestar.datastructures import CacheControlHeader
from litestar.params import FromPath
from litestar.static_files import create_static_files_router

from thoughtkeep.core.errors import NotFound
from thoughtkeep.server.admission.access import PUBLIC
from thoughtkeep.server.web.languages import LANGUAGES, WEB, script_messages

FOREVER = CacheControlHeader(max_age=365 * 86_400, public=True, immutable=True)
JAVASCRIPT = "text/javascript"


def _fingerprint(*folders: Path) -> str:
    files = sorted(path for folder in folders for path in folder.rglob("*") if path.is_file())
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:10]


# The folder's name changes with its content. So files are cached for good, and relative imports never
# mix the scripts of two releases.
STATIC = f"/static/{_fingerprint(WEB / 'static', WEB / 'locales')}"


def static(name: str) -> str:
    """The address of a file in `static/`."""
    return f"{STATIC}/{name}"


def messages_url(language: str) -> str:
    """The address of the module that holds the scripts' translations."""
    return f"{STATIC}-messages/{language}"


@get(messages_url("{language:str}"), opt=PUBLIC, cache_control=FOREVER, sync_to_thread=True)
def messages(language: FromPath[str]) -> Response[str]:
    if language not in LANGUAGES:
        raise NotFound("There is no translation into that language.")
    module = f"export default {json.dumps(script_messages(language), ensure_ascii=False)};"
    return Response(module, media_type=JAVASCRIPT)


routes = [
    messages,
    create_static_files_router(STATIC, [WEB / "static"], opt=dict(PUBLIC), cache_control=FOREVER),
]
