"""Forms that post to a page. Beside the edge's check of the origin, each carries a token.

A token is a random part, which tells one showing of a form from the next, and a proof of whom it was
shown to: an account, or before sign-in a browser.
"""

import hmac
import secrets
from typing import TypeVar
from urllib.parse import parse_qsl

from litestar.datastructures import Cookie
from pydantic import BaseModel

from thoughtkeep.core.errors import Forbidden, TooLarge
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.server.admission.access import HttpRequest
from thoughtkeep.server.web.cookies import VISITOR_COOKIE, cookie

Model = TypeVar("Model", bound=BaseModel)

TOKEN_FIELD = "form_token"
MAX_FIELDS = 1_000
# Texts are sent as JSON. The longest form holds an OAuth request, which came in a URL.
MAX_BYTES = 64 * 1024
RANDOM_DIGITS = 16


def account_proof(tenant: Tenant) -> str:
    """What only this account's pages hold. It outlasts a session, as an open tab may."""
    return tenant.keys.digest("form", str(tenant.id)).hex()


def form_token(request: HttpRequest) -> tuple[str, list[Cookie]]:
    """A new token, and the cookie that a visitor's is derived from, if the browser has none yet."""
    proof, cookies = _proof(request)
    return secrets.token_hex(RANDOM_DIGITS // 2) + proof, cookies


def _proof(request: HttpRequest) -> tuple[str, list[Cookie]]:
    if tenant := request.state.get("tenant"):
        return account_proof(tenant), []
    known = request.cookies.get(VISITOR_COOKIE)
    secret = known or secrets.token_urlsafe(32)
    proof = hmac.digest(secret.encode(errors="replace"), b"form", "sha256").hex()
    return proof, [] if known else [cookie(request, VISITOR_COOKIE, secret)]


async def read_form(request: HttpRequest, model: type[Model]) -> Model:
    """Check a posted form's token, and parse its fields. A name that is repeated gives a list."""
    values: dict[str, list[str]] = {}
    if len(body := await request.body()) > MAX_BYTES:
        raise TooLarge(f"A form can have at most {MAX_BYTES:,} bytes.", code="body_too_large")
    try:
        pairs = parse_qsl(body.decode(errors="replace"), max_num_fields=MAX_FIELDS)
    except ValueError:
        raise TooLarge(f"A form can have at most {MAX_FIELDS:,} fields.") from None
    for name, value in pairs:
        values.setdefault(name, []).append(value)
    sent = values.pop(TOKEN_FIELD, [""])[0][RANDOM_DIGITS:]
    if not hmac.compare_digest(sent.encode(), _proof(request)[0].encode()):
        raise Forbidden("This form is out of date. Go back, reload it and try again.", code="bad_form_token")
    return model.model_validate({name: each[0] if len(each) == 1 else each for name, each in values.items()})
