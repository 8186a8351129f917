import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from thoughtkeep.edge.bodies import _check_depth
from thoughtkeep.errors import Invalid

AT_THE_LIMIT = {
    "text": (100_000, 413, "/api/thoughts", lambda n: {"text": "." * n}),
    "tags": (50, 422, "/api/thoughts", lambda n: {"text": "x", "tags": [f"t{i}" for i in range(n)]}),
    "batch": (500, 413, "/api/thoughts/batch", lambda n: {"thoughts": [{"text": ""}] * n}),
    "query": (4_000, None, "/api/recall", lambda n: {"query": "q" * n}),
    "results": (100, 422, "/api/recall", lambda n: {"query": "q", "limit": n}),
}


@pytest.mark.parametrize("what", AT_THE_LIMIT)
async def test_a_limit_holds_just_over_it_and_not_before(user, what):
    limit, status, path, body = AT_THE_LIMIT[what]
    assert (await user.client.post(path, json=body(limit))).is_success
    refused = await user.client.post(path, json=body(limit + 1))
    assert refused.status_code in ([status] if status else [413, 422])
    assert str(limit) in refused.json()["detail"].replace(",", "")


@pytest.mark.parametrize("path", ["/api/thoughts", "/api/mcp"])
@pytest.mark.parametrize("chunked", [False, True])
async def test_a_body_over_the_limit_is_refused(user, path, chunked, settings, monkeypatch):
    monkeypatch.setattr(settings, "max_body_bytes", 2_000)

    async def chunks():
        for _ in range(3):
            yield b" " * 667

    reply = await user.client.post(path, content=chunks() if chunked else b" " * 2_001)
    assert (reply.status_code, reply.json()["code"]) == (413, "body_too_large")


async def test_a_body_of_exactly_sixteen_mebibytes_is_taken(user):
    assert (
        await user.client.post("/api/thoughts", content=b'{"text": "padded"}'.ljust(16 * 2**20))
    ).is_success


@pytest.mark.parametrize(("depth", "code"), [(64, "invalid"), (65, "too_deep"), (200_000, "too_deep")])
async def test_nesting_is_limited(user, depth, code):
    body = b'{"text": ' + b"[" * (depth - 1) + b"]" * (depth - 1) + b"}"
    assert (await user.client.post("/api/thoughts", content=body)).json()["code"] == code


def depth_of(value):
    children = value.values() if isinstance(value, dict) else value
    return 1 + max(map(depth_of, children), default=0) if isinstance(value, list | dict) else 0


awkward = st.text('[]{}"\\x', max_size=8)


@given(st.lists(st.recursive(awkward, lambda inner: st.lists(inner) | st.dictionaries(awkward, inner))))
def test_brackets_inside_strings_are_not_nesting(value):
    document = json.dumps(value).encode()
    _check_depth(document, depth_of(value))
    with pytest.raises(Invalid):
        _check_depth(document, depth_of(value) - 1)


@pytest.mark.parametrize(
    ("body", "cause"),
    [(b"", "empty"), (b"{", "not valid JSON"), (b'{"text": "\xff"}', "UTF-8"), (b"[]", "dictionary")],
)
async def test_a_broken_body_names_its_cause(user, body, cause):
    reply = await user.client.post("/api/thoughts", content=body)
    assert reply.status_code in (400, 422)
    assert cause in reply.json()["detail"]


async def test_a_body_saved_with_a_byte_order_mark_is_read(user):
    assert (
        await user.client.post("/api/thoughts", content=b'\xef\xbb\xbf{"text": "From Notepad"}')
    ).is_success
