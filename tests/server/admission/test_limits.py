import asyncio
import json

import pytest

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


@pytest.mark.parametrize("path", ["/api/thoughts", "/api/mcp", "/mcp?repo=a"])
async def test_a_body_that_is_costly_to_parse_is_refused_unparsed(user, path):
    fields = await user.client.post(path, json={f"f{n}": 0 for n in range(60_000)})
    assert (fields.status_code, fields.json()["code"]) == (413, "too_many_values")
    digits = await user.client.post(path, content=b'{"importance": %b}' % (b"9" * 4_000))
    assert (digits.status_code, "400 digits" in digits.json()["detail"]) == (422, True)


async def test_many_wrong_values_give_one_short_error(user):
    for body in (
        {f"f{n}": 0 for n in range(40_000)},
        {"text": "x", "tags": "a," * 500_000},
        {"text": "x", "tags": "[" + "[]," * 100_000 + "[]]"},
        {"text": "x", "tags": ["a"] * 40_000},
        {"text": "x", "captured_at": "1" * 500_000},
    ):
        reply = await user.client.post("/api/thoughts", json=body)
        assert (reply.status_code, len(reply.json()["detail"]) < 120) == (422, True)


async def test_half_an_emoji_is_mended_anywhere_in_a_large_body(user):
    text = '\\ud83d "\U0001f600' * 9_000
    reply = await user.client.post("/api/thoughts", content=json.dumps({"text": f"\ud83d{text}\ude00"}))
    assert reply.json()["text"] == f"\ufffd{text}\ufffd"


async def test_a_large_body_that_never_ends_holds_up_only_its_own_account(user, other_user):
    begun, ending = asyncio.Event(), asyncio.Event()

    async def slowly():
        yield b'{"text": '
        begun.set()
        await ending.wait()
        yield b'"late"}'

    late = asyncio.create_task(user.client.post("/api/thoughts", content=slowly()))
    await begun.wait()
    assert (await user.client.post("/api/thoughts", json={"text": "small"})).is_success
    padded = b'{"text": "large"}'.ljust(100_000)
    assert (await other_user.client.post("/api/thoughts", content=padded)).is_success
    ending.set()
    assert (await late).is_success
    assert (await user.client.post("/api/thoughts", content=padded)).is_success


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


async def test_headers_are_limited_and_the_longest_query_is_not(user):
    assert (await user.client.get("/api/notes", params={"query": "😀" * 4_000})).is_success
    refused = await user.client.get("/api/status", headers={"Accept-Language": "a," * 40_000})
    assert (refused.status_code, "65,536 bytes" in refused.text) == (400, True)


async def test_a_large_reply_is_like_a_small_one(user):
    text = '"é😀\\\n' + " " * 99_000
    kept = [await user.call("POST", "/api/thoughts", {"text": f"{n}{text}."}) for n in range(3)]
    listed = (await user.call("GET", "/api/thoughts"))["items"]
    assert [each.keys() for each in listed] == [each.keys() for each in kept]
    assert [(each["id"], each["text"]) for each in listed[::-1]] == [(e["id"], e["text"]) for e in kept]
