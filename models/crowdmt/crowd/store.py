"""Owns the panel's arrays, and turns names and texts into numbers."""

from functools import lru_cache
from typing import Self
from zlib import crc32

import numpy as np
from xxhash import xxh3_64_intdigest

from crowdmt.arrays.columns import Column
from crowdmt.arrays.table import ABSENT, HashTable, find, insert
from crowdmt.crowd.records import (
    ANSWER,
    MENTION,
    NONE,
    NORMS,
    SCRIPTS,
    SENTENCE,
    TEXT,
    WORDS_READ,
    WORKER,
    Book,
)
from crowdmt.crowd.script import script_of
from crowdmt.errors import InputError
from crowdmt.state import State
from crowdmt.text.tokens import normalise, tokenise

_COLUMNS = {
    "answers": ANSWER,
    "sentences": SENTENCE,
    "workers": WORKER,
    "texts": TEXT,
    "letters": np.dtype(np.uint8),
    "words": np.dtype(np.uint32),
    "mentions": MENTION,
}
_TABLES = {"sentence_numbers": 1, "turns": 2, "bigrams": 2, "source_words": 1}
_WORD_BYTES = _COLUMNS["words"].itemsize
_MOST_SPARE_ROWS = 1 << 13


class Store:
    """`book` is stale once anything is added.

    Its columns end in spare rows of zeros, past `sizes`, so that it is seldom made anew.
    """

    def __init__(self) -> None:
        self._columns = {name: Column(dtype) for name, dtype in _COLUMNS.items()}
        for column in self._columns.values():
            column.grow_to(1)
        self.sizes = dict.fromkeys(_COLUMNS, 1)
        self._tables = {name: HashTable(width) for name, width in _TABLES.items()}
        self._sums = {"norms": np.zeros(2 * NORMS), "scripts": np.zeros(SCRIPTS + 1, np.int64)}
        self.worker_names = [""]
        self._worker_numbers: dict[str, int] = {}
        self._last_found: tuple[str | None, int] = None, NONE
        self._bind()

    def sentence(self, name: str) -> int:
        # An answer is followed by several questions about its sentence.
        last_name, number = self._last_found
        if name != last_name:
            slots = self.book.sentence_numbers
            if (row := find(slots, _key(_encode(name)))) == ABSENT:
                return NONE
            number = int(slots.item(row, 1))
            self._last_found = name, number
        return number

    def worker(self, name: str) -> int:
        return self._worker_numbers.get(name, NONE)

    def text(self, number: int) -> str:
        """A text as it was typed."""
        start, end, typed_end = self.book.texts.item(number)[:3]
        letters = self.book.letters.data
        return str(letters[end:typed_end] if typed_end > end else letters[start:end], "utf-8")

    def ensure_sentence(self, name: str, source: str) -> int:
        number = self.sentence(name)
        if number == NONE:
            encoded, first_word = _encode(name), self.sizes["words"]
            texts = self._keep(encoded, b"", b"", 0, NONE), self.add_text(source)
            mentions = self._claim("mentions", min(self.sizes["words"] - first_word, WORDS_READ))
            number = self._claim("sentences")
            record = self.book.sentences[number]
            record["name"], record["source"], record["first_mention"] = *texts, mentions
            self._reserve("sentence_numbers", 1)
            slots = self.book.sentence_numbers
            slots[insert(slots, _key(encoded)), 1] = number
        return number

    def ensure_worker(self, name: str) -> int:
        if name not in self._worker_numbers:
            self._worker_numbers[name] = self._claim("workers")
            self.worker_names.append(name)
        return self._worker_numbers[name]

    def add_text(self, typed: str) -> int:
        text = normalise(typed)
        words = b"".join(map(_word_hashes, text.split()))
        as_typed = b"" if typed == text else _encode(typed)
        return self._keep(_encode(text), as_typed, words, len(text), script_of(text))

    def add_answer(self, typed: str) -> tuple[int, int]:
        """The numbers of a blank answer and of its text, with room for them in the tables."""
        first_word = self.sizes["words"]
        text = self.add_text(typed)
        self._reserve("bigrams", self.sizes["words"] - first_word + 1)
        self._reserve("turns", 1)
        self._reserve("source_words", WORDS_READ)
        return self._claim("answers"), text

    def state(self) -> State:
        return {
            **{
                name: column.view[: self.sizes[name]].view(np.uint8)
                for name, column in self._columns.items()
            },
            **{name: table.state() for name, table in self._tables.items()},
            **self._sums,
            "worker_names": list(self.worker_names),
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        store = cls()
        for name, dtype in _COLUMNS.items():
            store._columns[name] = Column.from_state({"values": state[name].view(dtype)})
            store.sizes[name] = len(store._columns[name])
        store._tables = {name: HashTable.from_state(state[name]) for name in _TABLES}
        store._sums = {name: state[name] for name in store._sums}
        store.worker_names = list(state["worker_names"])
        store._worker_numbers = {name: n for n, name in enumerate(store.worker_names) if n != NONE}
        store._bind()
        return store

    def _bind(self) -> None:
        self.book = Book(
            **{name: column.view for name, column in self._columns.items()},
            **{name: table.slots for name, table in self._tables.items()},
            **self._sums,
        )

    def _claim(self, name: str, rows: int = 1) -> int:
        """The first of so many new rows."""
        first = self.sizes[name]
        end = self.sizes[name] = first + rows
        if end > len(getattr(self.book, name)):
            self._columns[name].grow_to(end + min(end // 4, _MOST_SPARE_ROWS))
            self._bind()
        return first

    def _reserve(self, name: str, keys: int) -> None:
        table = self._tables[name]
        table.reserve(keys)
        if table.slots is not getattr(self.book, name):
            self._bind()

    def _keep(self, text: bytes, typed: bytes, words: bytes, length: int, script: int) -> int:
        start = self._claim("letters", len(text) + len(typed))
        first_word = self._claim("words", len(words) // _WORD_BYTES)
        number = self._claim("texts")
        book, typed_end, end_word = self.book, self.sizes["letters"], self.sizes["words"]
        book.letters.data[start:typed_end] = text + typed
        book.words[first_word:end_word] = np.frombuffer(words, np.uint32)
        spans = (start, start + len(text), typed_end, first_word, end_word)
        book.texts[number] = (*spans, _key(text), length, script, NONE)
        return number


def check_texts(*texts: str) -> None:
    """Refuse what could not be stored, before anything is changed."""
    _encode("".join(texts))


def _encode(text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        raise InputError("The text holds half of a surrogate pair, so is not Unicode.") from error


def _key(text: bytes) -> int:
    return xxh3_64_intdigest(text) >> 1 | 1


@lru_cache(maxsize=1 << 16)
def _word_hashes(part: str) -> bytes:
    tokens = tokenise(part).tokens
    return b"".join([crc32(_encode(token)).to_bytes(_WORD_BYTES, "little") for token in tokens])
