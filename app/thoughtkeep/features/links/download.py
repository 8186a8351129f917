"""Get a page's bytes. Every step of a redirect passes the URL guard by itself."""

import codecs
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from http import HTTPStatus
from pathlib import PurePosixPath

import httpx2

from thoughtkeep.core.errors import TooLarge
from thoughtkeep.core.outbound import Unreachable, UrlRefused, check_url, open_client, parse_url
from thoughtkeep.features.files.media_types import sniff

MOST_REDIRECTS = 10
SILENCE_SECONDS = 20
PIECE_BYTES = 64 * 1024

_HEADERS = {
    "User-Agent": "Mozilla/5.0 (compatible; Thoughtkeep)",
    "Accept": "text/html, application/xhtml+xml, */*;q=0.8",
    "Accept-Encoding": "gzip",
}
# One layer only: between two, any amount could be unpacked without a byte to count.
_ENCODINGS = ("", "identity", "gzip", "deflate")
_HTML = ("text/html", "application/xhtml+xml")
# Python also has codecs that are no character sets, and a server must not choose one of those.
_CHARSETS = re.compile(r"utf-(8|16.*)|iso(8859-|2022_).+|cp\d+|koi8-.|gb.+|big5.*|euc_.+|shift_jis|mac-.+")


@asynccontextmanager
async def open_page(
    url: str, language: str, *, max_bytes: int, allow_private: bool
) -> AsyncIterator[httpx2.Response]:
    """The reply at the end of the redirects, still unread. The caller bounds the time."""
    cookies, headers = httpx2.Cookies(), _HEADERS | {"Accept-Language": f"{language}, *;q=0.5"}
    for _ in range(MOST_REDIRECTS + 1):
        # Whatever is allowed, a public page never leads to a private one.
        allow_private = allow_private and await _is_private(url)
        client = open_client(
            max_bytes=max_bytes, seconds=SILENCE_SECONDS, allow_private=allow_private, allow_compressed=True
        )
        client.cookies = cookies  # Some sites set one, and redirect until it comes back.
        async with (
            client,
            client.stream("GET", parse_url(url), headers=headers, follow_redirects=False) as reply,
        ):
            if reply.next_request is None:
                _refuse_unusable(reply, max_bytes)
                yield reply
                return
            url, cookies = str(reply.next_request.url), client.cookies
    raise Unreachable(
        f"The page redirects more than {MOST_REDIRECTS} times. Save the address that it ends at."
    )


def file_name(reply: httpx2.Response) -> str:
    """A page is called after its site. Its ending counts where its first bytes leave open what it is."""
    if reply.headers.get("Content-Type", "").partition(";")[0].strip().lower() in _HTML:
        return f"{reply.url.host}.html"
    return PurePosixPath(reply.url.path).name or reply.url.host


async def body(reply: httpx2.Response, max_bytes: int) -> AsyncIterator[bytes]:
    """The bytes. Text whose encoding the header names becomes marked UTF-8, since no header is kept."""
    pieces = _unpacked(reply, max_bytes)
    first = await anext(pieces, b"")
    if not first:
        raise Unreachable("The page is empty. Check the URL.")
    charset = _charset(reply)
    if first.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        charset = None
    if charset and sniff(first, file_name(reply)) in ("text/html", "text/plain"):
        decoder = codecs.getincrementaldecoder(charset)("replace")
        yield decoder.decode(first).encode("utf-8-sig")
        async for piece in pieces:
            yield decoder.decode(piece).encode()
    else:
        yield first
        async for piece in pieces:
            yield piece


async def _unpacked(reply: httpx2.Response, max_bytes: int) -> AsyncIterator[bytes]:
    size = 0
    async for piece in reply.aiter_bytes(PIECE_BYTES):
        size += len(piece)
        _refuse_oversize(size, max_bytes)
        yield piece


def _charset(reply: httpx2.Response) -> str | None:
    try:
        name = codecs.lookup(reply.charset_encoding or "").name
    except (LookupError, ValueError):
        return None
    # Browsers read Latin-1 as Windows' superset of it, and UTF-16 with no mark as little-endian.
    name = {"iso8859-1": "cp1252", "utf-16": "utf-16-le"}.get(name, name)
    return name if _CHARSETS.fullmatch(name) else None


async def _is_private(url: str) -> bool:
    parse_url(url)
    try:
        await check_url(url)
    except UrlRefused:
        return True
    return False


def _refuse_unusable(reply: httpx2.Response, max_bytes: int) -> None:
    status = reply.status_code
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.PAYMENT_REQUIRED, HTTPStatus.FORBIDDEN):
        raise Unreachable(
            f"The site wants a sign-in, or turns programs away ({status}). "
            "Save the page in your browser, and keep that file."
        )
    if status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
        raise Unreachable(f"The site has no such page ({status}). Check the URL.")
    if not reply.is_success:
        raise Unreachable(f"The site answered with an error ({status}). Try again later.")
    if reply.headers.get("Content-Encoding", "").lower() not in _ENCODINGS:
        raise Unreachable(
            "The site compresses its pages in a way that cannot be read. "
            "Save the page in your browser, and keep that file."
        )
    if (length := reply.headers.get("Content-Length", "")).isdecimal():
        _refuse_oversize(int(length), max_bytes)


def _refuse_oversize(size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise TooLarge(f"The page is over the limit of {max_bytes:,} bytes. Download it, and keep that file.")
