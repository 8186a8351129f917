import pytest


async def texts(user, **params):
    return [item["text"] for item in (await user.call("GET", "/api/thoughts", **params))["items"]]


async def test_thirty_thoughts_of_one_moment_are_paged_without_gap_or_repeat(user):
    drafts = [{"text": f"note {n}", "captured_at": "2024-01-01T12:00:00Z"} for n in range(30)]
    await user.call("POST", "/api/thoughts/batch", {"thoughts": drafts})
    pages = [await user.call("GET", "/api/thoughts", limit=5)]
    while cursor := pages[-1]["next_cursor"]:
        pages.append(await user.call("GET", "/api/thoughts", limit=5, cursor=cursor))
    assert [item["text"] for page in pages for item in page["items"]] == [
        f"note {n}" for n in range(29, -1, -1)
    ]
    assert len(pages) == 6


async def test_a_day_is_the_users_own(new_user):
    user = await new_user(timezone="asia/singapore")
    thought = await user.capture("Kaya toast", captured_at="2024-03-05T07:00:00")
    assert thought["captured_at"] == "2024-03-05T07:00:00+08:00"
    assert await texts(user, since="2024-03-05", until="2024-03-05") == ["Kaya toast"]
    assert await texts(user, until="2024-03-04") == await texts(user, since="2024-03-06") == []


async def test_an_offset_typed_into_a_url_keeps_its_plus(user):
    await user.capture("Kaya toast", captured_at="2024-03-05T07:00:00+08:00")
    reply = await user.client.get("/api/thoughts?since=2024-03-05T07:00:00+08:00")
    assert [item["text"] for item in reply.json()["items"]] == ["Kaya toast"]


async def test_filters_narrow_the_list(user):
    await user.capture("plain", category="memory")
    await user.capture("marked", space="work", category="idea", tags=["a"], thread="t", author="agent")
    for name, value in {
        "space": "Work",
        "category": "IDEA",
        "tag": "A",
        "thread": "t",
        "author": "agent",
    }.items():
        assert await texts(user, **{name: value}) == ["marked"]
    assert await texts(user, space="nowhere") == []
    assert await texts(user, tag="") == ["marked", "plain"]


async def test_tags_are_counted_under_their_own_spelling(user):
    await user.capture("one", tags=["Garden", "tools"])
    await user.capture("two", tags=["Garden"])
    assert (await user.call("GET", "/api/tags"))["items"] == [
        {"tag": "Garden", "thoughts": 2},
        {"tag": "tools", "thoughts": 1},
    ]


@pytest.mark.parametrize("params", [{"cursor": "nonsense"}, {"cursor": "é"}, {"limit": 0}, {"since": "May"}])
async def test_a_bad_parameter_is_named(user, params):
    reply = await user.client.get("/api/thoughts", params=params)
    assert reply.status_code == 422
    assert reply.json()["detail"].startswith(next(iter(params)))
