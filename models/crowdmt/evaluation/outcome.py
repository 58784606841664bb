"""The scores of a fixed set of ratings. It keeps none of the ratings, since it is kept for long."""

import numpy as np

from crowdmt.arrays.columns import Array
from crowdmt.evaluation import baselines, model
from crowdmt.evaluation.ranking import Ranking, rank
from crowdmt.evaluation.raters import Trust, assess
from crowdmt.evaluation.ratings import Estimate, Sheet
from crowdmt.evaluation.results import RaterScore, SegmentScore, SystemScore

CURVE_POINTS = 21
_ITEM = np.dtype([("segment", "i4"), ("system", "u1"), ("score", "f8"), ("ratings", "i4")])


class Outcome:
    def __init__(self, sheet: Sheet, method: str) -> None:
        self.method = method
        self.ratings = len(sheet.plain.scores)
        self.systems: list[SystemScore] = []
        """Best first."""
        self.raters: list[RaterScore] = []
        self.beats: list[tuple[str, str]] = []
        """Each pair that can be told apart, the better system first."""
        self.unsettled: list[tuple[str, str]] = []
        """The pairs that more ratings could still tell apart or show to be tied."""
        self.scale = 0.0, 0.0
        """The lowest and the highest rating."""
        self.curves: dict[str, list[tuple[float, float]]] = {}
        """For each system, from the best score down, the share of its ratings at least as good."""
        self._items: Array = np.zeros(0, _ITEM)
        self._segment_ids, self._system_names = sheet.segment_ids, sheet.systems
        if self.ratings:
            self._fit(sheet)

    @property
    def can_stop(self) -> bool:
        return len(self.systems) > 1 and not self.unsettled

    @property
    def segments(self) -> list[SegmentScore]:
        """A new list each time, with a row for each system's translation of each segment."""
        return [
            SegmentScore(self._segment_ids[segment], self._system_names[system], score, ratings)
            for segment, system, score, ratings in self._items.tolist()
        ]

    def _fit(self, sheet: Sheet) -> None:
        plain = sheet.plain
        items, pages = plain.segments.crossed(plain.systems), plain.segments.crossed(plain.raters)
        percentiles = model.percentiles(plain)
        trust = assess(sheet, items, pages, percentiles)
        if self.method == "model":
            estimate = model.fit(plain, items, pages, percentiles, trust.weights[plain.raters.of])
        else:
            values = baselines.z_scores(plain) if self.method == "z" else plain.scores
            estimate = baselines.average(plain, items, values)
        systems = items.within(plain.systems)
        ranking = rank(estimate, systems.sums())

        self.systems = _system_rows(sheet, estimate, ranking, systems.sums())
        self.raters = _rater_rows(sheet, trust)
        self.beats = self._pairs(ranking.beats)
        self.unsettled = self._pairs(np.triu(ranking.unsettled))
        given = sheet.sign * plain.scores
        self.scale = float(given.min()), float(given.max())
        self.curves = _curves(sheet)
        segments, scores = items.within(plain.segments), sheet.sign * estimate.items
        self._items = np.rec.fromarrays([segments.of, systems.of, scores, items.sums()], _ITEM)

    def _pairs(self, marked: Array) -> list[tuple[str, str]]:
        names = self._system_names
        return [(names[first], names[second]) for first, second in np.argwhere(marked).tolist()]


def _system_rows(
    sheet: Sheet, estimate: Estimate, ranking: Ranking, segments: Array
) -> list[SystemScore]:
    systems = sheet.plain.systems
    scores, means = sheet.sign * estimate.systems, sheet.sign * systems.means(sheet.plain.scores)
    ratings = systems.sums()
    return [
        SystemScore(
            system=sheet.systems[n],
            score=float(scores[n]),
            low=float(scores[n] - ranking.radii[n]),
            high=float(scores[n] + ranking.radii[n]),
            cluster=int(ranking.clusters[n]),
            best_rank=1 + int(ranking.beats[:, n].sum()),
            worst_rank=systems.size - int(ranking.beats[n].sum()),
            mean=float(means[n]),
            ratings=int(ratings[n]),
            segments=int(segments[n]),
        )
        for n in np.argsort(-estimate.systems, kind="stable")
    ]


def _rater_rows(sheet: Sheet, trust: Trust) -> list[RaterScore]:
    ratings = sheet.plain.raters.sums()
    return [
        RaterScore(
            rater=name,
            ratings=int(ratings[n]),
            reliability=float(trust.reliability[n]),
            uncertainty=float(trust.uncertainty[n]),
            weight=float(trust.weights[n]),
            compared=int(trust.compared[n]),
            controls=int(trust.controls[n]),
            controls_passed=int(trust.passed[n]),
            flags=tuple(flag for flag, raised in trust.flags.items() if raised[n]),
            seconds=float(sheet.seconds[n]),
        )
        for n, name in enumerate(sheet.raters)
    ]


def _curves(sheet: Sheet) -> dict[str, list[tuple[float, float]]]:
    scores, systems = sheet.plain.scores, sheet.plain.systems
    levels = np.unique(scores)[::-1]
    if len(levels) > CURVE_POINTS:
        levels = np.linspace(levels[0], levels[-1], CURVE_POINTS)
    counts = np.zeros((systems.size, len(levels)))
    np.add.at(counts, (systems.of, np.searchsorted(-levels, -scores)), 1)
    shares = counts.cumsum(axis=1) / systems.sums()[:, None]
    return {
        name: list(zip((sheet.sign * levels).tolist(), row, strict=True))
        for name, row in zip(sheet.systems, shares.tolist(), strict=True)
    }
