"""`thoughtkeep link`."""

import click

from thoughtkeep.accounts.accounts import tenant_by_email
from thoughtkeep.accounts.one_time_links import make_link, needs_setup
from thoughtkeep.cli.client import local_address
from thoughtkeep.cli.local import run_locally
from thoughtkeep.core.errors import Invalid
from thoughtkeep.core.runtime import Runtime


@click.command()
@click.argument("email", required=False)
def command(email: str | None) -> None:
    """Print a one-time link that sets an account's password, and signs it in to the web app.

    With no EMAIL, on a server that has no admin yet, the link makes one.
    """

    async def work(runtime: Runtime) -> str:
        if email:
            path = await make_link(runtime, "password", (await tenant_by_email(runtime, email)).id)
        elif await needs_setup(runtime):
            path = await make_link(runtime, "setup")
        else:
            raise Invalid("This server has an admin already. Give the email of the account to get into.")
        return (runtime.settings.public_url or local_address(runtime.settings.data_dir)) + path

    click.echo(run_locally(work))
