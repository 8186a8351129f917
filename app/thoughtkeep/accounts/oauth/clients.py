"""Apps that may ask for access: registered on the spot, or described by a document at their own URL."""

import hmac
import re
import secrets
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from authlib.oauth2.rfc6749 import ClientMixin
from authlib.oauth2.rfc7591 import InvalidClientMetadataError, InvalidRedirectURIError
from pydantic import AfterValidator, BaseModel, Field, ValidationError

from thoughtkeep.accounts.credentials import hash_secret
from thoughtkeep.accounts.throttle import Limit, spend
from thoughtkeep.core import outbound
from thoughtkeep.core.errors import Invalid
from thoughtkeep.core.fields import explain
from thoughtkeep.core.runtime import Runtime
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant

AUTH_METHODS = ["none", "client_secret_post", "client_secret_basic"]
GRANT_TYPES = ["authorization_code", "refresh_token"]
LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "::1")
# These would run or read something in the browser, rather than hand over to an app.
UNSAFE_SCHEMES = ("javascript", "vbscript", "data", "blob", "file", "about", "ftp", "ws", "wss")

REGISTRATIONS = Limit("client registrations", 30, timedelta(hours=1))
DOCUMENT_FETCHES = Limit("client look-ups", 60, timedelta(minutes=10))
KEEP_UNUSED = timedelta(days=7)
DOCUMENT_BYTES = 16 * 1024
DOCUMENT_SECONDS = 5
MAX_NAME_LENGTH = 80

_LOOPBACK_PORT = re.compile(r"\A(http://(?:localhost|127\.0\.0\.1|\[::1\])):[0-9]{1,5}(?=[/?]|\Z)")


def _plain(uri: str) -> bool:
    return uri.isascii() and uri.isprintable() and len(uri) <= 2_000 and not set(uri) & set(" \\#")


def _redirect_uri(uri: str) -> str:
    parts = urlsplit(uri)
    needs_host = parts.scheme in ("http", "https")
    if not _plain(uri) or parts.scheme in ("", *UNSAFE_SCHEMES) or "@" in parts.netloc:
        raise ValueError("give an absolute URI with no fragment or user name")
    if (needs_host and not parts.hostname) or (
        parts.scheme == "http" and parts.hostname not in LOOPBACK_HOSTS
    ):
        raise ValueError("use https, a loopback address, or a scheme of the app itself")
    return uri


def _display_name(name: str) -> str:
    return "".join(filter(str.isprintable, name)).strip()[:MAX_NAME_LENGTH]


class Metadata(BaseModel):
    """What a client says about itself. The rest of it is ignored."""

    client_name: Annotated[str, AfterValidator(_display_name)] | None = None
    redirect_uris: list[Annotated[str, AfterValidator(_redirect_uri)]] = Field(min_length=1, max_length=20)


class Registration(Metadata):
    token_endpoint_auth_method: Literal["none", "client_secret_post", "client_secret_basic"] | None = None


class Document(Metadata):
    client_id: str


@dataclass(frozen=True)
class Client(ClientMixin):
    id: str
    name: str
    redirect_uris: list[str]
    secret_hash: bytes | None = None

    def get_client_id(self) -> str:
        return self.id

    def get_default_redirect_uri(self) -> str | None:
        return self.redirect_uris[0] if len(self.redirect_uris) == 1 else None

    def get_allowed_scope(self, scope: str | None) -> str | None:
        return scope or ""

    def check_redirect_uri(self, redirect_uri: str) -> bool:
        return _without_loopback_port(redirect_uri) in map(_without_loopback_port, self.redirect_uris)

    def check_client_secret(self, client_secret: str) -> bool:
        return hmac.compare_digest(self.secret_hash or b"", hash_secret(client_secret))

    def check_endpoint_auth_method(self, method: str, endpoint: str) -> bool:
        return (method == "none") == (self.secret_hash is None)

    def check_response_type(self, response_type: str) -> bool:
        return response_type == "code"

    def check_grant_type(self, grant_type: str) -> bool:
        return grant_type in GRANT_TYPES


async def register_client(runtime: Runtime, body: bytes, address: str) -> dict[str, Any]:
    """Dynamic registration (RFC 7591). Raises Authlib's errors, which have the shape that clients expect."""
    try:
        asked = Registration.model_validate_json(body)
    except ValidationError as error:
        is_redirect = error.errors()[0]["loc"][:1] == ("redirect_uris",)
        description = "".join(each for each in explain(error) if " " <= each <= "~" and each not in '"\\')
        raise (InvalidRedirectURIError if is_redirect else InvalidClientMetadataError)(description) from None
    await spend(runtime, REGISTRATIONS, address)
    method = asked.token_endpoint_auth_method or "client_secret_basic"
    secret = None if method == "none" else secrets.token_urlsafe(32)
    client = _client_of(secrets.token_urlsafe(16), asked, hash_secret(secret) if secret else None)
    async with runtime.database.shared() as db:
        await keep_client(db, client, KEEP_UNUSED)
    return {
        "client_id": client.id,
        "client_id_issued_at": int(datetime.now(UTC).timestamp()),
        "client_name": client.name,
        "redirect_uris": client.redirect_uris,
        "token_endpoint_auth_method": method,
        "grant_types": GRANT_TYPES,
        "response_types": ["code"],
        **({"client_secret": secret, "client_secret_expires_at": 0} if secret else {}),
    }


async def refresh_document(tenant: Tenant, client_id: str) -> None:
    """If a client's id is a URL, read its metadata from there. Only a signed-in user can cause this."""
    if not client_id.startswith("https://"):
        return
    url = outbound.parse_url(client_id)
    if not _plain(client_id) or url.path == "/" or url.userinfo:
        raise Invalid("The app's client_id is not the address of a document.", code="invalid_client")
    await spend(tenant.runtime, DOCUMENT_FETCHES, str(tenant.id))
    reply = await outbound.fetch(
        client_id, headers={"Accept": "application/json"}, max_bytes=DOCUMENT_BYTES, seconds=DOCUMENT_SECONDS
    )
    try:
        document = Document.model_validate_json(reply.content) if reply.status_code == 200 else None
    except ValidationError as error:
        raise Invalid(
            f"The app's description is not valid. {explain(error)}", code="invalid_client"
        ) from None
    if document is None or document.client_id != client_id:
        raise Invalid("The app's description is missing, or is another app's.", code="invalid_client")
    async with tenant.runtime.database.shared() as db:
        await keep_client(db, _client_of(client_id, document, None), KEEP_UNUSED)


async def find_client(runtime: Runtime, client_id: str | None) -> Client | None:
    if not client_id or not _plain(client_id):
        return None
    async with runtime.database.shared() as db:
        row = await db.first("SELECT * FROM find_oauth_client(:id)", id=client_id)
    return Client(row.id, row.name, row.redirect_uris, row.secret_hash) if row else None


async def keep_client(db: Db, client: Client, period: timedelta) -> None:
    """Save a client, and keep it from being pruned for at least this long."""
    await db.run(
        "SELECT save_oauth_client(:id, :secret_hash, :name, :redirect_uris, :period)",
        **vars(client),
        period=period,
    )


def _client_of(client_id: str, metadata: Metadata, secret_hash: bytes | None) -> Client:
    return Client(client_id, metadata.client_name or "Unnamed app", metadata.redirect_uris, secret_hash)


def _without_loopback_port(uri: str) -> str:
    """A native app listens on whichever port is free (RFC 8252), so only that may differ."""
    return _LOOPBACK_PORT.sub(r"\1", uri)
