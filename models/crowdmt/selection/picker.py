"""Picks sentences one after another, each counting against the next."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from crowdmt.arrays.columns import Array
from crowdmt.arrays.threads import cores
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
SENTENCES_PER_THREAD = 10_000
_MAX_THREADS = 8


class Pick(NamedTuple):
    number: int
    score: float
    reason: str


class _Remembered(NamedTuple):
    strategy: Strategy
    ranking: Ranking
    made_for: object
    picked: Array


class Picker:
    """Remembers each strategy's last ranking, which holds if the picks made with it are in L."""

    def __init__(self, sentences: Sentences) -> None:
        self._sentences = sentences
        self._remembered: dict[str, _Remembered] = {}

    def reset(self) -> None:
        """To be called whenever a priority may have risen."""
        self._remembered.clear()

    def update(self, sentences: Array) -> None:
        """To be called when sentences have joined L."""
        for remembered in self._remembered.values():
            remembered.strategy.update(sentences)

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
        store, begun = self._sentences, self._begin(name, seed, wanted)
        strategy, ranking = begun.strategy, begun.ranking
        claims, families, costs = store["claims"], store.families.view, store["words"]

        def priorities(candidates: Array) -> Array:
            # Nothing but a claim closes a sentence without a `reset`.
            fresh = _priorities(strategy, candidates)
            fresh[claims[families[candidates]] > 0] = CLOSED
            return fresh

        picks: list[Pick] = []
        chosen: list[int] = []
        try:
            while words > 0 and len(picks) < most and (best := ranking.best(priorities)):
                sentence, priority = best
                if costs[sentence] > words:
                    ranking = ranking.among(costs <= words)
                    continue
                words -= int(costs[sentence])
                number, text = describe(sentence)
                reason = strategy.reason(sentence, text)
                picks.append(Pick(number, strategy.score(priority), reason))
                store.change("taken", np.array([sentence]), 1)
                chosen.append(sentence)
                strategy.update(np.array([sentence]))
                ranking.close(sentence)
        finally:
            store.change("taken", np.array(chosen, np.int64), -1)
        self._remembered[name] = begun._replace(picked=np.array(chosen, np.int64))
        return picks

    def _begin(self, name: str, seed: int, wanted: Sequence[str]) -> _Remembered:
        if name not in STRATEGIES:
            raise InputError(f"there is no strategy {name!r}; there are: {', '.join(STRATEGIES)}")
        if wanted and _CLASSES[name] is not Gain:
            raise InputError(f"the strategy {name} cannot select for a text")
        store, made_for = self._sentences, seed if name == "random" else tuple(wanted)
        last = self._remembered.pop(name, None)
        if last and last.made_for == made_for and store.held(last.picked).all():
            return last
        strategy = (
            Gain(store, seed, demand_for(wanted, store)) if wanted else _CLASSES[name](store, seed)
        )
        everything = np.arange(len(store))
        bounds = np.where(store.is_open(everything), _priorities(strategy, everything), CLOSED)
        return _Remembered(strategy, Ranking(bounds), made_for, everything[:0])


def _priorities(strategy: Strategy, candidates: Array) -> Array:
    if len(candidates) < 2 * SENTENCES_PER_THREAD:
        return strategy.priorities(candidates)
    threads = min(cores(), _MAX_THREADS, len(candidates) // SENTENCES_PER_THREAD)
    with ThreadPoolExecutor(threads) as workers:
        parts = workers.map(strategy.priorities, np.array_split(candidates, threads))
        return np.concatenate(list(parts))
