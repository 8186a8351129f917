import json

import pytest
from pydantic import BaseModel, Field

from tests.core.llm import stand_ins
from tests.features.chat.test_chat import ask as chat
from tests.scripted_llm import Say
from thoughtkeep.core.llm.deltas import whole_message
from thoughtkeep.core.llm.gateway import LlmError, Purpose, ask

WITH_TOOLS = [stand_ins.gemini, stand_ins.deepseek, stand_ins.gpt, stand_ins.anthropic, stand_ins.forgetful]


class Part(BaseModel):
    pattern: str = Field("", max_length=10)


class Whole(BaseModel):
    parts: list[Part] = Field(max_length=3)


def storing(request):
    if request["messages"][-1]["role"] == "tool" or "tools" not in request:
        return Say("Done.")
    return Say(calls=[("capture_thought", {"raw": "Water the fern"})])


async def ask_whole(user, data="text"):
    return await ask(user.tenant, Purpose.ENRICH, Whole, "List the parts.", data)


@pytest.mark.parametrize("provider", WITH_TOOLS)
async def test_a_tool_is_called_and_answered_in_a_first_and_a_later_exchange(user, llm, provider):
    await llm.serve(user, "chat")
    llm.always(lambda request: provider(request, storing(request)))
    first = await chat(user, "Remember the fern")
    await user.settled()
    later = await chat(user, "And again", conversation_id=first["conversation_id"])
    for answer in (first["answer"], later["answer"]):
        assert (answer["text"], answer["degraded"]) == ("Done.", [])
        assert [each["state"] for each in answer["actions"]] == ["done"]
    assert all("tools" in request for request in llm.requests)


@pytest.mark.parametrize("provider", WITH_TOOLS)
async def test_json_is_had_and_the_second_time_at_the_first_try(user, llm, provider):
    await llm.serve(user)
    llm.always(lambda request: provider(request, Say(json.dumps({"parts": [{"pattern": "a"}]}))))
    await ask_whole(user)
    llm.requests.clear()
    assert await ask_whole(user) == Whole(parts=[Part(pattern="a")])
    (request,) = llm.requests
    assert provider is stand_ins.deepseek or '"pattern"' in json.dumps(request["response_format"])


@pytest.mark.parametrize("provider", [stand_ins.plain, stand_ins.gemini, stand_ins.anthropic])
async def test_bounds_go_to_a_provider_that_takes_them_and_never_into_the_prompt(user, llm, provider):
    await llm.serve(user)
    llm.always(lambda request: provider(request, Say('{"parts": [{"pattern": "abc"}]}')))
    for most in (1, 2):
        reply = await ask(user.tenant, Purpose.ENRICH, Whole, "List.", "text", most={"pattern": most})
        assert reply == Whole(parts=[Part(pattern="abc")])
    field = llm.requests[-1]["response_format"]["json_schema"]["schema"]["$defs"]["Part"]["properties"]
    assert field["pattern"].get("maxLength") == (2 if provider is stand_ins.plain else None)
    assert llm.requests[0]["messages"] == llm.requests[-1]["messages"]


async def test_every_answer_without_tools_says_so(user, llm):
    await llm.serve(user, "chat")
    llm.always(lambda request: stand_ins.openrouter_without_tools(request, storing(request)))
    for _ in range(2):
        answer = (await chat(user))["answer"]
        assert (answer["text"], ["no tools" in each for each in answer["degraded"]]) == ("Done.", [True])


async def test_a_refusal_that_only_mentions_tools_does_not_drop_them(user, llm):
    await llm.serve(user, "chat")
    llm.always(stand_ins.refusal("Invalid tool message"))
    assert "refused" in (await chat(user))["answer"]["degraded"][-1]
    assert len(llm.requests) == 1


@pytest.mark.parametrize(
    ("reply", "cause"),
    [(Say(ending="length"), "on reasoning"), (Say(" "), "empty"), (Say(ending="content_filter"), "filter")],
)
async def test_an_empty_answer_names_its_cause(user, llm, reply, cause):
    await llm.serve(user, "chat")
    llm.always(reply)
    assert cause in (await chat(user))["answer"]["degraded"][-1]


async def test_a_prompt_that_was_cut_is_reported_and_one_that_fits_is_not(user, llm):
    await llm.serve(user)
    llm.always(lambda request: stand_ins.ollama(request, Say('{"parts": []}')))
    sentence = "The boiler was serviced by Hale Heating in March. "
    assert await ask_whole(user, sentence * 300) == Whole(parts=[])
    for times in (340, 2_000):
        with pytest.raises(LlmError, match="OLLAMA_CONTEXT_LENGTH"):
            await ask_whole(user, sentence * times)
    exchange = await chat(user, sentence * 75)
    for _ in range(3):
        exchange = await chat(user, sentence * 75, conversation_id=exchange["conversation_id"])
    assert "cut off" in exchange["answer"]["degraded"][-1]


def test_a_streamed_message_is_put_together_with_fields_that_nobody_knows():
    def call(call_id, name):
        return {"id": call_id, "type": "function", "function": {"name": name, "arguments": "{}"}}

    thinking = {"index": 0, "type": "reasoning.text", "format": "v1"}
    deltas = [
        {"role": "assistant", "reasoning_content": "ha", "reasoning_details": [thinking | {"text": "a"}]},
        {"role": "assistant", "reasoning_content": "ha", "reasoning_details": [thinking | {"text": "b"}]},
        {"content": None, "tool_calls": [{"index": 0, **call("a", "one"), **stand_ins.SIGNATURE}]},
        {"tool_calls": [{"index": 0, **call("b", "two")}, call("c", "three")]},
    ]
    assert whole_message(deltas) == {
        "role": "assistant",
        "content": "",
        "reasoning_content": "haha",
        "reasoning_details": [thinking | {"text": "ab"}],
        "tool_calls": [call("a", "one") | stand_ins.SIGNATURE, call("b", "two"), call("c", "three")],
    }
