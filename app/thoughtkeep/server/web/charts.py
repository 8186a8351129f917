"""The geometry of a chart of stacked bars, in percent, for a template to draw as SVG."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

# The share of its slot that a bar fills.
FILL = 0.8


@dataclass(frozen=True)
class Block:
    series: int
    y: float
    height: float


@dataclass(frozen=True)
class Bar:
    position: int
    x: float
    total: float
    blocks: list[Block]


@dataclass(frozen=True)
class Chart:
    bars: list[Bar]
    width: float
    top: float
    """The value at the top of the scale."""
    ticks: list[int]
    """The positions of the bars that the axis names."""
    sums: list[float]
    """Of each series."""


def stacked_bars(columns: Sequence[Mapping[Any, float]], series: Sequence[str]) -> Chart:
    """A bar for each column, stacked in the order of `series`."""
    top, slot = _round_up(max(sum(column.values()) for column in columns)), 100 / len(columns)
    bars = []
    for position, column in enumerate(columns):
        blocks, y = [], 100.0
        for number, name in enumerate(series):
            if height := 100 * column.get(name, 0) / top:
                y -= height
                blocks.append(Block(number, round(y, 2), round(height, 2)))
        bars.append(Bar(position, round(slot * (position + (1 - FILL) / 2), 3), sum(column.values()), blocks))
    sums = [sum(column.get(name, 0) for column in columns) for name in series]
    return Chart(bars, round(slot * FILL, 3), top, [0, len(columns) // 2, len(columns) - 1], sums)


def _round_up(value: float) -> float:
    """The next round number whose half is round too."""
    if value <= 0:
        return 1
    magnitude = 10.0 ** math.floor(math.log10(value))
    return next(step * magnitude for step in (2, 4, 6, 8, 10) if step * magnitude >= value)
