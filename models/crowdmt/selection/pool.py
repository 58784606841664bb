"""The pool of source sentences, and picking from it."""

from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np

from crowdmt.arrays.columns import Array, Column, Ragged, TextColumn
from crowdmt.errors import InputError
from crowdmt.selection import report
from crowdmt.selection.evidence import Evidence, handled_badly
from crowdmt.selection.names import DEFAULT_STRATEGY
from crowdmt.selection.picker import Pick, Picker
from crowdmt.selection.sentences import Sentences
from crowdmt.state import State

__all__ = ["Pick", "Pool"]

WAITING, TAKEN, SET_ASIDE, REMOVED = range(4)
_NONE = np.iinfo(np.int32).max
_CHUNK = 100_000


class Pool:
    """Numbered texts that wait for translation (U), and the text that is translated (L).

    >>> pool = Pool()
    >>> pool.add(["el gato negro", "el perro negro", "EL GATO NEGRO", "404"])
    range(0, 4)
    >>> [pool.text(pick.number) for pick in pool.select(sentences=4)]
    ['el gato negro', 'el perro negro']
    """

    def __init__(self, language: str | None = None) -> None:
        self._sentences = Sentences(language)
        self._evidence = Evidence()
        self._picker = Picker(self._sentences)
        self._texts = TextColumn()
        self._sentence_of = Column(np.int32)
        self._status = Column(np.int8)
        self._first_number = Column(np.int32)  # by sentence
        self._reserved = Column(np.int32)

    def __len__(self) -> int:
        return len(self._texts)

    def text(self, number: int) -> str:
        return self._texts[number]

    def family(self, number: int) -> int:
        """The same for texts that are repeats or near repeats of each other."""
        return int(self._sentences.families.view[self._sentence_of.view[number]])

    def add(self, texts: Sequence[str]) -> range:
        """Number every text, from 0. Repeats and junk get a number too, but are never picked."""
        return self._number(texts, self._intern(texts), np.ones(len(texts), np.bool_))

    def ask(self, texts: Sequence[str], *, join: bool = False) -> range:
        """Count text that someone wants translated as demand, once for each sentence.

        With `join` the texts are numbered, and the new ones that are handled badly can be picked.
        """
        store, asked = self._sentences, self._intern(texts)
        distinct, first = np.unique(asked, return_index=True)
        self._evidence.ask(distinct[~store["asked"][distinct]])
        store["asked"][distinct] = True
        self._use_evidence()
        if not join:
            return range(len(self), len(self))
        kept = np.zeros(len(texts), np.bool_)
        kept[first] = handled_badly(distinct, store) & (store["copies"][distinct] == 0)
        return self._number(texts, asked, kept)

    def learn(self, sources: Sequence[str], replacing: Iterable[int] = ()) -> range:
        """Count the sources of translated pairs in L, numbered from 0, and forget other pairs."""
        first = len(self._evidence)
        replacing, added = _known(replacing, first, "pair"), self._intern(sources)
        self._evidence.add_pairs(added, self._sentences)
        removed = self._evidence.forget(replacing, self._sentences)
        # As one change, a better translation of the same sentence leaves the ranking as it is.
        distinct, places = np.unique(np.concatenate((added, removed)), return_inverse=True)
        signs = np.repeat([1, -1], [len(added), len(removed)])
        self._change("covers", distinct, np.bincount(places, signs).astype(np.int32))
        self._use_evidence()
        return range(first, len(self._evidence))

    def align(self, pairs: Array, links: Ragged) -> None:
        """Note which words of different pairs have a clear translation, in place of older links."""
        self._evidence.align(np.asarray(pairs, np.int64), links, self._sentences)
        self._use_evidence()

    def forget(self, pairs: Iterable[int]) -> None:
        self.learn([], replacing=pairs)

    def take(self, numbers: Iterable[int]) -> None:
        """Move waiting texts from U to L."""
        self._change("taken", *self._move(numbers, WAITING, TAKEN))

    def set_aside(self, numbers: Iterable[int]) -> None:
        """Keep waiting texts and their near repeats from being picked, and out of L."""
        self._sentences.claim(*self._move(numbers, WAITING, SET_ASIDE))

    def reserve(self, sources: Sequence[str]) -> range:
        """Keep a dev or test set, numbered from 0, and its near repeats from being picked.

        It is no demand and no part of L, so it sways no other pick.
        """
        first, reserved = len(self._reserved), self._intern(sources)
        self._reserved.extend(reserved)
        self._sentences.reserve(reserved, 1)
        return range(first, len(self._reserved))

    def unreserve(self, numbers: Iterable[int]) -> None:
        reserved = self._reserved.view
        known = _known(numbers, len(reserved), "reserved sentence")
        standing = known[reserved[known] != _NONE]
        self._sentences.reserve(reserved[standing], -1)
        reserved[standing] = _NONE
        self._picker.reset()

    def release(self, numbers: Iterable[int]) -> None:
        """Let texts that are taken or set aside wait again."""
        numbers = list(numbers)
        distinct, times = self._move(numbers, TAKEN, WAITING)
        self._change("taken", distinct, -times)
        distinct, times = self._move(numbers, SET_ASIDE, WAITING)
        self._sentences.claim(distinct, -times)
        if len(distinct):
            self._picker.reset()

    def remove(self, numbers: Iterable[int]) -> None:
        """Take texts out of the pool for good, and out of L if they were only taken."""
        numbers = list(numbers)
        self.release(numbers)
        distinct, times = self._move(numbers, WAITING, REMOVED)
        self._change("copies", distinct, -times)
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
        wanted: Sequence[str] = (),
    ) -> list[Pick]:
        """The best picks within both limits, each counting against the next. Changes nothing.

        A sentence too long for the words that are left gives way to the best one that fits.
        `wanted` is text like that which the translator is for, where the pool's is not.
        """
        if (words is None and sentences is None) or min(words or 0, sentences or 0) < 0:
            raise InputError("say how many words or sentences to select, as a positive number")

        def describe(sentence: int) -> tuple[int, str]:
            number = int(self._first_number.view[sentence])
            return number, self.text(number)

        budget, most = (np.inf if limit is None else limit for limit in (words, sentences))
        return self._picker.pick(strategy, seed, wanted, budget, most, describe)

    def select(
        self,
        strategy: str = DEFAULT_STRATEGY,
        *,
        words: int | None = None,
        sentences: int | None = None,
        seed: int = 0,
        wanted: Sequence[str] = (),
    ) -> list[Pick]:
        """`propose`, then `take`."""
        picks = self.propose(strategy, words=words, sentences=sentences, seed=seed, wanted=wanted)
        self.take(pick.number for pick in picks)
        return picks

    def counts(self) -> dict[str, int]:
        """What became of the texts that were not removed: `sentences` is the sum of the others."""
        by_status = np.bincount(self._status.view, minlength=REMOVED + 1).tolist()
        return {
            "sentences": len(self) - by_status[REMOVED],
            "taken": by_status[TAKEN],
            "set_aside": by_status[SET_ASIDE],
            **report.fates(self._sentence_of.view[self._status.view == WAITING], self._sentences),
        }

    def coverage(self) -> report.Coverage:
        return report.coverage(self._sentences)

    def _intern(self, texts: Sequence[str]) -> Array:
        sentences = np.empty(len(texts), np.int64)
        for start in range(0, len(texts), _CHUNK):
            chunk = slice(start, start + _CHUNK)
            sentences[chunk] = self._sentences.intern(texts[chunk])
        self._first_number.extend(np.full(len(self._sentences) - len(self._first_number), _NONE))
        return sentences

    def _number(self, texts: Sequence[str], sentences: Array, kept: Array) -> range:
        start = len(self)
        self._texts.extend(texts)
        self._sentence_of.extend(sentences)
        self._status.extend(np.where(kept, WAITING, REMOVED))
        numbers = (start + np.flatnonzero(kept)).astype(np.int32)
        np.minimum.at(self._first_number.view, sentences[kept], numbers)
        self._change("copies", *np.unique(sentences[kept], return_counts=True))
        return range(start, len(self))

    def _change(self, column: str, sentences: Array, by: Array) -> None:
        if not len(sentences):
            return
        if self._sentences.change(column, sentences, by) or column == "copies":
            self._picker.reset()
        self._picker.update(sentences)

    def _use_evidence(self) -> None:
        if self._evidence.apply_if_due(self._sentences):
            self._picker.reset()

    def _move(self, numbers: Iterable[int], old: int, new: int) -> tuple[Array, Array]:
        """Change the status of those that have `old`; return their sentences, and how often."""
        moved = _known(numbers, len(self), "sentence")
        moved = moved[self._status.view[moved] == old]
        self._status.view[moved] = new
        return np.unique(self._sentence_of.view[moved].astype(np.int64), return_counts=True)

    def state(self) -> State:
        return {
            "sentences": self._sentences.state(),
            "evidence": self._evidence.state(),
            "texts": self._texts.state(),
            "sentence_of": self._sentence_of.state(),
            "status": self._status.state(),
            "first_number": self._first_number.state(),
            "reserved": self._reserved.state(),
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        pool = cls()
        pool._sentences = Sentences.from_state(state["sentences"])
        pool._evidence = Evidence.from_state(state["evidence"])
        pool._picker = Picker(pool._sentences)
        pool._texts = TextColumn.from_state(state["texts"])
        pool._sentence_of = Column.from_state(state["sentence_of"])
        pool._status = Column.from_state(state["status"])
        pool._first_number = Column.from_state(state["first_number"])
        pool._reserved = Column.from_state(state["reserved"])
        return pool


def _known(numbers: Iterable[int], count: int, thing: str) -> Array:
    distinct = np.unique(np.fromiter(numbers, np.int64))
    if len(unknown := distinct[(distinct < 0) | (distinct >= count)]):
        raise InputError(f"the pool has no {thing} number {unknown[0]}")
    return distinct
