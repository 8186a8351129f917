"""`thoughtkeep key`."""

import json
from uuid import UUID

import click

from thoughtkeep.accounts.accounts import list_accounts, tenant_by_email
from thoughtkeep.accounts.credentials import Credential, list_credentials, revoke
from thoughtkeep.accounts.keys import KeyRequest, create_key
from thoughtkeep.cli.client import local_address, printable
from thoughtkeep.cli.local import run_locally
from thoughtkeep.core.errors import Unauthorized
from thoughtkeep.core.runtime import Runtime
from thoughtkeep.core.settings import Settings
from thoughtkeep.core.tenant import Scope, load_tenant
from thoughtkeep.memory.spaces.spaces import space_ids


@click.group()
def command() -> None:
    """Manage API keys, on the server's machine."""


@command.command()
@click.argument("email")
@click.option("--name", default="API key", help="Thoughts that the key writes record this.")
@click.option(
    "--scope",
    "scopes",
    multiple=True,
    default=[Scope.READ.value, Scope.WRITE.value],
    show_default=True,
    type=click.Choice([scope.value for scope in Scope]),
    help="May be given more than once.",
)
@click.option("--space", "spaces", multiple=True, help="Limit it to this space. May be given more than once.")
@click.option("--expires", "expires_at", metavar="TIME")
@click.option("--json", "as_json", is_flag=True, help="Print the id and the key as JSON.")
def add(email: str, as_json: bool, **fields: object) -> None:
    """Make a key for an account."""

    async def work(runtime: Runtime) -> None:
        tenant, request = await tenant_by_email(runtime, email), KeyRequest.model_validate(fields)
        key = await create_key(tenant, request, await space_ids(tenant, request.spaces))
        if as_json:
            click.echo(key.model_dump_json())
        else:
            show_key(runtime.settings, key.api_key)

    run_locally(work)


@command.command("list")
@click.argument("email")
@click.option("--json", "as_json", is_flag=True)
def list_(email: str, as_json: bool) -> None:
    """List an account's keys."""

    async def work(runtime: Runtime) -> list[Credential]:
        return await list_credentials(await tenant_by_email(runtime, email), "key")

    keys = run_locally(work)
    if as_json:
        click.echo(json.dumps([key.model_dump(mode="json") for key in keys]))
        return
    for key in keys:
        used = f"last used {key.last_used_at:%Y-%m-%d}" if key.last_used_at else "never used"
        until = f"  until {key.expires_at:%Y-%m-%d}" if key.expires_at else ""
        click.echo(f"{key.id}  {printable(key.name)}  {','.join(key.scopes)}  {used}{until}")


@command.command("revoke")
@click.argument("email")
@click.argument("key_id", type=click.UUID)
def revoke_(email: str, key_id: UUID) -> None:
    """Revoke a key, at once."""

    async def work(runtime: Runtime) -> None:
        await revoke(await tenant_by_email(runtime, email), "key", key_id)

    run_locally(work)
    click.echo("Revoked.")


@command.command(hidden=True)
def terminal() -> None:
    """Print a key of the only user, with which install.sh signs the Docker host's command in."""
    click.echo(key_of_only_user())


def show_key(settings: Settings, api_key: str) -> None:
    url = settings.public_url or local_address(settings.data_dir)
    click.echo(f"API key, shown only this once: {api_key}\n\nTo connect Claude Code, paste this:\n")
    header = f"Authorization: Bearer {api_key}"
    click.echo(f'  claude mcp add --transport http thoughtkeep {url}/api/mcp --header "{header}"')
    click.echo("\nOther MCP clients take the same URL and header.")


def key_of_only_user() -> str:
    """A key for this machine's terminal. Whoever can open the database could make one anyway."""

    async def work(runtime: Runtime) -> str:
        accounts = await list_accounts(runtime)
        if not accounts:
            raise Unauthorized(
                "This server has no account yet. Open the link that `thoughtkeep link` prints, or run "
                "`thoughtkeep user add EMAIL --admin`."
            )
        if len(accounts) > 1:
            raise Unauthorized(
                f"This server has {len(accounts)} accounts. Run `thoughtkeep login URL` to say whose."
            )
        request = KeyRequest(name="Terminal", scopes=list(Scope))
        return (await create_key(await load_tenant(runtime, accounts[0].id), request)).api_key

    return run_locally(work)
