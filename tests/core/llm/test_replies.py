import pytest
from pydantic import BaseModel

from thoughtkeep.core.llm.gateway import LlmError
from thoughtkeep.core.llm.replies import TraceFilter, parse_reply

TRACES = [
    "",
    '<think>maybe {"word": "wrong"}</think>\n\n',
    '<|channel>thought\n{"word": "wrong"}<channel|>',
    "<|channel|>analysis<|message|>{hm}<|end|><|start|>assistant<|channel|>final<|message|>",
]


class Word(BaseModel):
    word: str


@pytest.mark.parametrize("trace", [*TRACES, "opened by the template {</think>"])
@pytest.mark.parametrize("frame", ["%s", "```json\n%s\n```", "Here it is: %s Anything else?"])
def test_json_is_found_behind_reasoning_fences_and_prose(trace, frame):
    assert parse_reply(trace + frame % '{"word": "right"}', Word).word == "right"


def test_odd_text_in_a_reply_stays_text():
    assert parse_reply('{"word": "</think> \\u0000 \\ud83d"}', Word).word == "</think> \0 ?"


@pytest.mark.parametrize("text", ["", "No.", '{"word": "cut', '{"word": 1}', '{"a":' * 50_000], ids=range(5))
def test_anything_else_is_a_bad_reply(text):
    with pytest.raises(LlmError, match="not the JSON"):
        parse_reply(text, Word)


@pytest.mark.parametrize("trace", TRACES)
@pytest.mark.parametrize("size", [1, 2, 7, 1000])
def test_a_stream_loses_its_reasoning_however_it_is_cut(trace, size):
    text, answer = trace + "<b> is < <think>", TraceFilter()
    pieces = [answer.feed(text[start : start + size]) for start in range(0, len(text), size)]
    assert "".join(pieces) == "<b> is < <think>"
