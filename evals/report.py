"""A report on some runs: one HTML file with a plot for each metric, and no script."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import jinja2

from evals.figures import number
from evals.runs import Run

TEMPLATE = Path(__file__).with_name("report.html")


def report(runs: Sequence[Run]) -> str:
    """The page. A plot has a group of bars for each case, and a colour for each system of each run."""
    plots: dict[str, dict[str, dict[str, float]]] = defaultdict(lambda: defaultdict(dict))
    colours: dict[str, int] = {}
    labels = [run.name for run in runs]
    for run in runs:
        name = run.name if labels.count(run.name) == 1 else f"{run.name} {run.id[:8]}"
        for system, case, metric, value in run.figures:
            series = f"{system}, {name}" if len(runs) > 1 else system
            colours.setdefault(series, len(colours))
            plots[metric][case][series] = value
    # Shares are drawn against 1, so that a small difference looks small.
    scales = {
        metric: max(1.0, *(value for bars in cases.values() for value in bars.values()))
        for metric, cases in plots.items()
    }
    template = jinja2.Template(TEMPLATE.read_text(), autoescape=True, undefined=jinja2.StrictUndefined)
    return template.render(runs=runs, plots=plots, scales=scales, colours=colours, number=number)
