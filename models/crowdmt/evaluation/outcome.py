"""The scores of a fixed set of ratings. Each part is worked out when it is first asked for."""

from functools import cached_property

import numpy as np

from crowdmt.arrays.columns import Array
from crowdmt.evaluation import baselines, model
from crowdmt.evaluation.ranking import Ranking, rank
from crowdmt.evaluation.raters import Trust, assess
from crowdmt.evaluation.ratings import Estimate, Groups, Sheet
from crowdmt.evaluation.results import RaterScore, SegmentScore, SystemScore

CURVE_POINTS = 21


class Outcome:
    def __init__(self, sheet: Sheet, method: str) -> None:
        self.method = method
        self.ratings = len(sheet.plain.scores)
        self._sheet = sheet
        self._plain = sheet.plain

    @cached_property
    def systems(self) -> list[SystemScore]:
        """Best first."""
        if not self.ratings:
            return []
        sign, systems, ranking = self._sheet.sign, self._plain.systems, self._ranking
        scores, means = sign * self._estimate.systems, sign * systems.means(self._plain.scores)
        ratings = systems.sums()
        return [
            SystemScore(
                system=self._sheet.systems[n],
                score=float(scores[n]),
                low=float(scores[n] - ranking.radii[n]),
                high=float(scores[n] + ranking.radii[n]),
                cluster=int(ranking.clusters[n]),
                best_rank=1 + int(ranking.beats[:, n].sum()),
                worst_rank=systems.size - int(ranking.beats[n].sum()),
                mean=float(means[n]),
                ratings=int(ratings[n]),
                segments=int(self._segment_counts[n]),
            )
            for n in np.argsort(-self._estimate.systems, kind="stable")
        ]

    @cached_property
    def beats(self) -> list[tuple[str, str]]:
        """Each pair that can be told apart, the better system first."""
        return self._pairs(self._ranking.beats) if self.ratings else []

    @cached_property
    def unsettled(self) -> list[tuple[str, str]]:
        """The pairs that more ratings could still tell apart or show to be tied."""
        return self._pairs(np.triu(self._ranking.unsettled)) if self.ratings else []

    @property
    def can_stop(self) -> bool:
        return len(self.systems) > 1 and not self.unsettled

    @cached_property
    def segments(self) -> list[SegmentScore]:
        if not self.ratings:
            return []
        sheet, items = self._sheet, self._items
        columns = (
            items.within(self._plain.segments).of,
            items.within(self._plain.systems).of,
            sheet.sign * self._estimate.items,
            items.sums(),
        )
        return [
            SegmentScore(sheet.segment_ids[segment], sheet.systems[system], score, int(count))
            for segment, system, score, count in zip(*(c.tolist() for c in columns), strict=True)
        ]

    @cached_property
    def raters(self) -> list[RaterScore]:
        if not self.ratings:
            return []
        trust, ratings = self._trust, self._plain.raters.sums()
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
                seconds=float(self._sheet.seconds[n]),
            )
            for n, name in enumerate(self._sheet.raters)
        ]

    @property
    def scale(self) -> tuple[float, float]:
        """The lowest and the highest rating."""
        given = self._sheet.sign * self._plain.scores
        return (float(given.min()), float(given.max())) if self.ratings else (0.0, 0.0)

    @cached_property
    def curves(self) -> dict[str, list[tuple[float, float]]]:
        """For each system, from the best score down, the share of its ratings at least as good."""
        scores, systems = self._plain.scores, self._plain.systems
        levels = np.unique(scores)[::-1]
        if len(levels) > CURVE_POINTS:
            levels = np.linspace(levels[0], levels[-1], CURVE_POINTS)
        shares = {float(self._sheet.sign * at): systems.means(scores >= at) for at in levels}
        return {
            name: [(level, float(share[n])) for level, share in shares.items()]
            for n, name in enumerate(self._sheet.systems)
        }

    def _pairs(self, marked: Array) -> list[tuple[str, str]]:
        names = self._sheet.systems
        return [(names[first], names[second]) for first, second in np.argwhere(marked).tolist()]

    @cached_property
    def _items(self) -> Groups:
        return self._plain.segments.crossed(self._plain.systems)

    @cached_property
    def _segment_counts(self) -> Array:
        return self._items.within(self._plain.systems).sums()

    @cached_property
    def _percentiles(self) -> Array:
        return model.percentiles(self._plain)

    @cached_property
    def _trust(self) -> Trust:
        sheet = self._sheet
        return assess(self._plain, self._items, self._percentiles, sheet.degraded, sheet.repeats)

    @cached_property
    def _estimate(self) -> Estimate:
        if self.method == "model":
            weights = self._trust.weights[self._plain.raters.of]
            return model.fit(self._plain, self._items, self._percentiles, weights)
        values = baselines.z_scores(self._plain) if self.method == "z" else self._plain.scores
        return baselines.average(self._plain, self._items, values)

    @cached_property
    def _ranking(self) -> Ranking:
        return rank(self._estimate, self._segment_counts)
