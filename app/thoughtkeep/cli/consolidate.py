"""`thoughtkeep consolidate`."""

import asyncio

import click

from thoughtkeep.accounts.accounts import list_accounts, tenant_by_email
from thoughtkeep.cli.local import run_locally
from thoughtkeep.core.errors import Unavailable
from thoughtkeep.core.jobs.worker import Worker
from thoughtkeep.core.runtime import Runtime
from thoughtkeep.memory.sleep.jobs import KINDS
from thoughtkeep.memory.sleep.runs import Run
from thoughtkeep.memory.sleep.start import ConsolidationRequest, consolidate


@click.command()
@click.option("--user", "email", metavar="EMAIL", help="One account. All, by default.")
@click.option("--dry-run", is_flag=True, help="Count what would change, and change nothing.")
@click.option("--wait/--no-wait", default=True, help="With --no-wait, only queue it for the server.")
@click.option("--json", "as_json", is_flag=True)
def command(email: str | None, dry_run: bool, wait: bool, as_json: bool) -> None:
    """Run the nightly consolidation now, on the server's machine, with or without a running server."""

    async def work(runtime: Runtime) -> None:
        user_id = (await tenant_by_email(runtime, email)).id if email else None
        request = ConsolidationRequest(user_id=user_id, dry_run=dry_run, wait=wait)
        if wait:
            # There may be no other worker. If there is, the queue sees to it that only one does each run.
            runtime.models.start()
            await asyncio.to_thread(runtime.models.wait)
            async with Worker(runtime, KINDS).running():
                result = await consolidate(runtime, request)
        else:
            result = await consolidate(runtime, request)
        emails = {account.id: account.email for account in await list_accounts(runtime)}
        reports = (_report(emails[run.user_id], run) for run in result.runs)
        click.echo(result.model_dump_json() if as_json else "\n".join(reports) or "There is no account yet.")
        if result.state == "failed":
            raise Unavailable("A run failed, and will be tried again. The server's log has the cause.")

    run_locally(work)


def _report(email: str, run: Run) -> str:
    lines = [f"{email}: {run.state}{' (dry run)' if run.dry_run else ''}"]
    for step in run.steps:
        changes = ", ".join(
            f"{name.replace('_', ' ')} {count}" for name, count in step.counts.items() if count
        )
        lines.append(f"  {step.name:<20} {step.seconds:6.2f} s  {changes}".rstrip())
    return "\n".join(lines)
