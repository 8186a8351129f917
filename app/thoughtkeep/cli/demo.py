"""`thoughtkeep demo`."""

import csv
from datetime import datetime, timedelta
from pathlib import Path

import click

from thoughtkeep.accounts.accounts import NewAccount, create_account, find_account
from thoughtkeep.accounts.links import make_link
from thoughtkeep.accounts.passwords import has_password
from thoughtkeep.capture.schemas import Draft
from thoughtkeep.capture.write import capture_many
from thoughtkeep.cli.client import local_address
from thoughtkeep.cli.local import run_locally
from thoughtkeep.errors import Problem
from thoughtkeep.runtime import Runtime
from thoughtkeep.tenant import Tenant, load_tenant

SAMPLES = Path(__file__).with_name("demo.tsv")


@click.command()
@click.argument("email", default="demo@example.org")
def command(email: str) -> None:
    """Fill an account with sample thoughts: four months of an invented person's life.

    The account is made if need be, and is demo@example.org by default. Running it again adds nothing.
    """

    async def work(runtime: Runtime) -> None:
        user_id = await find_account(runtime, email)
        tenant = await (
            load_tenant(runtime, user_id) if user_id else create_account(runtime, NewAccount(email=email))
        )
        click.echo(f"Added {await fill(tenant)} sample thoughts to {tenant.email}.")
        address = runtime.settings.public_url or local_address(runtime.settings.data_dir)
        path = "" if await has_password(tenant) else await make_link(runtime, "password", tenant.id)
        click.echo(f"With `thoughtkeep serve` running, open {address}{path}")

    run_locally(work)


async def fill(tenant: Tenant) -> int:
    """Keep the samples, dated back from now, and count the new ones."""
    now = datetime.now(tenant.timezone)
    with SAMPLES.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    drafts = [
        Draft(
            text=row["text"],
            tags=[row["tag"]],
            client_id=f"demo-{number}",
            # The minutes only scatter them over the day.
            captured_at=now - timedelta(days=int(row["days_ago"]), minutes=(len(rows) - number) * 47 % 600),
        )
        for number, row in enumerate(rows)
    ]
    outcomes = await capture_many(tenant, drafts)
    return sum(not isinstance(outcome, Problem) and outcome.created for outcome in outcomes)
