"""Ratings as arrays, and sums over groups of them."""

from typing import NamedTuple

import numpy as np

from crowdmt.arrays.columns import Array


class Groups(NamedTuple):
    """A partition of rows: `of` gives each row's group, numbered from 0 up to `size`."""

    of: Array
    size: int

    def sums(self, values: Array | None = None) -> Array:
        """Each group's sum of `values`, or its number of rows."""
        return np.bincount(self.of, values, self.size).astype(float, copy=False)

    def means(self, values: Array) -> Array:
        return ratio(self.sums(values), self.sums())

    def centre(self, values: Array) -> Array:
        return np.asarray(values - self.means(values)[self.of])

    def take(self, rows: Array) -> "Groups":
        return Groups(self.of[rows], self.size)

    def crossed(self, other: "Groups") -> "Groups":
        """A group for each combination that occurs, in the order of this one and then the other."""
        keys, of = np.unique(self.of.astype(np.int64) * other.size + other.of, return_inverse=True)
        return Groups(of, len(keys))

    def within(self, coarser: "Groups") -> "Groups":
        """For each of these groups, the coarser one that holds it."""
        of = np.zeros(self.size, np.int64)
        of[self.of] = coarser.of
        return Groups(of, coarser.size)

    def correlations(self, first: Array, second: Array) -> Array:
        """Pearson's r in each group, or NaN where either side is constant."""
        first, second = self.centre(first), self.centre(second)
        spread = np.sqrt(self.sums(first**2) * self.sums(second**2))
        varies = self.varies(first) & self.varies(second)
        return np.where(varies, ratio(self.sums(first * second), spread).clip(-1, 1), np.nan)

    def varies(self, values: Array) -> Array:
        """Exact, where a variance would be left a little above zero by rounding."""
        sample = np.zeros(self.size)
        sample[self.of] = values
        return self.sums(values != sample[self.of]) > 0


class Ratings(NamedTuple):
    """One row for each rating. A higher score is better."""

    segments: Groups
    systems: Groups
    raters: Groups
    scores: Array

    def take(self, rows: Array) -> "Ratings":
        return Ratings(
            self.segments.take(rows),
            self.systems.take(rows),
            self.raters.take(rows),
            self.scores[rows],
        )


class Sheet(NamedTuple):
    """Ratings by kind, with the names that their numbers stand for."""

    plain: Ratings
    degraded: Ratings
    repeats: Ratings
    seconds: Array
    segment_ids: list[str]
    systems: list[str]
    raters: list[str]
    sign: int
    """-1 where scores were negated, because a lower one is better."""


class Estimate(NamedTuple):
    """What a method makes of the ratings. An item is one system's translation of one segment."""

    systems: Array
    covariance: Array
    """Of the systems' scores, over other samples of segments."""
    items: Array
    spread: float
    """The standard deviation of single ratings, in the scores' units."""


def ratio(top: Array, bottom: Array) -> Array:
    """Zero where `bottom` is."""
    return np.asarray(np.divide(top, bottom, out=np.zeros(len(top)), where=bottom != 0))
