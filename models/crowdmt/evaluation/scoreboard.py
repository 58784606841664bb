"""One campaign's ratings, and the scores that follow from them."""

from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING, Self

import numpy as np

from crowdmt.arrays.columns import Array, Column
from crowdmt.errors import InputError
from crowdmt.evaluation.protocols import DEFAULT_METHOD, MAX_SCORE, MAX_SYSTEMS, METHODS, Kind
from crowdmt.evaluation.ratings import Groups, Ratings, Sheet
from crowdmt.evaluation.results import RatingLike
from crowdmt.state import State

if TYPE_CHECKING:
    from crowdmt.evaluation.outcome import Outcome

KINDS = {kind: number for number, kind in enumerate(Kind)}
NAMED = ("segment_id", "system", "rater")
COLUMNS = {
    **dict.fromkeys(NAMED, np.int32),
    "score": np.float64,
    "kind": np.int8,
    "seconds": np.float32,
    "live": np.bool_,
}


class Scoreboard:
    """Learning only stores ratings. Scores are fitted when asked for.

    Those of the default method, which are asked for again and again, are kept until a change.

    >>> from crowdmt import Rating
    >>> board = Scoreboard()
    >>> board.learn([Rating("1", "new", "ana", 5), Rating("1", "old", "ana", 3)])
    range(0, 2)
    >>> [row.system for row in board.outcome().systems]
    ['new', 'old']
    """

    def __init__(self, lower_is_better: bool = False) -> None:
        self._lower_is_better = lower_is_better
        self._numbers: dict[str, dict[str, int]] = {field: {} for field in NAMED}
        self._columns = {name: Column(dtype) for name, dtype in COLUMNS.items()}
        self._blocked: list[str] = []
        self._live = 0
        self._outcome: Outcome | None = None

    def __len__(self) -> int:
        return self._live

    @property
    def lower_is_better(self) -> bool:
        return self._lower_is_better

    @lower_is_better.setter
    def lower_is_better(self, value: bool) -> None:
        self._lower_is_better, self._outcome = value, None

    @property
    def systems(self) -> list[str]:
        """Every system that it has been given a rating of."""
        return list(self._numbers["system"])

    def knows(self, rater: str) -> bool:
        return rater in self._numbers["rater"]

    def learn(self, ratings: Sequence[RatingLike]) -> range:
        """Returns the ratings' numbers, by which they can be forgotten."""
        names = {field: list(map(str, map(attrgetter(field), ratings))) for field in NAMED}
        values: dict[str, Sequence[float]] = {
            "score": [rating.score for rating in ratings],
            "kind": [KINDS[rating.kind] for rating in ratings],
            "seconds": [rating.seconds or 0 for rating in ratings],
            "live": [True] * len(ratings),
        }
        if not all(abs(score) <= MAX_SCORE for score in values["score"]):
            raise InputError(f"a score must be a number from -{MAX_SCORE:g} to {MAX_SCORE:g}")
        if len(self._numbers["system"].keys() | names["system"]) > MAX_SYSTEMS:
            raise InputError(f"a campaign can compare at most {MAX_SYSTEMS} systems")
        for field, numbers in self._numbers.items():
            values[field] = [numbers.setdefault(name, len(numbers)) for name in names[field]]
        first = len(self._columns["live"])
        for field, column in self._columns.items():
            column.extend(values[field])
        self._live += len(ratings)
        self._outcome = None
        return range(first, first + len(ratings))

    def forget(self, numbers: Iterable[int]) -> None:
        self.set_standing(numbers, False)

    def set_standing(self, numbers: Iterable[int], stands: bool) -> None:
        """Take ratings out, or put them back."""
        rows, live = np.unique(np.fromiter(numbers, np.int64)), self.standing
        self._live += stands * len(rows) - int(live[rows].sum())
        live[rows] = stands
        self._outcome = None

    @property
    def standing(self) -> Array:
        """For each rating ever learned, whether it has not been taken out."""
        return self._columns["live"].view

    def set_blocked(self, rater: str, blocked: bool) -> None:
        """A blocked rater's ratings are kept, and count for nothing."""
        self._blocked = sorted({*self._blocked, rater} if blocked else {*self._blocked} - {rater})
        self._outcome = None

    def outcome(self, method: str = DEFAULT_METHOD) -> "Outcome":
        # scipy is slow to import, and most commands that wake the evaluator fit nothing.
        from crowdmt.evaluation.outcome import Outcome

        if method not in METHODS:
            raise InputError(f"there is no method {method!r}; there are: {', '.join(METHODS)}")
        if method != DEFAULT_METHOD:
            return Outcome(self._sheet(), method)
        if self._outcome is None:
            self._outcome = Outcome(self._sheet(), method)
        return self._outcome

    def _sheet(self) -> Sheet:
        """The ratings that count, numbered afresh so that every name in it has some."""
        column = {name: values.view for name, values in self._columns.items()}
        blocked = [self._numbers["rater"].get(rater, -1) for rater in self._blocked]
        rows = column["live"] & ~np.isin(column["rater"], blocked)
        plain = rows & (column["kind"] == KINDS[Kind.PLAIN])
        names: list[list[str]] = []
        groups: list[Groups] = []
        for field, numbers in self._numbers.items():
            used = np.bincount(column[field][plain], minlength=len(numbers)) > 0
            names.append([name for name, kept in zip(numbers, used.tolist(), strict=True) if kept])
            groups.append(Groups((used.cumsum() - 1)[column[field]], len(names[-1])))
            rows &= used[column[field]]
        sign = -1 if self.lower_is_better else 1
        everything = Ratings(groups[0], groups[1], groups[2], sign * column["score"])

        def of_kind(kind: Kind) -> Ratings:
            return everything.take(rows & (column["kind"] == KINDS[kind]))

        seconds: Array = everything.raters.take(rows).sums(column["seconds"][rows])
        kinds = of_kind(Kind.PLAIN), of_kind(Kind.DEGRADED), of_kind(Kind.REPEAT)
        return Sheet(*kinds, seconds, names[0], names[1], names[2], sign)

    def state(self) -> State:
        return {
            "lower_is_better": self.lower_is_better,
            "names": {field: list(numbers) for field, numbers in self._numbers.items()},
            "columns": {name: column.state() for name, column in self._columns.items()},
            "blocked": self._blocked,
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        board = cls(state["lower_is_better"])
        for field in NAMED:
            board._numbers[field] = {name: n for n, name in enumerate(state["names"][field])}
        board._columns = {name: Column.from_state(state["columns"][name]) for name in COLUMNS}
        board._blocked = state["blocked"]
        board._live = int(board._columns["live"].view.sum())
        return board
