"""TypeScript: types by openapi-typescript, and a method for each route."""

import re
import subprocess
from pathlib import Path

from sdk.tooling import NOTICE, SDK
from sdk.tooling.api import Api, Route, camel

PACKAGE = SDK / "typescript"
TYPES = [
    str(PACKAGE / "node_modules/.bin/openapi-typescript"),
    "--root-types",
    "--root-types-no-schema-prefix",
    "--root-types-keep-casing",
    "--default-non-nullable=false",
    "--empty-objects-unknown",
]
ROUTES = """
import { segment, Transport } from "./transport.js";
import type * as types from "./types.js";

/** A method for each of Thoughtkeep's JSON routes. */
export class Client extends Transport {"""


def typescript_files(api: Api) -> dict[Path, str]:
    """The generated files, by path."""
    types = subprocess.check_output(TYPES, input=api.document(), text=True, cwd=PACKAGE)
    routes = ROUTES + "".join(map(_method, api.routes)) + "}\n"
    return {
        PACKAGE / "src/types.ts": f"// {NOTICE}\n{types}",
        PACKAGE / "src/routes.ts": f"// {NOTICE}{routes}",
    }


def _method(route: Route) -> str:
    parameters = [f"{camel(name)}: string | number" for name in route.path_parameters]
    path = re.sub(r"{(\w+)}", lambda name: f"${{segment({camel(name[1])})}}", route.path)
    parts = []
    if route.body:
        parameters.append(f"body{'' if route.body_required else '?'}: types.{route.body}")
        parts.append("body")
    if route.query:
        parameters.append(f"query{'' if route.query_required else '?'}: types.{route.query}")
        parts.append("query")
    reply = f"types.{route.reply}" if route.reply else "void"
    return f"""
  /** {route.summary} */
  {camel(route.name)}({", ".join(parameters)}): Promise<{reply}> {{
    return this.call("{route.method}", `{path}`{f", {{ {', '.join(parts)} }}" if parts else ""});
  }}
"""
