"""Capture, the offline outbox and search in Firefox, driven by WebDriver BiDi."""

import asyncio
import json
import re
from contextlib import asynccontextmanager
from itertools import count

import aiohttp
import pytest

from tests.users import until
from thoughtkeep.accounts.sessions import open_session

# With no name lookups it reaches nothing but the server under test.
PREFERENCES = 'user_pref("network.dns.disabled", true);\nuser_pref("network.proxy.type", 0);\n'
CONTROL, ENTER = "\ue009", "\ue007"


class Firefox:
    def __init__(self, socket):
        self.socket, self.ids, self.tab = socket, count(), None

    async def call(self, method, **params):
        await self.socket.send_json({"id": (sent := next(self.ids)), "method": method, "params": params})
        while (reply := await self.socket.receive_json()).get("id") != sent:
            pass
        assert reply["type"] == "success", reply
        return reply["result"]

    async def open(self, url):
        await self.call("browsingContext.navigate", context=self.tab, url=url, wait="complete")

    async def value(self, expression):
        target = {"context": self.tab}
        reply = await self.call("script.evaluate", expression=expression, target=target, awaitPromise=True)
        return reply.get("result", {}).get("value")

    async def shows(self, selector, text):
        found = f"document.querySelector({json.dumps(selector)})?.innerText.includes({json.dumps(text)})"
        await until(lambda: self.value(found))

    async def press(self, *chords):
        moves = ("keyDown", "keyUp")
        actions = [{"type": move, "value": key} for chord in chords for move in moves for key in chord]
        keyboard = {"type": "key", "id": "keyboard", "actions": actions}
        await self.call("input.performActions", context=self.tab, actions=[keyboard])

    async def write(self, text):
        await until(lambda: self.value("!document.getElementById('save').disabled"))
        await self.value("document.getElementById('text').focus()")
        await self.press(*text, CONTROL + ENTER)


@pytest.fixture
async def firefox(tmp_path):
    (tmp_path / "user.js").write_text(PREFERENCES)
    with (log := tmp_path / "log").open("w") as file:
        process = await asyncio.create_subprocess_exec(
            *("firefox-esr", "--headless", "--no-remote", "--profile", tmp_path, "--remote-debugging-port=0"),
            env={"HOME": str(tmp_path), "PATH": "/usr/bin:/bin"},
            stderr=file,
        )
    try:
        address = await until(lambda: re.search(r"ws://\S+", log.read_text()))
        async with aiohttp.ClientSession() as client, client.ws_connect(f"{address[0]}/session") as socket:
            browser = Firefox(socket)
            await browser.call("session.new", capabilities={})
            browser.tab = (await browser.call("browsingContext.create", type="tab"))["context"]
            yield browser
    finally:
        process.terminate()
        await process.wait()


class Line:
    """A connection to the server that can be cut, for the page and its service worker alike."""

    def __init__(self, port):
        self.port, self.is_up, self.ends = port, True, []

    def cut(self):
        self.is_up = False
        for end in self.ends:
            end.close()

    async def carry(self, reader, writer):
        if self.is_up:
            far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self.port)
            self.ends += [writer, far_writer]
            await asyncio.gather(copy(reader, far_writer), copy(far_reader, writer), return_exceptions=True)
        writer.close()


async def copy(reader, writer):
    while data := await reader.read(65536):
        writer.write(data)
    writer.close()


@asynccontextmanager
async def line_to(server):
    line = Line(int(server.url.rpartition(":")[2]))
    async with await asyncio.start_server(line.carry, "127.0.0.1", 0) as relay:
        try:
            yield line, f"http://127.0.0.1:{relay.sockets[0].getsockname()[1]}"
        finally:
            line.cut()


async def test_it_captures_holds_a_thought_offline_and_finds_it(firefox, server, user):
    async def stored():
        return [each["text"] for each in (await user.call("GET", "/api/thoughts"))["items"]]

    async def has_both():
        return len(await stored()) == 2

    cookies = {"tk_session": await open_session(user.tenant, "tests"), "tk_account": str(user.id)}
    for name, value in cookies.items():
        cookie = {"name": name, "value": {"type": "string", "value": value}, "domain": "127.0.0.1"}
        await firefox.call("storage.setCookie", cookie=cookie)
    async with line_to(server) as (line, url):
        await firefox.open(f"{url}/capture")
        await firefox.write("Buy lentils")
        await firefox.shows("#kept", "Buy lentils")
        await firefox.value("navigator.serviceWorker.ready.then(() => true)")

        line.cut()
        await firefox.open(f"{url}/capture")
        await firefox.write("The kayak leaks")
        await firefox.shows("#obstacle", "1 thought is safe on this device")
        assert await stored() == ["Buy lentils"]

        line.is_up = True
        await firefox.open(f"{url}/capture")
        await until(has_both)
        assert await stored() == ["The kayak leaks", "Buy lentils"]

        await firefox.open(f"{url}/search")
        await firefox.value("document.getElementById('q').focus()")
        await firefox.press(*"kayak")
        await firefox.shows("main", "The kayak leaks")
