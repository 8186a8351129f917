import json

from tests.server.mcp.test_memory_tools import call


async def test_the_personal_tools_are_defined_in_ten_thousand_characters(user):
    async with user.mcp() as client:
        tools = (await client.list_tools()).tools
    read = [{"name": t.name, "description": t.description, "inputSchema": t.input_schema} for t in tools]
    assert len(json.dumps(read)) <= 10_000
    (deadline,) = (each for each in tools if each.name == "set_project_deadline")
    assert {"type": "null"} in deadline.input_schema["properties"]["target_date"]["anyOf"]


async def test_a_result_carries_little_beside_its_text_and_no_field_crowds_out_another(new_user):
    user = await new_user(timezone="Asia/Singapore")
    for text in ("The boiler is a Vaillant", "I decided to keep the boiler", "I prefer the boiler on low"):
        await user.capture(text)
    tags = ["heating", "house", "plumbing", "winter"]
    tagged = await user.capture("Bleed the boiler in autumn", tags=tags, author="agent", category="decision")
    await user.settled()
    async with user.mcp() as client:
        reply = await client.call_tool("retrieve_thoughts", {"query": "boiler", "threshold": 0})
    assert json.loads(reply.content[0].text) == reply.structured_content
    results = {each["id"]: each | {"snippet": ""} for each in reply.structured_content["results"]}
    full = results.pop(tagged["id"])
    beside = [len(json.dumps(each, separators=(",", ":"))) for each in results.values()]
    assert (len(beside), max(beside) <= 150) == (3, True), results
    assert all("scoreNormalized" in each for each in (full, *results.values()))
    assert (sorted(full["tags"]), full["category"], full["createdAt"][-6:]) == (tags, "decision", "+08:00")


async def test_a_client_that_shows_only_the_structured_result_misses_nothing(user):
    async with user.mcp("/mcp?repo=demo&personal=true") as client:
        await call(client, "eidet_store", content="Run the migrations before the worker.", type="heuristic")
        for name in ("get_context", "eidet_context", "eidet_export"):
            reply = await client.call_tool(name, {})
            assert reply.content[0].text in reply.structured_content.values()


async def test_one_connection_gives_both_memories_only_when_asked_and_within_the_key(user):
    await user.capture("The spare key is under the blue flowerpot")
    async with user.mcp("/mcp?repo=demo") as client:
        assert (await client.call_tool("retrieve_thoughts", {})).is_error
    async with user.mcp("/mcp?repo=demo&personal=true") as client:
        await call(client, "eidet_store", content="Run the migrations before the worker.", type="heuristic")
        assert "flowerpot" in str(await call(client, "retrieve_thoughts"))
    async with (await user.with_key(spaces=["demo"])).mcp("/mcp?repo=demo&personal=true") as client:
        assert "flowerpot" not in str(await call(client, "retrieve_thoughts", all_spaces=True))
