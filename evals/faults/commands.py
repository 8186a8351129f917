"""`python -m evals faults TRIAL`."""

from collections.abc import Callable

import click

from evals.faults import bodies, crowd, formats, kills, limits, openapi, outages, parsers, stalls
from evals.faults.findings import Findings
from evals.figures import figures_of
from evals.systems import Thoughtkeep

# Each trial, with its options and their defaults.
TRIALS: dict[Callable[..., Findings], dict[str, int]] = {
    kills.kills: {"times": 1_000, "seed": 0},
    outages.database_down: {},
    outages.disk_full: {},
    outages.sigterm: {},
    crowd.crowd: {"accounts": 1_000, "seconds": 120},
    crowd.neighbour: {"imported": 50_000, "seconds": 120},
    stalls.stalls: {"seconds": 4},
    limits.limits: {},
    openapi.openapi: {"examples": 30, "seed": 0},
    parsers.parsers: {"examples": 300, "seed": 0, "search_ms": 250},
    formats.formats: {"examples": 500, "seed": 0},
    bodies.bodies: {"examples": 200, "seed": 0},
}


@click.group()
def faults() -> None:
    """Break or overload a server of its own, and fail if a promise does not hold."""


@faults.result_callback()
@click.pass_context
def _conclude(context: click.Context, findings: Findings) -> None:
    name = str(context.invoked_subcommand)
    for fault in findings.faults:
        click.echo(f"Fault: {fault}", err=True)
    values = findings.values | {"faults": len(findings.faults)}
    context.obj.finish(f"faults {name}", figures_of(Thoughtkeep.name, name, values))
    context.exit(1 if findings.faults else 0)


for trial, options in TRIALS.items():
    name = trial.__name__.replace("_", "-")
    params: list[click.Parameter] = [
        click.Option([f"--{option.replace('_', '-')}"], default=default, show_default=True)
        for option, default in options.items()
    ]
    faults.add_command(click.Command(name, callback=trial, params=params, help=trial.__doc__))
