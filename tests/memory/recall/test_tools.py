from datetime import UTC, datetime, timedelta


async def retrieve(client, **arguments):
    reply = await client.call_tool("retrieve_thoughts", arguments)
    assert not reply.is_error, reply.content
    return reply.structured_content


async def test_an_agent_finds_its_own_write_with_default_arguments(user):
    async with user.mcp() as client:
        await client.call_tool("capture_thought", {"raw": "The spare key is under the blue flowerpot"})
        at_once = await retrieve(client, query="where is the spare key?")
        await user.settled()
        by_meaning = await retrieve(client, query="where do we hide the extra key", detail="full")
        only_users = await retrieve(client, query="where is the spare key?", author="user")
    assert at_once["results"][0]["snippet"] == "The spare key is under the blue flowerpot"
    assert by_meaning["results"][0]["normalizedText"] == "The spare key is under the blue flowerpot"
    assert 0 < by_meaning["results"][0]["scoreNormalized"] <= 1
    assert only_users["count"] == 0


async def test_an_agent_is_told_when_there_is_nothing(user):
    for text in ("Buy milk and eggs", "The boiler was serviced by Hale Heating", "Priya likes jazz"):
        await user.capture(text)
    await user.settled()
    async with user.mcp() as client:
        nothing = await retrieve(client, query="What is the capital of Mongolia?")
        everything = await retrieve(client, query="What is the capital of Mongolia?", threshold=0)
    assert (nothing["count"], everything["count"]) == (0, 3)
    assert "Nothing in memory" in nothing["note"]


async def test_with_no_query_it_pages_through_the_newest(user):
    ids = [(await user.capture(f"Note {n}", captured_at="2025-03-01T10:00"))["id"] for n in range(5)]
    await user.capture("Elsewhere", space="work")
    async with user.mcp() as client:
        first = (await retrieve(client, top_k=3))["results"]
        last = first[-1]
        rest = (await retrieve(client, cursor_id=last["id"], cursor_created_at=last["createdAt"]))["results"]
    assert [each["id"] for each in first + rest] == ids[::-1]


async def test_a_day_is_the_users_own_through_rest_and_mcp(new_user):
    user = await new_user(timezone="Asia/Singapore")
    thought = await user.capture("Early swim at the pool", captured_at="2025-03-01T23:00:00Z")
    day, day_before = ({"since": on, "until": on} for on in ("2025-03-02", "2025-03-01"))
    async with user.mcp() as client:
        assert (await retrieve(client, query="swim", **day))["results"][0]["id"] == thought["id"]
        assert (await retrieve(client, query="swim", **day_before))["count"] == 0
    assert [each["id"] for each in await user.recall("swim", **day)] == [thought["id"]]


async def test_results_say_whether_their_event_is_over(user):
    await user.capture("Dentist appointment tomorrow at 9")
    long_ago = (datetime.now(UTC) - timedelta(days=30)).isoformat()
    await user.capture("Optician appointment tomorrow at 9", captured_at=long_ago)
    await user.capture("Penguins cannot fly")
    await user.settled()
    async with user.mcp() as client:
        results = (await retrieve(client))["results"]
    assert [each.get("temporalStatus") for each in results] == [None, "active", "expired"]


async def test_a_lasting_fact_has_not_expired_and_a_task_that_was_reported_done_is_completed(user):
    home = await user.capture("I moved to York yesterday, and live on Mill Lane", captured_at="2025-01-10")
    task = await user.capture("I need to call the plumber about the tap", captured_at="2025-02-01")
    report = await user.capture("Called the plumber about the tap", captured_at="2025-02-03")
    await user.settled()
    await user.call("POST", f"/api/thoughts/{task['id']}/verdict", {"verdict": "done", "by": report["id"]})
    assert home["id"] in [each["thought_id"] for each in (await user.call("GET", "/api/events"))["items"]]
    async with user.mcp() as client:
        results = {each["id"]: each for each in (await retrieve(client))["results"]}
        fetched = (await client.call_tool("fetch", {"id": task["id"]})).structured_content
    assert "temporalStatus" not in results[home["id"]]
    assert (results[task["id"]]["status"], results[task["id"]]["finishedBy"]) == ("completed", report["id"])
    assert fetched["metadata"]["finished_by"] == report["id"]
    assert fetched["url"] == f"{user.url}/thoughts/{task['id']}"


async def test_feedback_is_a_tool(user):
    thought = await user.capture("The gate code is 1234")
    async with user.mcp() as client:
        reply = await client.call_tool("give_feedback", {"thought_id": thought["id"], "used": True})
    assert reply.structured_content == {"thoughtId": thought["id"], "importance": 0.55, "confidence": 0.8}


async def test_ordered_by_time_it_pages_through_every_match(user):
    texts = ["Sourdough", "Sourdough failed again", "Fed the sourdough starter before the long drive north"]
    ids = [(await user.capture(text, captured_at=f"2025-03-0{n}"))["id"] for n, text in enumerate(texts, 1)]
    await user.settled()
    seen, asked = [], {"query": "sourdough", "order": "created_at", "top_k": 1, "threshold": 0}
    async with user.mcp() as client:
        while page := (await retrieve(client, **asked))["results"]:
            seen += [each["id"] for each in page]
            asked |= {"cursor_id": page[-1]["id"], "cursor_created_at": page[-1]["createdAt"]}
    assert seen == ids[::-1]
