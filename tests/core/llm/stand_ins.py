"""Providers as their users report them. Each takes a request and a reply, and may refuse or change it."""

import json
from dataclasses import replace

from tests.scripted_llm import Say, Status

SIGNATURE = {"extra_content": {"google": {"thought_signature": "c2lnbmVk"}}}
REASONING = "They want the key, so search."
THINKING_TOKENS = 2_000


def refusal(message, status=400):
    return Status(status, {"error": {"message": message}})


def turns(request):
    return [each for each in request["messages"] if each["role"] == "assistant"]


def plain(request, say):
    return say


def gemini(request, say):
    if any(call.get("extra_content") != SIGNATURE["extra_content"] for call in _calls(request)):
        return refusal("Function call is missing a thought_signature. This is required for tools to work.")
    if '"maxItems"' in json.dumps(request.get("response_format")):
        return refusal("Request contains an invalid argument.")
    return _thinking(request, replace(say, call_fields=SIGNATURE))


def deepseek(request, say):
    if request.get("response_format", {}).get("type") == "json_schema":
        return refusal("This response_format type is unavailable now")
    for turn in turns(request):
        reasoning = turn.get("reasoning_content")
        if not reasoning or (turn.get("tool_calls") and reasoning != REASONING):
            return refusal("The `reasoning_content` in the thinking mode must be passed back to the API.")
    return _thinking(request, replace(say, fields={"reasoning_content": REASONING}))


def gpt(request, say):
    if "max_tokens" in request:
        return refusal("'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.")
    if request.get("temperature", 1) != 1:
        return refusal("'temperature' does not support 0 with this model.")
    if "tools" not in request:
        return _thinking(request, say)
    if request.get("reasoning_effort") != "none":
        return refusal("Function tools with reasoning_effort are not supported. Set it to 'none'.")
    return say


def anthropic(request, say):
    if wanted := request.get("response_format"):
        if wanted["type"] != "json_schema":
            return refusal("response_format.type: Input should be 'json_schema'")
        if wanted["json_schema"].get("strict") is not True:
            return refusal("response_format.json_schema.strict: Field required")
        schema = json.dumps(wanted["json_schema"]["schema"])
        if schema.count('"properties"') != schema.count('"additionalProperties": false') or '"max' in schema:
            return refusal("For 'object' type, 'additionalProperties' must be explicitly set to false")
    return say


def forgetful(request, say):
    """Refuses a field that it sent itself."""
    if any("channel" in turn for turn in turns(request)):
        return refusal("'messages.2' : property 'channel' is unsupported")
    return replace(say, fields={"channel": "fin"})


def openrouter_without_tools(request, say):
    return refusal("No endpoints found that support tool use.", 404) if "tools" in request else say


def ollama(request, say):
    tokens = len(json.dumps([request["messages"], request.get("tools")])) // 4
    usage = {"prompt_tokens": min(tokens, 4_096), "completion_tokens": 20}
    return replace(say, envelope={"system_fingerprint": "fp_ollama", "usage": usage})


def repeating(request):
    """A small model that is held to the schema, and stops only where that makes it."""
    schema = request["response_format"]["json_schema"]["schema"]
    endless = request["max_tokens"] * 4

    def longest(field):
        if "$ref" in field:
            return longest(schema["$defs"][field["$ref"].rpartition("/")[2]])
        match field.get("type"):
            case None:
                return longest(field["anyOf"][0])
            case "object":
                return {name: longest(each) for name, each in field["properties"].items()}
            case "array":
                return [longest(field["items"])] * field.get("maxItems", endless)
            case "string":
                return "o" * field.get("maxLength", endless)
            case "integer":
                return field.get("maximum", 10**16)
        return False

    text = json.dumps(longest(schema))
    return Say(text[:endless], ending="stop" if len(text) <= endless else "length")


def _calls(request):
    return [call for turn in turns(request) for call in turn.get("tool_calls", ())]


def _thinking(request, say):
    cap = request.get("max_tokens") or request.get("max_completion_tokens") or THINKING_TOKENS
    return say if cap >= THINKING_TOKENS else Say(ending="length", fields=say.fields)
