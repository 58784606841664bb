"""What the target language sounds like: n-gram models of its words and of their classes."""

from typing import Self

import numpy as np

from crowdmt.arrays.columns import Array, Column, Ragged, RaggedColumn, chunks
from crowdmt.arrays.table import HashTable, row_keys
from crowdmt.mt.kneser_ney import KneserNey
from crowdmt.mt.word_classes import UNCLASSED, cluster
from crowdmt.state import State

WORD_ORDER = 4
CLASS_ORDER = 4
MIN_TOKENS_FOR_CLASSES = 10_000
MAX_TOKENS_CLUSTERED = 2_000_000
MAX_TOKENS_CLASSED = 6_000_000
"""To bound its memory, the class model holds a sample of any text longer than this."""
# Classes are fitted again when this share of the text has changed, so the cost per token is flat.
REFIT_SHARE = 0.5
_TOKENS_PER_CHUNK = 1 << 20


class LanguageModel:
    """Both models are exact counts over the text held; only the classes are an estimate."""

    def __init__(self) -> None:
        self.words = KneserNey(WORD_ORDER)
        self.classes = KneserNey(CLASS_ORDER)
        self._class_of: Array = np.zeros(0, np.int32)
        # Each different row is kept once, to be counted again under new classes.
        self._rows = RaggedColumn()
        self._row_numbers = HashTable()
        self._copies = Column(np.int64)
        self._tokens = self._tokens_at_fit = 0

    def classify(self, rows: Ragged) -> Ragged:
        """Each word's class; the marks of a sentence's start and end stay as they are."""
        classes = np.where(rows.values < 0, rows.values, UNCLASSED).astype(np.int32)
        known = (rows.values >= 0) & (rows.values < len(self._class_of))
        classes[known] = self._class_of[rows.values[known]]
        return Ragged(classes, rows.offsets)

    def count(self, rows: Ragged, sign: int) -> None:
        """Learn rows of word ids (sign 1), or take back rows that were learned (sign -1)."""
        numbers = self._number(rows)
        np.add.at(self._copies.view, numbers, sign)
        self.words.count(rows, sign)
        self._tokens += sign * len(rows.values)
        drift = abs(self._tokens - self._tokens_at_fit)
        if drift > max(MIN_TOKENS_FOR_CLASSES, REFIT_SHARE * self._tokens_at_fit):
            self._refit()
        elif len(self._class_of):
            sampled = np.flatnonzero(numbers % self._stride == 0)
            self.classes.count(self.classify(rows.take(sampled)), sign)

    @property
    def _stride(self) -> int:
        return self._tokens_at_fit // MAX_TOKENS_CLASSED + 1

    def _number(self, rows: Ragged) -> Array:
        numbers, new = self._row_numbers.number(row_keys(rows))
        self._rows.extend(rows.take(new))
        self._copies.grow_to(len(self._rows))
        return numbers

    def _refit(self) -> None:
        self._tokens_at_fit = self._tokens
        self.classes = KneserNey(CLASS_ORDER)
        self._class_of = np.zeros(0, np.int32)
        if self._tokens < MIN_TOKENS_FOR_CLASSES:
            return
        rows = self._rows.view
        held = np.repeat(np.arange(rows.rows), self._copies.view)
        stride = -(-self._tokens // MAX_TOKENS_CLUSTERED)
        self._class_of = cluster(rows.take(held[::stride]))
        held = held[held % self._stride == 0]
        for chunk in chunks(rows.lengths()[held], _TOKENS_PER_CHUNK):
            self.classes.learn(self.classify(rows.take(held[chunk])))

    def state(self) -> State:
        return {
            "words": self.words.state(),
            "classes": self.classes.state(),
            "class_of": self._class_of,
            "rows": self._rows.state(),
            "row_numbers": self._row_numbers.state(),
            "copies": self._copies.state(),
            "tokens": self._tokens,
            "tokens_at_fit": self._tokens_at_fit,
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        model = cls()
        model.words = KneserNey.from_state(state["words"])
        model.classes = KneserNey.from_state(state["classes"])
        model._class_of = state["class_of"]
        model._rows = RaggedColumn.from_state(state["rows"])
        model._row_numbers = HashTable.from_state(state["row_numbers"])
        model._copies = Column.from_state(state["copies"])
        model._tokens, model._tokens_at_fit = state["tokens"], state["tokens_at_fit"]
        return model
