"""`thoughtkeep hook`: what a coding agent runs. The program's entry takes a shorter way to the same code."""

import click

from thoughtkeep.cli.hooks.events import run_hook


@click.command("hook")
@click.argument("agent", default="agent")
def command(agent: str) -> None:
    """Run by a coding agent's hooks, which `connect` sets up. THOUGHTKEEP_AGENT_HOOKS=off turns it off."""
    run_hook(agent)
