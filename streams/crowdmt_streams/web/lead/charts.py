"""Where things go in the SVG charts that `templates/lead/charts.html` draws."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from crowdmt_streams.service.tuning import Point

LEFT, RIGHT, TOP, BOTTOM = 44, 408, 10, 150
"""The plot's edges, in a view box of 420 by 190."""


class Axis(NamedTuple):
    top: float
    ticks: list[float]


class Mark(NamedTuple):
    x: float
    y: float
    low: float
    high: float


class Plot(NamedTuple):
    across: list[tuple[float, str]]
    """Each tick's place and label."""
    up: list[tuple[float, str]]
    marks: list[Mark]


def axis(most: float, whole: bool = False) -> Axis:
    """From 0 to a round number, in at most four round steps.

    >>> axis(37).ticks
    [0, 10, 20, 30, 40]
    """
    rough = max((most or 1) / 4, 1 if whole else 0)
    unit = 10 ** math.floor(math.log10(rough))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
    steps = max(1, math.ceil(most / step))
    return Axis(step * steps, [step * number for number in range(steps + 1)])


def _label(value: float) -> str:
    for size, letter in ((1e6, "M"), (1e3, "k")):
        if value >= size:
            return f"{value / size:g}{letter}"
    return f"{value:g}"


def _x(share: float) -> float:
    return round(LEFT + share * (RIGHT - LEFT), 1)


def _y(share: float) -> float:
    return round(BOTTOM - share * (BOTTOM - TOP), 1)


def _up(scale: Axis) -> list[tuple[float, str]]:
    return [(_y(tick / scale.top), _label(tick)) for tick in scale.ticks]


def bars(counts: Sequence[int], labels: Sequence[str]) -> Plot:
    """A mark is a bar's left edge and top. The labels are spread evenly from edge to edge."""
    scale = axis(max(counts), whole=True)
    tops = (_y(count / scale.top) for count in counts)
    return Plot(
        [(_x(number / (len(labels) - 1)), label) for number, label in enumerate(labels)],
        _up(scale),
        [Mark(_x(number / len(counts)), top, BOTTOM, top) for number, top in enumerate(tops)],
    )


def curve(
    points: Sequence[tuple[float, float, float, float]], whole: bool, most: float = 0
) -> Plot:
    """Each point is x, y, and the two ends of y's interval."""
    across = axis(max(point[0] for point in points), whole)
    up = Axis(most, [most * n / 4 for n in range(5)]) if most else axis(max(p[3] for p in points))
    return Plot(
        [(_x(tick / across.top), _label(tick)) for tick in across.ticks],
        _up(up),
        [Mark(_x(x / across.top), *(_y(y / up.top) for y in ys)) for x, *ys in points],
    )


def quality(points: Sequence[Point], by_money: bool) -> Plot:
    return curve(
        [
            (float(point.spent) if by_money else point.pairs, found.bleu, *found.bleu_interval)
            for point in points
            if (found := point.quality)
        ],
        whole=not by_money,
    )


def trend(history: Sequence[dict[str, float]]) -> Plot:
    points = [(p["answers"], p["reliability"], p["reliability"], p["reliability"]) for p in history]
    return curve(points, whole=True, most=1)
