"""Learning curves: strategies compared at equal words, over several seeds."""

import csv
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from crowdmt.arrays.columns import Array

BASELINE = "random"
CONFIDENCE = 0.95


class Point(NamedTuple):
    """Sentences, words and money are totals bought so far, without the starting pairs."""

    strategy: str
    seed: int
    round: int
    sentences: int
    words: int
    money: float
    bleu: float
    chrf: float


class Comparison(NamedTuple):
    strategy: str
    words: int
    bleu: float  # the mean over seeds
    margin: float | None  # half the width of its 95% interval, given several seeds
    saving: float | None  # how many times more words random choice needs, if it gets there


class Curve:
    """One strategy's runs, each taken as straight between its rounds."""

    def __init__(self, points: Iterable[Point]) -> None:
        runs = defaultdict(list)
        for point in points:
            runs[point.seed].append((point.words, point.bleu))
        self._runs = [np.array(run).T for run in runs.values()]
        reach = min(words[-1] for words, _ in self._runs)
        rounds = min(len(words) for words, _ in self._runs)
        usual = np.mean([words[:rounds] for words, _ in self._runs], axis=0)
        self.words: Array = np.unique(np.minimum(usual, reach).round())

    def bleu(self, words: Array) -> tuple[Array, Array | None]:
        """The mean at each number of words, and its margin by Student's t."""
        runs = np.array([np.interp(words, *run) for run in self._runs])
        if len(runs) == 1:
            return runs[0], None
        error = runs.std(axis=0, ddof=1) / np.sqrt(len(runs))
        return runs.mean(axis=0), stdtrit(len(runs) - 1, (1 + CONFIDENCE) / 2) * error

    def words_for(self, bleu: float) -> float | None:
        """Where the mean curve first reaches a score, if it climbs to it."""
        means, _ = self.bleu(self.words)
        after = int(np.argmax(means >= bleu))
        if after == 0:
            return None
        stretch = slice(after - 1, after + 1)
        return float(np.interp(bleu, means[stretch], self.words[stretch]))


def curves(points: Sequence[Point]) -> dict[str, Curve]:
    strategies = dict.fromkeys(point.strategy for point in points)
    return {name: Curve(point for point in points if point.strategy == name) for name in strategies}


def compare(points: Sequence[Point]) -> list[Comparison]:
    """Every strategy at each round of the one that bought the fewest words."""
    by_strategy = curves(points)
    grid = min((curve.words for curve in by_strategy.values()), key=max)
    baseline = by_strategy.get(BASELINE)
    rows = []
    for strategy, curve in by_strategy.items():
        means, margins = curve.bleu(grid)
        for index, words in enumerate(grid.tolist()):
            bleu = float(means[index])
            compared = baseline is not None and curve is not baseline and words > 0
            needed = baseline.words_for(bleu) if baseline and compared else None
            margin = None if margins is None else float(margins[index])
            rows.append(Comparison(strategy, int(words), bleu, margin, needed and needed / words))
    return rows


def write_csv(points: Iterable[Point], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(Point._fields)
        for point in points:
            writer.writerow(round(cell, 4) if isinstance(cell, float) else cell for cell in point)
