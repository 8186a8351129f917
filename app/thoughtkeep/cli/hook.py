"""`thoughtkeep hook`: what a coding agent runs, with its event as JSON on stdin."""

import json
import os
import sys

import click

from thoughtkeep.cli.hooks.events import handle


# A usage error would exit with 2, which tells an agent to drop the user's prompt.
@click.command("hook", context_settings={"ignore_unknown_options": True, "allow_extra_args": True})
@click.argument("agent", default="agent")
def command(agent: str) -> None:
    """Run by a coding agent's hooks, which `connect` sets up. THOUGHTKEEP_HOOKS=off makes it do nothing."""
    if os.environ.get("THOUGHTKEEP_HOOKS") == "off":
        return
    try:
        reply = handle(agent, json.load(sys.stdin.buffer))
    except Exception as error:  # Whatever went wrong, the agent must go on.
        reply = {"systemMessage": f"Thoughtkeep's hook failed ({type(error).__name__}), and kept nothing."}
    if reply:
        click.echo(json.dumps(reply))
