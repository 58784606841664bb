"""Seeded, generated input for every feature, as files. No setting was chosen on it.

The pairs are those of scale.py, with 20 words a side on average. Workers and raters are simulated.
"""

import csv
from typing import NamedTuple

import numpy as np
from scale import generate

from crowdmt.simulation.workers import SimulatedCrowd

ANSWERS_EACH = 3
SYSTEMS = 10
RATERS = 200
WORKERS = 200


class Sizes(NamedTuple):
    pairs: int
    lines: int
    edits: int
    pool: int
    picks: int
    answers: int
    ratings: int

    def times(self, factor):
        return Sizes(*(max(ANSWERS_EACH, round(size * factor)) for size in self))


USUAL = Sizes(pairs=5000, lines=500, edits=20, pool=10_000, picks=500, answers=3000, ratings=20_000)


def simulated_answers(sources, targets):
    crowd = SimulatedCrowd(size=WORKERS)
    return [
        (source, answer.worker, answer.text)
        for source, target in zip(sources, targets, strict=True)
        for answer in crowd.answers(source, target, ANSWERS_EACH)
    ]


def simulated_ratings(draw, count, first=0):
    """Rows of segment, system, rater and score. Three raters each score a segment's systems."""
    numbers = np.arange(first, first + count)
    pages, systems = np.divmod(numbers, SYSTEMS)
    raters = pages % RATERS
    scores = (50 + 2 * systems + raters % 20 + draw.normal(0, 15, count)).clip(0, 100).round()
    columns = (column.tolist() for column in (pages // 3, systems, raters, scores))
    return [(f"{a}", f"system-{b}", f"rater-{c}", d) for a, b, c, d in zip(*columns, strict=True)]


class Workload:
    def __init__(self, folder, sizes, seed=1):
        folder.mkdir()
        self.folder, self.sizes = folder, sizes
        draw = np.random.default_rng(seed)
        pairs = zip(*generate(draw, sizes.pairs), strict=True)
        self.pairs = self._table("pairs.csv", ("source", "translation"), pairs)
        self.lines, self.references = generate(draw, sizes.lines)
        self.text = self._lines("text.txt", self.lines)
        self.edits = list(zip(*generate(draw, sizes.edits), strict=True))
        self.pool = self._lines("pool.txt", generate(draw, sizes.pool)[0])
        answers = simulated_answers(*generate(draw, sizes.answers // ANSWERS_EACH))
        self.answers = self._table("answers.csv", ("source", "worker", "translation"), answers)
        ratings = simulated_ratings(draw, sizes.ratings)
        self.ratings = self._table(
            "ratings.csv", ("segment_id", "system", "rater", "score"), ratings
        )
        self.exported = folder / "exported.csv"

    def _lines(self, name, lines):
        (self.folder / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
        return self.folder / name

    def _table(self, name, header, rows):
        with (self.folder / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *rows])
        return self.folder / name
