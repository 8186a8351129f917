"""The URL guard, against a made-up resolver and network: no request leaves this process."""

from ipaddress import ip_address

import httpx2
import pytest

from thoughtkeep.core import outbound
from thoughtkeep.core.outbound import Unreachable, UrlRefused, check_url, fetch, is_public, parse_url

PUBLIC, OTHER_PUBLIC, PRIVATE = "93.184.216.34", "2606:2800:220:1::1", "10.0.0.7"


class Network:
    def __init__(self):
        self.lookups = [[PUBLIC]]
        self.requests = []
        self.reply = lambda request: httpx2.Response(200, text="hello")

    async def resolve(self, host):
        answer = self.lookups.pop(0) if len(self.lookups) > 1 else self.lookups[0]
        return [ip_address(address) for address in answer]

    def handle(self, request):
        self.requests.append(request)
        return self.reply(request)


@pytest.fixture
def network(monkeypatch):
    made_up = Network()
    monkeypatch.setattr(outbound, "resolve", made_up.resolve)
    monkeypatch.setattr(httpx2, "AsyncHTTPTransport", lambda **_: httpx2.MockTransport(made_up.handle))
    return made_up


@pytest.mark.parametrize(
    "address",
    [
        *["0.0.0.0", "10.1.2.3", "100.64.0.1", "127.0.0.2", "169.254.1.1", "172.16.0.1", "192.0.0.9"],
        *["192.168.1.1", "224.0.0.1", "255.255.255.255", "::", "::1", "::ffff:10.0.0.1", "::10.0.0.1"],
        *["64:ff9b::a00:1", "2002:a00:1::", "fc00::1", "fe80::1", "fec0::1", "ff0e::1"],
    ],
)
def test_addresses_off_the_public_internet_are_known(address):
    assert not is_public(ip_address(address))


@pytest.mark.parametrize("address", [PUBLIC, OTHER_PUBLIC, f"64:ff9b::{PUBLIC}"])
def test_public_addresses_pass(address):
    assert is_public(ip_address(address))


@pytest.mark.parametrize(
    "url",
    [
        "",
        "a.test",
        "ftp://a.test",
        "http://",
        "http://me:pw@a.test",
        "http://a.test:99999",
        "http://a\0.test",
    ],
)
def test_malformed_urls_are_refused(url):
    with pytest.raises(UrlRefused):
        parse_url(url)


async def test_a_request_goes_to_the_address_that_was_checked(network):
    network.lookups = [[PUBLIC], [PRIVATE]]
    response = await fetch("https://a.test:8443/path", method="POST", content=b"body")
    (request,) = network.requests
    assert (response.text, request.content) == ("hello", b"body")
    assert str(request.url) == f"https://{PUBLIC}:8443/path"
    assert (request.headers["Host"], request.extensions["sni_hostname"]) == ("a.test:8443", "a.test")


async def test_a_host_that_turns_private_after_it_was_saved_is_refused(network):
    network.lookups = [[PUBLIC], [PUBLIC, PRIVATE]]
    await check_url("https://a.test")
    with pytest.raises(UrlRefused):
        await fetch("https://a.test")
    assert network.requests == []


async def test_the_next_address_is_tried_when_one_has_no_route(network):
    def only_ipv4(request):
        if request.url.host != PUBLIC:
            raise httpx2.ConnectError("no route")
        return httpx2.Response(204)

    network.lookups, network.reply = [[OTHER_PUBLIC, PUBLIC]], only_ipv4
    assert (await fetch("https://a.test")).status_code == 204


async def test_a_redirect_is_not_followed(network):
    network.reply = lambda request: httpx2.Response(302, headers={"Location": "http://b.test"})
    assert (await fetch("https://a.test")).status_code == 302
    assert len(network.requests) == 1


@pytest.mark.parametrize(
    ("headers", "cause"), [({}, "larger than"), ({"Content-Encoding": "gzip"}, "compressed")]
)
async def test_an_endless_or_compressed_reply_is_dropped(network, headers, cause):
    async def endless():
        while True:
            yield b"x" * 1024

    network.reply = lambda request: httpx2.Response(200, headers=headers, content=endless())
    with pytest.raises(Unreachable, match=cause):
        await fetch("https://a.test")
