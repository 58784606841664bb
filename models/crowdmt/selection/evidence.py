"""What a running system tells selection: which words failed to align, and what people ask for."""

from typing import Self

import numpy as np

from crowdmt.arrays.columns import Array, Column, Ragged, RaggedColumn
from crowdmt.selection.ngrams import COVERED, UNALIGNED
from crowdmt.selection.patterns import WORD_WORTH
from crowdmt.selection.sentences import Sentences
from crowdmt.selection.wanted import ASKED_WEIGHT
from crowdmt.state import State

# Evidence raises scores, so the whole pool is ranked anew after it. Held back until there is one
# item for this many sentences, it costs the same per item in a pool of any size.
SENTENCES_PER_ITEM = 4096
FORGOTTEN = -1
_POSITIONS = 1 << 32

_COLUMNS = {"sentence_of": np.int32, "words": np.int32, "changes": np.int32, "asked": np.int64}


def _rows_of(rows: Ragged) -> Array:
    return np.repeat(np.arange(rows.rows), rows.lengths())


def unaligned(words: Ragged, links: Ragged) -> Array:
    """For each word, whether it has no target word to itself. `links` is [i0, j0, i1, j1, ...]."""
    rows, sources = _rows_of(links)[::2], links.values[::2]
    _, target, sharers = np.unique(
        rows * _POSITIONS + links.values[1::2], return_inverse=True, return_counts=True
    )
    clear = (sharers[target] == 1) & (sources < words.lengths()[rows])
    failed = np.ones(len(words.values), np.bool_)
    failed[(words.offsets[rows] + sources)[clear]] = False
    return failed


class Evidence:
    """Keeps each pair's sentence and failed words, so that both can be taken back."""

    def __init__(self) -> None:
        self._failed = RaggedColumn(np.bool_)
        self._columns = {name: Column(dtype) for name, dtype in _COLUMNS.items()}
        self._waiting = 0

    def __len__(self) -> int:
        return len(self._failed)

    def add_pairs(self, sources: Array, sentences: Sentences) -> None:
        words = sentences.ngrams.of_order(sources, 1)
        self._columns["sentence_of"].extend(sources)
        self._failed.extend(Ragged(np.zeros(len(words.values), np.bool_), words.offsets))

    def align(self, pairs: Array, links: Ragged, sentences: Sentences) -> None:
        sources = self._columns["sentence_of"].view[pairs]
        standing = np.flatnonzero(sources != FORGOTTEN)
        words = sentences.ngrams.of_order(sources[standing], 1)
        self._set_failed(pairs[standing], words, unaligned(words, links.take(standing)))

    def forget(self, pairs: Array, sentences: Sentences) -> Array:
        """Take pairs back, and give the sentences of those that still stood."""
        sentence_of = self._columns["sentence_of"].view
        pairs = pairs[sentence_of[pairs] != FORGOTTEN]
        sources = sentence_of[pairs].astype(np.int64)
        words = sentences.ngrams.of_order(sources, 1)
        self._set_failed(pairs, words, np.zeros(len(words.values), np.bool_))
        sentence_of[pairs] = FORGOTTEN
        return np.asarray(sources)

    def ask(self, asked: Array) -> None:
        self._columns["asked"].extend(asked)
        self._waiting += len(asked)

    def apply_if_due(self, sentences: Sentences) -> bool:
        if self._waiting * SENTENCES_PER_ITEM <= len(sentences):
            return False
        words, changes, asked = (self._columns[name].view for name in ("words", "changes", "asked"))
        np.add.at(sentences.ngrams.counts.table[:, UNALIGNED], words, changes)
        sentences.ngrams.demand(asked, ASKED_WEIGHT)
        self._columns |= {name: Column(_COLUMNS[name]) for name in ("words", "changes", "asked")}
        self._waiting = 0
        return True

    def _set_failed(self, pairs: Array, words: Ragged, failed: Array) -> None:
        stored, rows = self._failed.view, _rows_of(words)
        places = (stored.offsets[pairs] - words.offsets[:-1])[rows] + np.arange(len(rows))
        changed = np.flatnonzero(stored.values[places] != failed)
        stored.values[places] = failed
        self._columns["words"].extend(words.values[changed])
        self._columns["changes"].extend(np.where(failed[changed], 1, -1))
        self._waiting += len(np.unique(rows[changed]))

    def state(self) -> State:
        columns = {name: column.state() for name, column in self._columns.items()}
        return {"failed": self._failed.state(), "waiting": self._waiting, **columns}

    @classmethod
    def from_state(cls, state: State) -> Self:
        evidence = cls()
        evidence._failed = RaggedColumn.from_state(state["failed"])
        evidence._columns = {name: Column.from_state(state[name]) for name in _COLUMNS}
        evidence._waiting = state["waiting"]
        return evidence


def handled_badly(asked: Array, sentences: Sentences) -> Array:
    """Whether each sentence has a word that was never translated, or never aligned."""
    words = sentences.ngrams.of_order(asked, 1)
    rows = sentences.ngrams.counts.table[words.values]
    is_word = sentences.ngrams.worths[words.values] == WORD_WORTH
    doubtful = is_word & (rows[:, COVERED] <= rows[:, UNALIGNED])
    return np.bincount(_rows_of(words)[doubtful], minlength=len(asked)) > 0
