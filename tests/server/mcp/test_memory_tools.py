from uuid import uuid4

import pytest

from tests.memory.capture.test_write import AWS_KEY


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


@pytest.mark.parametrize(("mode", "revision"), [("legacy", "2025-11-25"), ("2026-07-28", "2026-07-28")])
async def test_an_agent_finds_what_it_just_wrote(user, mode, revision):
    async with user.mcp(mode=mode) as client:
        assert client.protocol_version == revision
        captured = await call(client, "capture_thought", raw="Priya prefers window seats on long flights")
        at_once = await call(client, "retrieve_thoughts", query="Priya window seats")
        await user.settled()
        by_meaning = await call(client, "retrieve_thoughts", query="where does Priya like to sit on a plane?")
    assert captured["thought"]["author"] == "agent"
    for found in (at_once, by_meaning):
        assert [result["id"] for result in found["results"]] == [captured["thoughtId"]]


@pytest.mark.parametrize("path", ["/api/mcp", "/mcp?repo=demo"])
async def test_every_tool_is_described_for_a_model(user, path):
    async with user.mcp(path, mode="legacy") as client:
        tools = (await client.list_tools()).tools
        assert "recall" in client.instructions.lower()
    assert len(tools) >= 5
    for tool in tools:
        assert len(tool.description) > 40, tool.name
        assert tool.output_schema["type"] == tool.input_schema["type"] == "object"
        assert not (tool.annotations.read_only_hint and tool.annotations.destructive_hint)


async def test_a_client_that_asks_for_prompts_and_resources_gets_none(user):
    async with user.mcp() as client:
        assert (await client.list_prompts()).prompts == []
        assert (await client.list_resources()).resources == []
        assert (await client.list_resource_templates()).resource_templates == []


@pytest.mark.parametrize("tags", [["a", "b"], '["a","b"]', "a, b"])
async def test_tags_are_taken_as_models_send_them(user, tags):
    async with user.mcp() as client:
        captured = await call(client, "capture_thought", raw="Tagged", tags=tags, as_user="true")
    assert (captured["thought"]["tags"], captured["thought"]["author"]) == (["a", "b"], "user")


async def test_a_thought_is_edited_read_with_its_history_and_deleted(user):
    thought_id = (await user.capture("Book the dentst"))["id"]
    async with user.mcp() as client:
        edited = await call(client, "edit_thought", thought_id=thought_id, raw_text="Book the dentist")
        read = await call(client, "get_thought", thought_id=thought_id)
        assert await call(client, "delete_thought", thought_id=thought_id) == {
            "deleted": True,
            "thoughtId": thought_id,
        }
    assert (edited["before"]["text"], edited["after"]["text"]) == ("Book the dentst", "Book the dentist")
    assert [version["text"] for version in read["history"]] == ["Book the dentst", "Book the dentist"]
    assert await user.recall("dentist") == []


async def test_done_reopen_and_archive_need_no_llm_and_the_rest_points_to_raw_text(user):
    thought_id = (await user.capture("Pay the invoice"))["id"]
    async with user.mcp() as client:
        for words, status in [
            ("mark done", "completed"),
            ("It's not done", "open"),
            ("Please mark this as completed.", "completed"),
            ("reopen", "open"),
            ("Archive it", "archived"),
        ]:
            edited = await call(client, "edit_thought", thought_id=thought_id, edit_request=words)
            assert edited["thought"]["status"] == status
        for words in ("make it shorter", "don't archive", "done, but add the amount"):
            assert "raw_text" in await refusal(
                client, "edit_thought", thought_id=thought_id, edit_request=words
            )


async def test_a_tool_that_refuses_says_why(user, other_user):
    theirs = (await other_user.capture("Not yours"))["id"]
    async with user.mcp() as client:
        assert AWS_KEY not in await refusal(client, "capture_thought", raw=f"key {AWS_KEY}")
        assert "raw: Field required" in await refusal(client, "capture_thought")
        assert "capture_thought" in await refusal(client, "no_such_tool")
        for thought_id in (theirs, str(uuid4())):
            assert "no thought" in await refusal(client, "get_thought", thought_id=thought_id)
    async with (await user.with_key(scopes=["read:all"])).mcp() as client:
        assert "scope" in await refusal(client, "capture_thought", raw="Read-only")
