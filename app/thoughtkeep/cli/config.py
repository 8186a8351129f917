"""`thoughtkeep config`."""

import json
from dataclasses import asdict
from typing import Any

import click

from thoughtkeep.core.folders import config_file
from thoughtkeep.core.settings import variable_name
from thoughtkeep.ops import config


@click.group()
def command() -> None:
    """Read and change config.toml in the data folder. The environment overrides it."""


@command.command("list")
@click.option("--json", "as_json", is_flag=True)
def list_(as_json: bool) -> None:
    """Show every setting, and where its value comes from. Secrets are hidden."""
    entries = config.list_settings()
    if as_json:
        click.echo(json.dumps([asdict(entry) for entry in entries]))
        return
    for entry in entries:
        source = "" if entry.source == "default" else f"  ({entry.source})"
        click.echo(f"{entry.name} = {_shown(entry.value)}{source}")


@command.command()
@click.argument("name")
def get(name: str) -> None:
    """Print one setting's value."""
    click.echo(_shown(config.get_setting(name).value))


@command.command("set", context_settings={"ignore_unknown_options": True})
@click.argument("pairs", nargs=-1, required=True, metavar="NAME VALUE [NAME VALUE]...")
def set_(pairs: tuple[str, ...]) -> None:
    """Change settings. Those that belong together, such as llm_url and llm_model, go in one command."""
    if len(pairs) % 2:
        raise click.UsageError(f"Give a value after {pairs[-1]}.")
    _report(config.change_settings(dict(zip(pairs[::2], pairs[1::2], strict=True))))


@command.command()
@click.argument("names", nargs=-1, required=True)
def unset(names: tuple[str, ...]) -> None:
    """Return settings to their defaults."""
    _report(config.change_settings(dict.fromkeys(names)))


def _report(names: list[str]) -> None:
    click.echo(f"Saved in {config_file()}. Restart the server for it to take effect.")
    for name in filter(config.is_overridden, names):
        click.echo(f"{variable_name(name)} is set in the environment, and overrides the file.", err=True)


def _shown(value: Any) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value)
