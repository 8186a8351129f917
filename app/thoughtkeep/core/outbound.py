"""Requests to URLs that users choose. They reach only the public internet, unless the caller allows more."""

import asyncio
import socket
import ssl
from collections.abc import AsyncIterator, Mapping
from functools import cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx2

from thoughtkeep.core.errors import Invalid, Unavailable

Address = IPv4Address | IPv6Address

MAX_URL_LENGTH = 2_048
LOOKUP_SECONDS = 5
CONNECT_SECONDS = 5
ADDRESSES_TRIED = 4

_GLOBAL_IPV6 = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Protocol assignments, which older Pythons call global; and Azure's host agent.
_NOT_PUBLIC = (ip_network("192.0.0.0/24"), ip_network("168.63.129.16/32"))


class UrlRefused(Invalid):
    """The URL is malformed, or leads where it may not."""

    code = "url_refused"


class Unreachable(Unavailable):
    """The other server gave no usable answer."""

    code = "url_unreachable"


def parse_url(url: str) -> httpx2.URL:
    """Refuse anything but a plain http or https URL."""
    try:
        parsed = httpx2.URL(url) if len(url) <= MAX_URL_LENGTH else httpx2.URL()
        sound = parsed.scheme in ("http", "https") and parsed.host and 0 <= (parsed.port or 0) < 2**16
    except (httpx2.InvalidURL, ValueError):
        sound = False
    if not sound or parsed.userinfo:
        raise UrlRefused("Give a full http or https URL, with no user name or password in it.")
    return parsed


async def check_url(url: str, *, allow_private: bool = False) -> None:
    """Refuse a URL when it is saved, for an early message. Every request checks it again."""
    parsed = parse_url(url)
    if not allow_private:
        await _public_addresses(parsed)


def open_client(
    *, max_bytes: int, seconds: float, allow_private: bool = False, allow_compressed: bool = False
) -> httpx2.AsyncClient:
    """A client for one server. `seconds` bounds each wait; the caller bounds the whole exchange.

    With `allow_compressed`, the caller reads the reply in pieces, and bounds what it unpacks to.
    """

    async def cap(response: httpx2.Response) -> None:
        # A few compressed bytes could unpack to far more than the cap.
        if not allow_compressed and response.headers.get("Content-Encoding", "identity") != "identity":
            raise Unreachable("The server sent a compressed reply, though asked not to.")
        if isinstance(response.stream, httpx2.AsyncByteStream):
            response.stream = _Capped(response.stream, max_bytes)

    return httpx2.AsyncClient(
        transport=None if allow_private else PublicTransport(httpx2.AsyncHTTPTransport(verify=_tls())),
        verify=_tls(),
        follow_redirects=allow_private,
        timeout=httpx2.Timeout(seconds, connect=min(seconds, CONNECT_SECONDS)),
        headers={"Accept-Encoding": "identity", "User-Agent": "thoughtkeep"},
        event_hooks={"response": [cap]},
    )


async def fetch(
    url: str,
    *,
    method: str = "GET",
    headers: Mapping[str, str] | None = None,
    content: bytes | None = None,
    max_bytes: int = 64 * 1024,
    seconds: float = 10,
    allow_private: bool = False,
) -> httpx2.Response:
    """One whole exchange, whatever its status. Raises UrlRefused or Unreachable."""
    client = open_client(max_bytes=max_bytes, seconds=seconds, allow_private=allow_private)
    try:
        async with asyncio.timeout(seconds), client:
            return await client.request(method, parse_url(url), headers=headers, content=content)
    except (httpx2.HTTPError, TimeoutError) as error:
        raise Unreachable(f"The server did not answer ({type(error).__name__}). Check the URL.") from None


def is_public(address: Address) -> bool:
    """Whether the address is on the public internet, looking through IPv6's ways to wrap an IPv4 one."""
    if isinstance(address, IPv4Address):
        return address.is_global and not address.is_multicast and not any(address in n for n in _NOT_PUBLIC)
    if address in _NAT64:
        return is_public(IPv4Address(address.packed[-4:]))
    return address in _GLOBAL_IPV6 and address.is_global and not (address.sixtofour or address.teredo)


async def resolve(host: str) -> list[Address]:
    """Every address of a host."""
    try:
        async with asyncio.timeout(LOOKUP_SECONDS):
            found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise Unreachable("The URL's host name was not found. Check its spelling.") from None
    return list(dict.fromkeys(ip_address(each[4][0]) for each in found))


class PublicTransport(httpx2.AsyncBaseTransport):
    """Connects to the very address that it checked, so that a second DNS answer cannot lead elsewhere."""

    def __init__(self, inner: httpx2.AsyncBaseTransport) -> None:
        self._inner = inner

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        *earlier, last = (await _public_addresses(request.url))[:ADDRESSES_TRIED]
        for address in earlier:
            try:
                return await self._send(request, address)
            except (httpx2.ConnectError, httpx2.ConnectTimeout):
                continue  # A host often lists IPv6 addresses that this machine has no route to.
        return await self._send(request, last)

    async def aclose(self) -> None:
        await self._inner.aclose()

    async def _send(self, request: httpx2.Request, address: Address) -> httpx2.Response:
        pinned = httpx2.Request(
            request.method,
            request.url.copy_with(host=str(address)),
            headers=request.headers,
            stream=request.stream,
            extensions={**request.extensions, "sni_hostname": request.url.raw_host.decode()},
        )
        return await self._inner.handle_async_request(pinned)


class _Capped(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream, max_bytes: int) -> None:
        self._stream = stream
        self._max_bytes = max_bytes

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            size += len(chunk)
            if size > self._max_bytes:
                raise Unreachable(f"The server's reply is larger than {self._max_bytes:,} bytes.")
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()


async def _public_addresses(url: httpx2.URL) -> list[Address]:
    addresses = await resolve(url.raw_host.decode())
    if not all(map(is_public, addresses)):
        raise UrlRefused("The URL leads to a private address. Use a public one, or ask the operator.")
    return addresses


@cache
def _tls() -> ssl.SSLContext:
    return httpx2.create_ssl_context()
