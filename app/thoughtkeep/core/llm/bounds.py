"""Bounds in the schema of a reply. Without them, a small model repeats itself until its tokens run out.

They steer a provider that decodes by the schema. A reply that passes them is not refused for it.
"""

from collections.abc import Mapping

from thoughtkeep.core.llm.connection import Json


def bounded(schema: Json, most: Mapping[str, int]) -> Json:
    """`most` gives, by a field's name, the characters of a text, the items of a list, or the last number.

    Numbers count from one, so a list of them is no longer than the last.
    """
    changed = dict(schema)
    if "$defs" in schema:
        changed["$defs"] = {name: bounded(each, most) for name, each in schema["$defs"].items()}
    if "properties" in schema:
        changed["properties"] = {
            name: _at_most(field, most[name]) if name in most else field
            for name, field in schema["properties"].items()
        }
    return changed


def _at_most(field: Json, most: int) -> Json:
    if "anyOf" in field:
        return field | {"anyOf": [_at_most(each, most) for each in field["anyOf"]]}
    match field.get("type"):
        case "string":
            return field | {"maxLength": most}
        case "integer":
            return field | {"minimum": 1, "maximum": max(most, 1)}
        case "array":
            return field | {"maxItems": most, "items": _at_most(field["items"], most)}
    return field
