"""Python: TypedDicts by datamodel-code-generator, and a method for each route."""

import subprocess
import sys
from pathlib import Path

from sdk.tooling import NOTICE, SDK
from sdk.tooling.api import Api, Route

PACKAGE = SDK / "python/thoughtkeep_client"
HEADER = f'"""{NOTICE}"""\n'
TYPES = [
    "datamodel-codegen",
    "--input-file-type=openapi",
    "--output-model-type=typing.TypedDict",
    "--target-python-version=3.11",
    "--enum-field-as-literal=all",
    "--use-field-description",
    "--strict-nullable",
    "--formatters=builtin",
    f"--custom-file-header={HEADER}",
]
ROUTES = """
from typing import Unpack, cast

from thoughtkeep_client import types
from thoughtkeep_client.transport import Transport, segment


class Client(Transport):
    \"""A method for each of Thoughtkeep's JSON routes.\"""
"""


def python_files(api: Api) -> dict[Path, str]:
    """The generated files, by path."""
    types = subprocess.check_output(TYPES, input=api.document(), text=True)
    routes = HEADER + ROUTES + "".join(map(_method, api.routes))
    return {
        PACKAGE / name: _formatted(PACKAGE / name, text)
        for name, text in [("types.py", types), ("routes.py", routes)]
    }


def _method(route: Route) -> str:
    parameters = ["self", *(f"{name}: str | int" for name in route.path_parameters)]
    path = route.path.replace("{", "{segment(").replace("}", ")}")
    arguments = [f'"{route.method}"', f'{"f" if route.path_parameters else ""}"{path}"']
    if route.body:
        parameters.append(f"body: types.{route.body}{'' if route.body_required else ' | None = None'}")
        arguments.append("body=body")
    if route.query:
        parameters.append(f"**parameters: Unpack[types.{route.query}]")
        arguments.append("query=parameters")
    call = f"self.call({', '.join(arguments)})"
    reply = f"types.{route.reply}" if route.reply else None
    return f"""
    def {route.name}({", ".join(parameters)}) -> {reply}:
        \"""{route.summary} \"""
        {f"return cast({reply}, {call})" if reply else call}
"""


def _formatted(path: Path, source: str) -> str:
    for command in (["check", "--fix-only", "--quiet"], ["format"]):
        ruff = [sys.executable, "-m", "ruff", *command, "--stdin-filename", str(path)]
        source = subprocess.check_output(ruff, input=source, text=True)
    return source
