"""A result is a list of figures, so that any two runs can be printed, joined and plotted alike."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from rich.console import Console
from rich.table import Table


class Figure(NamedTuple):
    """One number: `metric`, for `system`, on `case` (a data set and mode, or a store's size)."""

    system: str
    case: str
    metric: str
    value: float


def figures_of(system: str, case: str, values: Mapping[str, float]) -> list[Figure]:
    """A figure for each metric."""
    return [Figure(system, case, metric, round(value, 4)) for metric, value in values.items()]


def number(value: float) -> str:
    """A value with the digits that mean something."""
    if abs(value) >= 100 or value == int(value):
        return f"{value:,.0f}"
    return f"{value:.1f}" if abs(value) >= 10 else f"{value:.3f}"


def print_figures(figures: Iterable[Figure]) -> None:
    """Print a row for each case and metric, with a column for each system."""
    rows: dict[tuple[str, str], dict[str, str]] = {}
    systems: dict[str, None] = {}
    for system, case, metric, value in figures:
        rows.setdefault((case, metric), {})[system] = number(value)
        systems[system] = None
    print_table(
        ["case", "metric", *systems],
        ([*key, *(row.get(s, "") for s in systems)] for key, row in rows.items()),
    )


def print_table(headers: list[str], rows: Iterable[list[str]]) -> None:
    """Print plain columns, which a log keeps whole."""
    table = Table(*headers, box=None)
    for row in rows:
        table.add_row(*row)
    Console(width=200, markup=False, highlight=False).print(table)
