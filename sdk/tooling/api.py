"""The JSON routes of an OpenAPI document, with a name for each query, body and reply."""

import json
import re
from dataclasses import dataclass
from typing import Any

Schema = dict[str, Any]

JSON = "application/json"
_REFERENCE = "#/components/schemas/"


@dataclass(frozen=True)
class Route:
    """`query`, `body` and `reply` each name a schema, where the route has one."""

    name: str
    summary: str
    method: str
    path: str
    path_parameters: dict[str, Schema]
    query: str | None
    query_required: bool
    body: str | None
    body_required: bool
    reply: str | None


class Api:
    """The routes that take and give JSON. Uploads, downloads and streams are left out."""

    def __init__(self, document: Schema) -> None:
        document = _with_plain_names(document)
        self.schemas: dict[str, Schema] = document["components"]["schemas"]
        routes = [
            self._route(path, method, operation)
            for path, operations in document["paths"].items()
            for method, operation in operations.items()
            if _speaks_json(operation)
        ]
        self.routes = sorted(routes, key=lambda route: (route.path, route.method))
        self.schemas = dict(sorted(self.schemas.items()))

    def document(self) -> str:
        """An OpenAPI document of the schemas alone, for the generators of types."""
        info = {"title": "Thoughtkeep", "version": "0"}
        return json.dumps(
            {"openapi": "3.1.0", "info": info, "paths": {}, "components": {"schemas": self.schemas}}
        )

    def _route(self, path: str, method: str, operation: Schema) -> Route:
        name = operation["operationId"]
        parameters = [each for each in operation.get("parameters", []) if each["in"] == "query"]
        in_path = {
            each["name"]: each["schema"] for each in operation.get("parameters", []) if each["in"] == "path"
        }
        required = [each["name"] for each in parameters if each["required"]]
        fields = {each["name"]: each["schema"] for each in parameters}
        query = {"type": "object", "properties": fields, "required": required} if fields else None
        body = operation.get("requestBody", {})
        sent = body.get("content", {}).get(JSON, {}).get("schema")
        given = next((content[JSON]["schema"] for content in _replies(operation)), None)
        return Route(
            name=name,
            summary=" ".join(operation.get("description", operation["summary"]).split("\n\n")[0].split()),
            method=method.upper(),
            path=path,
            path_parameters={name: in_path[name] for name in re.findall(r"{(\w+)}", path)},
            query=self._name(query, f"{name}_query"),
            query_required=bool(required),
            body=self._name(None if sent is None else without_null(sent), f"{name}_body"),
            body_required=sent is not None and without_null(sent) == sent,
            reply=self._name(given, f"{name}_reply"),
        )

    def _name(self, schema: Schema | None, otherwise: str) -> str | None:
        if schema is None:
            return None
        if "$ref" in schema:
            return referred(schema)
        self.schemas[pascal(otherwise)] = schema
        return pascal(otherwise)


def referred(schema: Schema) -> str:
    """The name that a `$ref` points to."""
    return str(schema["$ref"]).removeprefix(_REFERENCE)


def without_null(schema: Schema) -> Schema:
    """`T` for `T or null`, and any other schema as it is."""
    if isinstance(kinds := schema.get("type"), list):
        others = [{**schema, "type": kind} for kind in kinds if kind != "null"]
    else:
        others = [each for each in schema.get("oneOf", schema.get("anyOf", [])) if each != {"type": "null"}]
    return others[0] if len(others) == 1 else schema


def pascal(name: str) -> str:
    """`list_thoughts` as `ListThoughts`."""
    return "".join(word[0].upper() + word[1:] for word in re.findall(r"[A-Za-z0-9]+", name))


def camel(name: str) -> str:
    """`list_thoughts` as `listThoughts`."""
    return name[0] + pascal(name)[1:]


def _replies(operation: Schema) -> list[Schema]:
    successes = (reply for status, reply in operation["responses"].items() if status.startswith("2"))
    return [reply["content"] for reply in successes if "content" in reply]


def _speaks_json(operation: Schema) -> bool:
    bodies = [operation["requestBody"]["content"]] if "requestBody" in operation else []
    return all(JSON in content for content in bodies + _replies(operation))


def _with_plain_names(document: Schema) -> Schema:
    """Call `Page_Thought_` `ThoughtPage`, and make every other name one that all three languages take."""
    text = json.dumps(document)
    schemas = document["components"]["schemas"]
    names = {old: pascal(re.sub(r"^Page_(.+)_$", r"\1Page", old)) for old in schemas}
    if len(set(names.values())) < len(names):
        raise ValueError("Two schemas would get the same name in the client libraries. Rename one.")
    renamed: Schema = json.loads(re.sub(f'(?<="{_REFERENCE})[^"]+', lambda old: names[old[0]], text))
    renamed["components"]["schemas"] = {
        names[old]: each for old, each in renamed["components"]["schemas"].items()
    }
    return renamed
