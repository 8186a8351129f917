"""What a release promises to programs, as a flat set of sentences that may grow but never shrink."""

import click

from scripts.reference import commands_of, unconnected_app
from thoughtkeep.cli.commands import main
from thoughtkeep.core.settings import Settings, variable_name
from thoughtkeep.features.tools.tool import Offered, tools_offered
from thoughtkeep.server.api.schema import openapi_document
from thoughtkeep.server.mcp.endpoint import describe


def surface():
    """Today's OpenAPI document, tool lists, commands and settings."""
    commands = commands_of(click.Context(main, info_name="thoughtkeep"))
    return {
        "openapi": openapi_document(unconnected_app()),
        "tools": {
            path: [
                describe(tool).model_dump(mode="json", by_alias=True, exclude_none=True)
                for tool in tools_offered(where).values()
            ]
            for path, where in (("/api/mcp", Offered.MEMORY), ("/mcp", Offered.REPOSITORY))
        },
        "commands": {
            each.command_path: [
                flag for param in each.command.params for flag in param.opts + param.secondary_opts
            ]
            for each in commands
        },
        "settings": [variable_name(name) for name in Settings.model_fields],
    }


def promises(surface):
    """Each name that may be sent or is given back, and each that may be left out."""
    found = {f"setting {name}" for name in surface["settings"]}
    found |= {f"{command} {flag}" for command, flags in surface["commands"].items() for flag in ["", *flags]}
    document = surface["openapi"]
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            route = f"{method} {path}"
            found.add(f"{route} is {operation['operationId']}")
            for each in operation.get("parameters", ()):
                found.update(_names(f"{route} ?{each['name']}", each["schema"], document))
            for media, body in operation.get("requestBody", {}).get("content", {}).items():
                found.update(_names(f"{route} takes {media}", body.get("schema", {}), document))
            for status, response in operation["responses"].items():
                for body in response.get("content", {}).values():
                    found.update(_names(f"{route} gives {status}", body.get("schema", {}), document))
    for path, tools in surface["tools"].items():
        for tool in tools:
            for side, verb in (("inputSchema", "takes"), ("outputSchema", "gives")):
                found.update(_names(f"{path} {tool['name']} {verb}", tool[side], tool[side]))
    return found


def broken(old, new):
    """What the old surface had and the new one lacks, and what the new one demands of old callers."""
    before, after = promises(old), promises(new)
    demands = {each for each in after - before if " takes" in each and each.endswith(" required")}
    lost = {each for each in before - after if not (" takes" in each and each.endswith(" required"))}
    return sorted(lost | {each for each in demands if each.rpartition(".")[0] in before})


def _names(place, schema, root, seen=()):
    yield place
    if reference := schema.get("$ref"):
        target = root
        for part in reference.split("/")[1:]:
            target = target[part]
        if reference not in seen:
            yield from _names(place, target, root, (*seen, reference))
    if isinstance(kind := schema.get("type"), str) and kind != "null":
        yield f"{place} is {kind}"
    yield from (f"{place} = {value}" for value in schema.get("enum", ()))
    yield from (f"{place}.{name} required" for name in schema.get("required", ()))
    for each in [*schema.get("oneOf", ()), *schema.get("anyOf", ()), *filter(None, [schema.get("items")])]:
        yield from _names(place, each, root, seen)
    for name, each in schema.get("properties", {}).items():
        yield from _names(f"{place}.{name}", each, root, seen)
