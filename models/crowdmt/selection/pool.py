"""The pool of source sentences, and picking from it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from crowdmt.arrays.columns import Array, Column, TextColumn
from crowdmt.errors import InputError
from crowdmt.selection.chance import Chance
from crowdmt.selection.div import Div
from crowdmt.selection.dwds import Dwds
from crowdmt.selection.junk import FIRST_SCRIPT, NOT_TEXT, TOO_LONG, usable_kinds
from crowdmt.selection.names import DEFAULT_STRATEGY, STRATEGIES
from crowdmt.selection.ranking import CLOSED, Ranking
from crowdmt.selection.sentences import Sentences
from crowdmt.selection.strategy import Strategy
from crowdmt.state import State

_STRATEGIES: dict[str, type[Strategy]] = {"dwds": Dwds, "div": Div, "random": Chance}
WAITING, TAKEN, REMOVED = range(3)
_NONE = np.iinfo(np.int32).max
_CHUNK = 50_000


class Pick(NamedTuple):
    number: int
    score: float
    reason: str


@dataclass
class _Remembered:
    """A ranking whose bounds hold as long as the picks that it assumed are in L."""

    ranking: Ranking
    assumed: Array


class Pool:
    """Numbered texts that wait for translation, and the text that is already translated.

    >>> pool = Pool()
    >>> pool.add(["el gato negro", "el perro negro", "EL GATO NEGRO", "404"])
    range(0, 4)
    >>> [pool.text(pick.number) for pick in pool.select(sentences=4)]
    ['el gato negro', 'el perro negro']
    """

    def __init__(self) -> None:
        self._sentences = Sentences()
        self._texts = TextColumn()
        self._sentence_of = Column(np.int32)
        self._status = Column(np.int8)
        self._first_number = Column(np.int32)  # by sentence
        self._covers = Column(np.int32)  # by sentence
        self._rankings: dict[object, _Remembered] = {}

    def __len__(self) -> int:
        return len(self._texts)

    def text(self, number: int) -> str:
        return self._texts[number]

    def add(self, texts: Sequence[str]) -> range:
        """Number every text, from 0. Repeats and junk get a number too, but are never picked."""
        start = len(self)
        self._texts.extend(texts)
        sentences = self._intern(texts)
        self._sentence_of.extend(sentences)
        self._status.grow_to(len(self))
        np.minimum.at(self._first_number.view, sentences, np.arange(start, len(self), dtype="i4"))
        distinct, times = np.unique(sentences, return_counts=True)
        self._sentences.change(distinct, copies=times)
        self._rankings.clear()
        return range(start, len(self))

    def cover(self, texts: Sequence[str]) -> None:
        """Count source text that is translated elsewhere as part of L."""
        distinct, times = np.unique(self._intern(texts), return_counts=True)
        self._covers.view[distinct] += times
        self._sentences.change(distinct, held=times)

    def uncover(self, texts: Sequence[str]) -> None:
        """Undo `cover`, once for each text. Text that is not covered is ignored."""
        distinct, times = np.unique(self._sentences.find(texts), return_counts=True)
        times = np.minimum(times, self._covers.view[distinct])
        self._covers.view[distinct] -= times
        self._sentences.change(distinct, held=-times)
        self._rankings.clear()

    def take(self, numbers: Iterable[int]) -> None:
        """Move waiting texts from U to L."""
        distinct, times = self._move(numbers, WAITING, TAKEN)
        self._sentences.change(distinct, held=times)

    def release(self, numbers: Iterable[int]) -> None:
        """Move taken texts back to U."""
        distinct, times = self._move(numbers, TAKEN, WAITING)
        self._sentences.change(distinct, held=-times)
        self._rankings.clear()

    def remove(self, numbers: Iterable[int]) -> None:
        """Take texts out of the pool for good, and out of L if they were taken."""
        numbers = list(numbers)
        self.release(numbers)
        distinct, times = self._move(numbers, WAITING, REMOVED)
        self._sentences.change(distinct, copies=-times)
        self._first_number.view[distinct] = _NONE
        if len(survivors := distinct[self._sentences["copies"][distinct] > 0]):
            left = np.isin(self._sentence_of.view, survivors) & (self._status.view != REMOVED)
            np.minimum.at(self._first_number.view, self._sentence_of.view[left], left.nonzero()[0])

    def propose(
        self,
        strategy: str = DEFAULT_STRATEGY,
        *,
        words: int | None = None,
        sentences: int | None = None,
        seed: int = 0,
    ) -> list[Pick]:
        """The best picks within both limits, each counting against the next. Changes nothing.

        A sentence too long for the words that are left gives way to the best one that fits.
        """
        if strategy not in STRATEGIES:
            raise InputError(f"There is no strategy {strategy!r}: use {', '.join(STRATEGIES)}.")
        if (words is None and sentences is None) or min(words or 0, sentences or 0) < 0:
            raise InputError("Say how many words or sentences to select, as a positive number.")
        method = _STRATEGIES[strategy](self._sentences, seed)
        store = self._sentences

        def priorities(candidates: Array) -> Array:
            return np.where(store.is_open(candidates), method.priorities(candidates), CLOSED)

        key = (strategy, seed if strategy == "random" else None)
        remembered = self._rankings.pop(key, None)
        if remembered is None or not store["held"][remembered.assumed].all():
            ranking = whole = Ranking(priorities(np.arange(len(store))))
        else:
            ranking = whole = remembered.ranking
        picks: list[Pick] = []
        chosen: list[int] = []
        left = np.inf if words is None else words
        try:
            while left > 0 and len(picks) != sentences and (best := ranking.best(priorities)):
                sentence, priority = best
                if store["words"][sentence] > left:
                    ranking = ranking.among(store["words"] <= left)
                    continue
                left -= int(store["words"][sentence])
                number = int(self._first_number.view[sentence])
                picks.append(Pick(number, method.score(priority), self._reason(sentence)))
                store.change(np.array([sentence]), held=1)
                chosen.append(sentence)
                ranking.close(sentence)
        finally:
            store.change(np.array(chosen, np.int64), held=-1)
        self._rankings = {key: _Remembered(whole, np.array(chosen, np.int64))}
        return picks

    def select(
        self,
        strategy: str = DEFAULT_STRATEGY,
        *,
        words: int | None = None,
        sentences: int | None = None,
        seed: int = 0,
    ) -> list[Pick]:
        """`propose`, then `take`."""
        picks = self.propose(strategy, words=words, sentences=sentences, seed=seed)
        self.take(pick.number for pick in picks)
        return picks

    def counts(self) -> dict[str, int]:
        """What became of the texts: `sentences` is the sum of the others, `removed` aside."""
        store, status = self._sentences, self._status.view
        waiting = self._sentence_of.view[status == WAITING]
        kinds = store["kind"][waiting]
        usable = usable_kinds(store["by_kind"])[kinds]
        distinct = np.flatnonzero(np.bincount(waiting[usable]))
        unheld = distinct[store["held"][distinct] == 0]
        covered = np.count_nonzero(self._covers.view[waiting[usable]])
        families = store.families.view[unheld[store.is_open(unheld)]]
        available = np.count_nonzero(np.bincount(families))
        counts = {
            "sentences": np.count_nonzero(status != REMOVED),
            "available": available,
            "taken": np.count_nonzero(status == TAKEN),
            "covered": covered,
            "repeats": np.count_nonzero(usable) - covered - len(unheld),
            "near_repeats": len(unheld) - available,
            "not_text": np.count_nonzero(kinds == NOT_TEXT),
            "wrong_script": np.count_nonzero(~usable & (kinds >= FIRST_SCRIPT)),
            "too_long": np.count_nonzero(kinds == TOO_LONG),
            "removed": np.count_nonzero(status == REMOVED),
        }
        return {name: int(count) for name, count in counts.items()}

    def _reason(self, sentence: int) -> str:
        counts = self._sentences.ngrams.counts
        ngrams = counts.ngrams[counts.offsets[sentence] : counts.offsets[sentence + 1]]
        ngrams = ngrams[ngrams >= 0]
        new = np.count_nonzero(counts.covered[ngrams] == 0)
        return f"{new} of its {len(ngrams)} words and phrases are new"

    def _intern(self, texts: Sequence[str]) -> Array:
        sentences = np.empty(len(texts), np.int64)
        for start in range(0, len(texts), _CHUNK):
            chunk = slice(start, start + _CHUNK)
            sentences[chunk] = self._sentences.intern(texts[chunk])
        new = len(self._sentences) - len(self._first_number)
        self._first_number.extend(np.full(new, _NONE))
        self._covers.grow_to(len(self._sentences))
        return sentences

    def _move(self, numbers: Iterable[int], old: int, new: int) -> tuple[Array, Array]:
        """Change the status of those that have `old`; return their sentences, and how often."""
        moved = np.unique(np.fromiter(numbers, np.int64))
        if len(unknown := moved[(moved < 0) | (moved >= len(self))]):
            raise InputError(f"The pool has no sentence number {unknown[0]}.")
        moved = moved[self._status.view[moved] == old]
        self._status.view[moved] = new
        return np.unique(self._sentence_of.view[moved].astype(np.int64), return_counts=True)

    def state(self) -> State:
        return {
            "sentences": self._sentences.state(),
            "texts": self._texts.state(),
            "sentence_of": self._sentence_of.state(),
            "status": self._status.state(),
            "first_number": self._first_number.state(),
            "covers": self._covers.state(),
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        pool = cls()
        pool._sentences = Sentences.from_state(state["sentences"])
        pool._texts = TextColumn.from_state(state["texts"])
        pool._sentence_of = Column.from_state(state["sentence_of"])
        pool._status = Column.from_state(state["status"])
        pool._first_number = Column.from_state(state["first_number"])
        pool._covers = Column.from_state(state["covers"])
        return pool
