"""A tool's arguments as a model reads them, in every conversation: with nothing that it does not need."""

from typing import Any

from pydantic import BaseModel

# A call is still held to these, and its refusal names them.
_LEFT_OUT = {"title", "additionalProperties", "minLength", "maxLength", "minimum", "$defs"}
_NULL = {"type": "null"}


def lean_schema(arguments: type[BaseModel]) -> dict[str, Any]:
    schema = arguments.model_json_schema()
    schema.pop("description", None)
    return _lean(schema, schema.get("$defs", {}))


def _lean(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    lean = {key: value for key, value in schema.items() if key not in _LEFT_OUT}
    if "default" in lean and not lean["default"]:
        del lean["default"]
    if reference := lean.pop("$ref", None):
        return _lean(definitions[reference.rpartition("/")[2]] | lean, definitions)
    if choices := lean.pop("anyOf", None):
        # Null is the same as leaving the argument out, unless its description says what null does.
        if "Null" not in lean.get("description", ""):
            choices = [each for each in choices if each != _NULL]
        choices = [_lean(each, definitions) for each in choices]
        return choices[0] | lean if len(choices) == 1 else {"anyOf": choices} | lean
    if "items" in lean:
        lean["items"] = _lean(lean["items"], definitions)
    if "properties" in lean:
        lean["properties"] = {name: _lean(each, definitions) for name, each in lean["properties"].items()}
    return lean
