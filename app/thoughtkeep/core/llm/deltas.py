"""Puts the pieces of a streamed message together, with whatever fields they have.

Gemini's `thought_signature` and DeepSeek's `reasoning_content` must go back as they came.
"""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any
from uuid import uuid4

from thoughtkeep.core.llm.connection import Json

# In any other field, one value that comes again and again is a label, and not more of a text.
_TEXTS = {"content", "reasoning", "reasoning_content", "arguments", "text", "summary"}


def whole_message(deltas: Sequence[Json]) -> Json:
    """The assistant's message, in which each tool call has an id, a name and a string of arguments."""
    message: Json = {"content": ""} | _joined([{}, *deltas]) | {"role": "assistant"}
    if calls := message.pop("tool_calls", None):
        message["tool_calls"] = list(map(_completed, calls))
    return message


def _completed(call: Json) -> Json:
    function = call.get("function", {})
    arguments = function.get("arguments") or "{}"
    written = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return {name: value for name, value in call.items() if name != "index"} | {
        "id": call.get("id") or uuid4().hex[:9],  # Mistral takes only nine letters or digits.
        "type": "function",
        "function": {"name": ""} | function | {"arguments": written},
    }


def _joined(pieces: list[Any], name: str = "") -> Any:
    if all(isinstance(each, str) for each in pieces):
        distinct = set(pieces) - {""}
        return distinct.pop() if len(distinct) == 1 and name not in _TEXTS else "".join(pieces)
    if name == "arguments":  # Sent as an object, and so whole.
        return pieces[-1]
    if all(isinstance(each, dict) for each in pieces):
        fields = defaultdict(list)
        for piece in pieces:
            for key, value in piece.items():
                if value is not None:
                    fields[key].append(value)
        return {key: _joined(values, key) for key, values in fields.items()}
    if all(isinstance(each, list) for each in pieces):
        return [_joined(parts) for parts in _items([item for each in pieces for item in each])]
    return pieces[-1]


def _items(parts: list[Any]) -> list[list[Any]]:
    """The parts of each item. Some providers number no call, and some give all the same number."""
    items: list[list[Any]] = []
    latest: dict[int, list[Json]] = {}
    for part in parts:
        if not isinstance(part, dict) or not isinstance(index := part.get("index"), int):
            items.append([part])
        elif index in latest and not _differ(latest[index][0], part):
            latest[index].append(part)
        else:
            latest[index] = [part]
            items.append(latest[index])
    return items


def _differ(first: Json, later: Json) -> bool:
    return any(first.get(key) and later.get(key) and first[key] != later[key] for key in ("id", "type"))
