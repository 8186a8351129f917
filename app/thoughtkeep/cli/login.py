"""`thoughtkeep login`."""

import click

from thoughtkeep.cli.client import Login, connect, login_file, save_login


@click.command()
@click.argument("url")
@click.option(
    "--key",
    prompt="API key",
    hide_input=True,
    envvar="THOUGHTKEEP_API_KEY",
    help="Asked for if it is not given.",
)
def command(url: str, key: str) -> None:
    """Choose the server, and the key, that commands on this machine use."""
    if not url.startswith(("http://", "https://")):
        raise click.BadParameter("give it with http:// or https://", param_hint="URL")
    login = Login(url.rstrip("/"), key.strip())
    with connect(login) as client:
        account = client.get("/api/account").json()
    save_login(login)
    click.echo(f"Signed in to {login.url} as {account['email']}. The key is kept in {login_file()}.")
