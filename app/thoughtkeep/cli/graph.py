"""`thoughtkeep graph`."""

import click

from thoughtkeep.accounts import accounts
from thoughtkeep.cli.local import run_locally
from thoughtkeep.core.runtime import Runtime
from thoughtkeep.memory.graph.projection import rebuild_graph


@click.group()
def command() -> None:
    """Look after the graphs, on the server's machine."""


@command.command()
@click.option("--user", "email", metavar="EMAIL", help="Only this account's graph.")
def rebuild(email: str | None) -> None:
    """Make each account's graph again from the tables. The server may keep running."""

    async def work(runtime: Runtime) -> None:
        for each in (
            [email] if email else [account.email for account in await accounts.list_accounts(runtime)]
        ):
            thoughts = await rebuild_graph(await accounts.tenant_by_email(runtime, each))
            click.echo(f"{each}: {thoughts} thoughts")

    run_locally(work)
