"""`thoughtkeep doctor`."""

import asyncio
import json
import sys
from dataclasses import asdict

import click

from thoughtkeep.cli.client import local_address
from thoughtkeep.cli.local import with_database
from thoughtkeep.core.errors import CannotStart
from thoughtkeep.core.settings import Settings, load_settings
from thoughtkeep.core.store.embedded import has_cluster
from thoughtkeep.ops.doctor.database import examine_database
from thoughtkeep.ops.doctor.finding import Finding
from thoughtkeep.ops.doctor.machine import examine_machine

COLOURS = {"ok": "green", "warning": "yellow", "failed": "red"}


@click.command()
@click.option("--json", "as_json", is_flag=True)
def command(as_json: bool) -> None:
    """Check the installation, and name the fix for each fault. The exit code is 1 if a check failed."""
    settings = load_settings()
    findings = _database(settings) + asyncio.run(examine_machine(settings, local_address(settings.data_dir)))
    if as_json:
        click.echo(json.dumps([asdict(finding) for finding in findings]))
    else:
        for finding in findings:
            state = click.style(f"{finding.state:8}", fg=COLOURS[finding.state])
            click.echo(f"{state}{finding.check:12}{finding.detail}")
            if finding.fix:
                click.echo(f"{'':20}Fix: {finding.fix}")
    sys.exit(1 if any(finding.state == "failed" for finding in findings) else 0)


def _database(settings: Settings) -> list[Finding]:
    if not (settings.database_url or has_cluster(settings.data_dir)):
        fix = "Run `thoughtkeep serve`, or set THOUGHTKEEP_DATA_DIR to the folder that you serve."
        return [Finding("database", "failed", f"There is none in {settings.data_dir}.", fix)]
    try:
        with with_database(settings) as connected:
            return asyncio.run(examine_database(connected))
    except CannotStart as problem:
        return [Finding("database", "failed", problem.detail, f"See {settings.data_dir}/logs/postgres.log.")]
