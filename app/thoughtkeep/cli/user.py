"""`thoughtkeep user`."""

import json

import click

from thoughtkeep.accounts import accounts
from thoughtkeep.accounts.keys import KeyRequest, create_key
from thoughtkeep.cli.key import show_key
from thoughtkeep.cli.local import run_locally
from thoughtkeep.core.runtime import Runtime
from thoughtkeep.core.tenant import Scope
from thoughtkeep.ops.erase import erase_account


@click.group()
def command() -> None:
    """Manage accounts, on the server's machine."""


@command.command()
@click.argument("email")
@click.option("--admin", is_flag=True, help="Let them manage the server and its users.")
@click.option("--timezone", default="UTC", show_default=True, metavar="TZ", help="Such as Europe/Berlin.")
@click.option("--language", default="en", show_default=True, help="The language that they write in.")
@click.option("--json", "as_json", is_flag=True, help="Print the id and the key as JSON.")
def add(email: str, admin: bool, timezone: str, language: str, as_json: bool) -> None:
    """Make an account, and print a key with every scope."""

    async def work(runtime: Runtime) -> None:
        new = accounts.NewAccount(email=email, is_admin=admin, timezone=timezone, language=language)
        tenant = await accounts.create_account(runtime, new)
        key = await create_key(tenant, KeyRequest(name="First key", scopes=list(Scope)))
        if as_json:
            click.echo(json.dumps({"id": str(tenant.id), "api_key": key.api_key}))
        else:
            click.echo(f"Made the account {tenant.email}, with id {tenant.id}.")
            show_key(runtime.settings, key.api_key)
            click.echo(f"For the web app, `thoughtkeep link {tenant.email}` prints a link to set a password.")

    run_locally(work)


@command.command("list")
@click.option("--json", "as_json", is_flag=True)
def list_(as_json: bool) -> None:
    """List the accounts."""
    found = run_locally(accounts.list_accounts)
    if as_json:
        click.echo(json.dumps([account.model_dump(mode="json") for account in found]))
        return
    for each in found:
        click.echo(f"{each.id}  {each.email}  {each.timezone}  {each.language}{'  admin' * each.is_admin}")


@command.command("set")
@click.argument("email")
@click.option("--admin/--no-admin", default=None)
@click.option("--timezone", metavar="TZ")
@click.option("--language")
def set_(email: str, admin: bool | None, timezone: str | None, language: str | None) -> None:
    """Change an account."""

    async def work(runtime: Runtime) -> None:
        tenant = await accounts.tenant_by_email(runtime, email)
        await accounts.change_account(tenant, accounts.AccountChange(timezone=timezone, language=language))
        if admin is not None:
            await accounts.set_admin(runtime, tenant.id, admin)

    run_locally(work)


@command.command()
@click.argument("email")
@click.confirmation_option(prompt="Erase this account and everything in it, for good?")
def delete(email: str) -> None:
    """Erase an account, its key and all that it holds."""

    async def work(runtime: Runtime) -> None:
        await erase_account(runtime, (await accounts.tenant_by_email(runtime, email)).id)

    run_locally(work)
    click.echo("Erased.")
