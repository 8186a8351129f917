"""`thoughtkeep demo`."""

import csv
import tomllib
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import click

from thoughtkeep.accounts.accounts import NewAccount, create_account, find_account
from thoughtkeep.accounts.one_time_links import make_link
from thoughtkeep.accounts.passwords import has_password
from thoughtkeep.cli.client import local_address
from thoughtkeep.cli.local import run_locally
from thoughtkeep.core.errors import Problem
from thoughtkeep.core.runtime import Runtime
from thoughtkeep.core.tenant import Tenant, load_tenant
from thoughtkeep.features.projects.change import NewProject, create_project
from thoughtkeep.features.projects.milestones import MilestoneChange, set_milestone
from thoughtkeep.features.projects.order import Place, place_task
from thoughtkeep.memory.capture.write import capture_many
from thoughtkeep.memory.graph.agenda import TASK
from thoughtkeep.memory.thoughts.schemas import FullDraft, Thought

SAMPLES = Path(__file__).with_name("demo.tsv")
PROJECTS_AND_NOTES = SAMPLES.with_suffix(".toml")


@click.command()
@click.argument("email", default="demo@example.org")
def command(email: str) -> None:
    """Fill an account with sample thoughts, notes and projects: four months of an invented person's life.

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
    longer = tomllib.loads(PROJECTS_AND_NOTES.read_text("utf-8"))
    with SAMPLES.open(encoding="utf-8", newline="") as file:
        rows = [*csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE), *longer["notes"]]
    drafts = [
        FullDraft(
            text=row["text"],
            title=row.get("title"),
            form="note" if "title" in row else "thought",
            tags=[row["tag"]],
            client_id=f"demo-{number}",
            # The minutes only scatter them over the day.
            captured_at=now - timedelta(days=int(row["days_ago"]), minutes=(len(rows) - number) * 47 % 600),
        )
        for number, row in enumerate(rows)
    ]
    added = len(await _keep(tenant, drafts))
    for sample in longer["projects"]:
        added += await _add_project(tenant, sample, now)
    return added


async def _keep(tenant: Tenant, drafts: list[FullDraft]) -> list[Thought]:
    outcomes = await capture_many(tenant, drafts)
    return [each.thought for each in outcomes if not isinstance(each, Problem) and each.created]


async def _add_project(tenant: Tenant, sample: dict[str, Any], now: datetime) -> int:
    drafts = [
        FullDraft(
            text=text,
            category=TASK,
            status="completed" if text in sample["done"] else "open",
            client_id=f"demo-{sample['label']}-{number}",
            captured_at=now - timedelta(days=20 - 3 * number, hours=len(text)),
        )
        for number, text in enumerate(sample["done"] + sample["open"])
    ]
    if tasks := await _keep(tenant, drafts):
        new = NewProject(label=sample["label"], target_date=now + timedelta(days=sample["days"]))
        project = await create_project(tenant, new)
        for task in tasks:
            await place_task(tenant, project.id, task.id, Place())
        for label, days in sample["milestones"].items():
            milestone = MilestoneChange(label=label, target_date=now + timedelta(days=days))
            await set_milestone(tenant, project.id, None, milestone)
    return len(tasks)
