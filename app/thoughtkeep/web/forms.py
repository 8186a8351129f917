"""Forms that post to a page. Beside the edge's check of the origin, each carries a token."""

import hmac
import secrets
from typing import TypeVar
from urllib.parse import parse_qsl

from litestar.datastructures import Cookie
from pydantic import BaseModel

from thoughtkeep.edge.access import SESSION_COOKIE, HttpRequest
from thoughtkeep.errors import Forbidden, TooLarge
from thoughtkeep.web.cookies import cookie

Model = TypeVar("Model", bound=BaseModel)

VISITOR_COOKIE = "tk_visitor"
TOKEN_FIELD = "form_token"
MAX_FIELDS = 1_000


def form_token(request: HttpRequest) -> tuple[str, list[Cookie]]:
    """This browser's token, and the cookie that it is derived from, if the browser has none yet."""
    known = request.cookies.get(SESSION_COOKIE) or request.cookies.get(VISITOR_COOKIE)
    secret = known or secrets.token_urlsafe(32)
    token = hmac.digest(secret.encode(errors="replace"), b"form", "sha256").hex()
    return token, [] if known else [cookie(request, VISITOR_COOKIE, secret)]


async def read_form(request: HttpRequest, model: type[Model]) -> Model:
    """Check a posted form's token, and parse its fields. A name that is repeated gives a list."""
    values: dict[str, list[str]] = {}
    try:
        pairs = parse_qsl((await request.body()).decode(errors="replace"), max_num_fields=MAX_FIELDS)
    except ValueError:
        raise TooLarge(f"A form can have at most {MAX_FIELDS:,} fields.") from None
    for name, value in pairs:
        values.setdefault(name, []).append(value)
    sent = values.pop(TOKEN_FIELD, [""])[0]
    if not hmac.compare_digest(sent.encode(), form_token(request)[0].encode()):
        raise Forbidden("This form is out of date. Go back, reload it and try again.", code="bad_form_token")
    return model.model_validate({name: each[0] if len(each) == 1 else each for name, each in values.items()})
