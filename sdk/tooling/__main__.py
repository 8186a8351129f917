"""What sdk/run.sh runs, once it has installed the tools."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import click

from evals.runs import NO_EXTRA_MODELS
from evals.server import Server, serve
from sdk.tooling import SDK
from sdk.tooling.api import Api
from sdk.tooling.csharp import csharp_files
from sdk.tooling.lossy import losing_replies
from sdk.tooling.python import python_files
from sdk.tooling.typescript import typescript_files


@click.group()
def main() -> None:
    """Generate and test the client libraries."""


@main.command()
def generate() -> None:
    """Rewrite the generated files."""
    with serve(env=NO_EXTRA_MODELS) as server:
        for path, text in _generated(server).items():
            path.write_text(text)


@main.command()
def check() -> None:
    """Fail if a generated file is stale, or if a library fails its test."""
    with serve(env=NO_EXTRA_MODELS) as server, tempfile.TemporaryDirectory() as venv:
        if stale := [path.name for path, text in _generated(server).items() if path.read_text() != text]:
            raise click.ClickException(f"Stale: {', '.join(stale)}. Run `sdk/run.sh generate`.")
        # A venv that holds nothing else shows that the library needs nothing else.
        python = f"{venv}/bin/python"
        tests = {
            "python": [
                ["uv", "venv", "--quiet", "--python", sys.executable, venv],
                ["uv", "pip", "install", "--quiet", "--no-cache", "--python", python, "."],
                [sys.executable, "-m", "mypy", "--strict", "thoughtkeep_client", "tests"],
                [python, "-I", "tests/test_client.py"],
            ],
            "typescript": [["npm", "test"]],
            "csharp": [["dotnet", "run", "--project", "Tests", "--disable-build-servers"]],
        }
        for language, commands in tests.items():
            _test(server, language, commands)


def _generated(server: Server) -> dict[Path, str]:
    api = Api(server.admin().call("GET", "/api/schema"))
    return python_files(api) | typescript_files(api) | csharp_files(api)


def _test(server: Server, language: str, commands: list[list[str]]) -> None:
    lost: set[bytes] = set()
    with losing_replies(server.url, lost) as url:
        env = os.environ | {"THOUGHTKEEP_URL": url, "THOUGHTKEEP_API_KEY": server.user(language).api_key}
        for command in commands:
            if subprocess.run(command, cwd=SDK / language, env=env).returncode:
                raise click.ClickException(f"The {language} library failed: {' '.join(command)}")
    if not lost:
        raise click.ClickException(f"The {language} test lost no reply, so it did not try a retry.")


main()
