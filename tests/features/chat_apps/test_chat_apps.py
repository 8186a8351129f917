import json

import pytest

from tests.core.llm import stand_ins
from tests.memory.capture.test_write import AWS_KEY
from tests.scripted_llm import Say, Status
from tests.users import http_client
from thoughtkeep.features.tools.context import PROFILE

PATH = "/v1/chat/completions"
KEY = "The spare key is under the blue flower pot"
TOOLS = [{"type": "function", "function": {"name": "weather", "parameters": {"type": "object"}}}]


def turns(*texts):
    return [{"role": ("user", "assistant")[place % 2], "content": text} for place, text in enumerate(texts)]


async def send(caller, *texts, **fields):
    return await caller.client.post(PATH, json={"model": "any", "messages": turns(*texts), **fields})


def events(reply):
    *lines, done = [line.removeprefix("data: ") for line in reply.text.split("\n\n") if line]
    assert done == "[DONE]"
    return [json.loads(line) for line in lines]


async def kept(user):
    return sorted(each["text"] for each in (await user.call("GET", "/api/thoughts"))["items"])


@pytest.fixture
async def model(user, llm):
    await llm.serve(user, "chat")
    llm.always("Fine.")
    return llm


async def test_the_model_is_told_the_memories_and_the_rest_passes_unchanged(user, model):
    await user.capture(KEY)
    await user.settled()
    picture = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AA=="}}
    asked = {
        "role": "user",
        "name": "jo",
        "content": [{"type": "text", "text": "Where is the spare key?"}, picture],
    }
    given = {"messages": [{"role": "system", "content": "Be brief."}, asked], "seed": 7, "tools": TOOLS}
    model.script(Say(calls=[("weather", {})], call_fields=stand_ins.SIGNATURE))
    reply = await user.call("POST", PATH, given | {"model": "dearer", "models": ["dearest"]})
    assert stand_ins.SIGNATURE.items() <= reply["choices"][0]["message"]["tool_calls"][0].items()
    (request,) = model.requests
    system = request["messages"][0]["content"]
    assert request == given | {
        "model": "scripted",
        "messages": [{"role": "system", "content": system}, asked],
    }
    data = json.loads(system.splitlines()[-1])
    assert (system[:9], data["memories"][0]["text"], data["context"][:8]) == ("Be brief.", KEY, "Today is")
    assert [each["id"] for each in (await user.call("GET", "/v1/models"))["data"]] == ["scripted"]


async def test_the_profile_comes_whatever_is_asked(user, model):
    await send(user, "I'm vegetarian. I'm a bit tired. I have no idea. What is two and two?")
    await user.settled()
    await send(user, "Name a prime number")
    context = json.loads(model.requests[-1]["messages"][0]["content"].splitlines()[-1])["context"]
    assert "I'm vegetarian" in context.partition(PROFILE)[2].splitlines()[1]
    assert await kept(user) == ["I'm vegetarian."]


async def test_a_stream_passes_with_its_tool_calls_and_is_counted(user, model):
    model.always(lambda request: stand_ins.gpt(request, Say("Looking.", [("weather", {"at": "York"})])))
    chunks = events(await send(user, "Weather?", stream=True, tools=TOOLS, max_tokens=50))
    deltas = [chunk["choices"][0]["delta"] for chunk in chunks]
    calls = [call["function"] for delta in deltas for call in delta.get("tool_calls", ())]
    assert "".join(delta.get("content", "") for delta in deltas) == "Looking."
    assert json.loads("".join(call.get("arguments", "") for call in calls)) == {"at": "York"}
    assert model.requests[-1]["max_completion_tokens"] == 50
    assert (await user.call("GET", "/api/llm/usage"))["tokens"] == 120


async def test_what_lasts_is_kept_once_and_stays_deleted(user, model):
    first = "Hi! I'm vegetarian, what should I cook tonight?"
    for history in ([first], [first], [first, "I am a teapot.", "Thanks, that helps!"], ["I'm vegetarian"]):
        assert (await send(user, *history)).is_success
    (thought,) = (await user.call("GET", "/api/thoughts"))["items"]
    assert (thought["text"], thought["author"], thought["tags"]) == ("I'm vegetarian", "user", ["chat"])
    await user.call("DELETE", f"/api/thoughts/{thought['id']}", purge=True)
    for history in ([first], [first, "Pasta.", "Something else"]):
        assert "degraded" not in (await send(user, *history)).json()
    assert await kept(user) == []


async def test_a_turn_in_life_is_kept_and_a_step_of_the_work_is_not(user, model):
    await send(user, "I quit smoking. I stopped the server. I sold my car. I made a typo.")
    assert sorted(await kept(user)) == ["I quit smoking.", "I sold my car."]


async def test_a_secret_is_not_kept_and_the_reply_says_so(user, model):
    reply = (await send(user, f"Remember that my key is {AWS_KEY}")).json()
    assert ("not remembered" in reply["degraded"][-1], await kept(user)) == (True, [])


async def test_a_password_is_kept_only_when_asked_for(user, model):
    await send(user, "I work at Siemens as a test engineer and my password is hunter22.")
    await send(user, "Remember that the wifi password is sunshine42")
    assert await kept(user) == ["Remember that the wifi password is sunshine42"]


async def test_a_key_reads_and_keeps_only_what_it_may(user, model):
    await user.capture(KEY)
    await user.capture("The office key is at the desk", space="work")
    message = "I work at Siemens as a test engineer. Where is the spare key?"
    assert (await send(await user.with_key(scopes=["write:all"]), message)).status_code == 403
    assert (await send(await user.with_key(scopes=["read:all"]), message)).is_success
    assert len(await kept(user)) == 2
    assert (await send(await user.with_key(spaces=["work"]), message)).is_success
    assert ["flower pot" in json.dumps(each) for each in model.requests] == [True, False]
    assert len((await user.call("GET", "/api/thoughts", space="work"))["items"]) == 2


@pytest.mark.parametrize("stream", [False, True])
async def test_every_error_is_in_openais_format(user, llm, stream):
    async def error(caller, *texts, **fields):
        reply = await send(caller, *texts, stream=stream, **fields)
        assert reply.json()["error"].keys() == {"message", "type", "param", "code"}
        return reply.status_code, reply.json()["error"]["code"]

    assert await error(user, "I'm vegetarian") == (422, "llm_not_set")
    async with http_client(user.url) as stranger:
        assert (await stranger.get("/v1/models")).json()["error"]["code"] == "unauthorized"
    await llm.serve(user, "chat")
    assert await error(user) == (422, "invalid")
    llm.script(stand_ins.refusal("maximum context length"), Status(500))
    assert await error(user, "Hi") == (400, "context_length_exceeded")
    assert await error(user, "Hi") == (503, "llm_failed")
    llm.always(lambda request: stand_ins.openrouter_without_tools(request, Say("Fine.")))
    assert await error(user, "Hi", tools=TOOLS) == (400, "llm_failed")


async def test_a_stream_that_breaks_off_ends_in_an_error(user, model):
    model.script(Say("Under the", ending=None))
    assert "broke off" in events(await send(user, "Hi", stream=True))[-1]["error"]["message"]
