"""A web site on loopback, which says exactly what a test gives it."""

import asyncio
from contextlib import asynccontextmanager, suppress

import pytest

from thoughtkeep.core import outbound

HTML = "text/html; charset=utf-8"


def article(title, text):
    return (
        f"<!doctype html><html><head><title>{title}</title></head>"
        f"<body><article><h1>{title}</h1><p>{text}</p></article></body></html>"
    ).encode()


class Site:
    def __init__(self, host):
        self.host, self.url, self.pages, self.requests = host, "", {}, []

    def serve(self, path, body=b"", status=200, kind=HTML, hang=False, **headers):
        """Gives the page's address. With `hang`, the reply never ends."""
        lines = {"Content-Type": kind} | {name.replace("_", "-"): value for name, value in headers.items()}
        head = "".join(f"{name}: {value}\r\n" for name, value in lines.items())
        self.pages[path] = f"HTTP/1.1 {status} X\r\nConnection: close\r\n{head}\r\n".encode() + body, hang
        return self.url + path

    async def answer(self, reader, writer):
        with suppress(ConnectionError, asyncio.IncompleteReadError):
            self.requests.append((await reader.readuntil(b"\r\n\r\n")).decode())
            reply, hang = self.pages.get(self.requests[-1].split()[1], (b"HTTP/1.1 404 X\r\n\r\n", False))
            writer.write(reply)
            await (reader.read() if hang else writer.drain())
        writer.close()


@asynccontextmanager
async def serving(site):
    async with await asyncio.start_server(site.answer, site.host, 0) as server:
        site.url = f"http://{site.host}:{server.sockets[0].getsockname()[1]}"
        yield site


@pytest.fixture
async def private_site():
    async with serving(Site("127.0.0.2")) as site:
        yield site


@pytest.fixture
async def site(monkeypatch):
    """A server on loopback that the guard takes for a public one. Every other address stays private."""
    monkeypatch.setattr(outbound, "is_public", lambda address: str(address) == "127.0.0.1")
    async with serving(Site("127.0.0.1")) as site:
        yield site
