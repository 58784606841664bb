"""A picture of quality against words and money."""

from collections.abc import Sequence
from itertools import cycle
from pathlib import Path

from matplotlib.figure import Figure

from crowdmt.simulation.curves import Point, curves

_THOUSANDS = "{x:,.0f}"


def plot(points: Sequence[Point], path: Path, title: str) -> None:
    """Each strategy's mean BLEU, in a band that is its 95% interval over seeds."""
    figure = Figure(figsize=(7, 4.4), layout="constrained")
    axes = figure.subplots()
    for (strategy, curve), marker in zip(curves(points).items(), cycle("os^D")):
        means, margins = curve.bleu(curve.words)
        (line,) = axes.plot(curve.words, means, marker=marker, markersize=4, label=strategy)
        if margins is not None:
            low, high = means - margins, means + margins
            axes.fill_between(curve.words, low, high, color=line.get_color(), alpha=0.15, lw=0)
    axes.set(xlabel="source words bought", ylabel="BLEU")
    axes.set_title(title, parse_math=False)
    axes.xaxis.set_major_formatter(_THOUSANDS)
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    last = max(points, key=lambda point: point.words)
    if last.money:
        price = last.money / last.words
        scale = (lambda words: words * price, lambda money: money / price)
        axes.secondary_xaxis("top", functions=scale).set_xlabel("money spent")
    figure.savefig(path, dpi=100)
