"""The group of all commands, which finds each by its module's name."""

import gc
import pkgutil
import sys
from importlib import import_module
from types import ModuleType
from typing import Any

import click

from thoughtkeep import __version__, cli
from thoughtkeep.core.errors import Problem


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        names = (module.name.rstrip("_").replace("_", "-") for module in pkgutil.iter_modules(cli.__path__))
        return sorted(name for name in names if self.get_command(ctx, name))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for module in pkgutil.iter_modules(cli.__path__):
            # A trailing underscore keeps a module such as `import_` from being a keyword.
            if module.name.rstrip("_").replace("_", "-") == cmd_name:
                try:
                    command = getattr(_imported(module.name), "command", None)
                except ModuleNotFoundError as error:
                    return _server_only(cmd_name, str(error.name))
                return command and _summarised(command)
        return None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Problem as problem:
            raise click.ClickException(problem.detail) from None
        except OSError as error:
            if error.filename is None:
                raise
            raise click.ClickException(f"Cannot use {error.filename}: {error.strerror}.") from None


def _summarised(command: click.Command) -> click.Command:
    """List it by its whole first sentence. Click wraps a summary that it is given, and cuts its own short."""
    command.short_help = command.get_short_help_str(limit=sys.maxsize)
    if isinstance(command, click.Group):
        for each in command.commands.values():
            _summarised(each)
    return command


def _server_only(name: str, missing: str) -> click.Command:
    """A client's installation lacks the server's packages, and Windows some of Python's own."""

    def refuse(arguments: tuple[str, ...]) -> None:
        raise click.ClickException(
            f"`thoughtkeep {name}` needs the module {missing}, which is not here. Run it on the server's "
            "machine; if this is that machine, run ./install.sh --upgrade."
        )

    return click.Command(
        name,
        callback=refuse,
        params=[click.Argument(["arguments"], nargs=-1)],
        context_settings={"ignore_unknown_options": True},
        add_help_option=False,
        hidden=True,
    )


def _imported(name: str) -> ModuleType:
    # Importing makes many objects and little garbage, so collecting would only take a fifth of the time.
    gc.disable()
    try:
        return import_module(f"{cli.__name__}.{name}")
    finally:
        gc.freeze()
        gc.enable()


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """A self-hosted memory that you and your AI tools share."""
