"""Picks sentences one after another, each counting against the next."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from crowdmt.arrays.columns import Array
from crowdmt.errors import InputError
from crowdmt.selection.chance import Chance
from crowdmt.selection.div import Div
from crowdmt.selection.dwds import Dwds
from crowdmt.selection.gain import Gain
from crowdmt.selection.names import STRATEGIES
from crowdmt.selection.ranking import CLOSED, Ranking
from crowdmt.selection.sentences import Sentences
from crowdmt.selection.strategy import Strategy
from crowdmt.selection.wanted import demand_for

_CLASSES: dict[str, type[Strategy]] = {"gain": Gain, "dwds": Dwds, "div": Div, "random": Chance}


class Pick(NamedTuple):
    number: int
    score: float
    reason: str


class _Remembered(NamedTuple):
    ranking: Ranking
    made_for: object
    picked: Array


class Picker:
    """Remembers each strategy's last ranking, which holds if the picks made with it are in L."""

    def __init__(self, sentences: Sentences) -> None:
        self._sentences = sentences
        self._rankings: dict[str, _Remembered] = {}

    def reset(self) -> None:
        """To be called whenever a priority may have risen."""
        self._rankings.clear()

    def _strategy(self, name: str, seed: int, wanted: Sequence[str]) -> Strategy:
        if name not in STRATEGIES:
            raise InputError(f"there is no strategy {name!r}; there are: {', '.join(STRATEGIES)}")
        strategy = _CLASSES[name](self._sentences, seed)
        if wanted:
            if not isinstance(strategy, Gain):
                raise InputError(f"the strategy {name} cannot select for a text")
            strategy.demand = demand_for(wanted, self._sentences)
        return strategy

    def pick(
        self,
        name: str,
        seed: int,
        wanted: Sequence[str],
        words: float,
        most: float,
        describe: Callable[[int], tuple[int, str]],
    ) -> list[Pick]:
        """`describe` gives a sentence's number and text. The counts end as they began."""
        store, strategy = self._sentences, self._strategy(name, seed, wanted)
        made_for = seed if name == "random" else tuple(wanted)

        def priorities(candidates: Array) -> Array:
            return np.where(store.is_open(candidates), strategy.priorities(candidates), CLOSED)

        last = self._rankings.pop(name, None)
        if last and last.made_for == made_for and store.held(last.picked).all():
            ranking = whole = last.ranking
        else:
            ranking = whole = Ranking(priorities(np.arange(len(store))))
        picks: list[Pick] = []
        chosen: list[int] = []
        try:
            while words > 0 and len(picks) < most and (best := ranking.best(priorities)):
                sentence, priority = best
                if store["words"][sentence] > words:
                    ranking = ranking.among(store["words"] <= words)
                    continue
                words -= int(store["words"][sentence])
                number, text = describe(sentence)
                reason = strategy.reason(sentence, text)
                picks.append(Pick(number, strategy.score(priority), reason))
                store.change("taken", np.array([sentence]), 1)
                chosen.append(sentence)
                ranking.close(sentence)
        finally:
            store.change("taken", np.array(chosen, np.int64), -1)
        self._rankings[name] = _Remembered(whole, made_for, np.array(chosen, np.int64))
        return picks
