"""Owns the panel's arrays, and turns names and texts into numbers."""

import unicodedata
from collections import Counter
from functools import lru_cache
from typing import Self
from zlib import crc32

import numpy as np
from xxhash import xxh3_64_intdigest

from crowdmt.arrays.columns import Column
from crowdmt.arrays.table import ABSENT, HashTable, find, insert
from crowdmt.crowd.records import ANSWER, NONE, NORMS, SCRIPTS, SENTENCE, TEXT, WORKER, Book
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
}
_TABLES = {"sentence_numbers": 1, "turns": 2, "bigrams": 2}
_SCRIPT_SAMPLE = 24
_WRITTEN_TOGETHER = {"HIRAGANA", "KATAKANA", "KATAKANA-HIRAGANA", "HALFWIDTH", "IDEOGRAPHIC"}


class Store:
    def __init__(self) -> None:
        self._columns = {name: Column(dtype) for name, dtype in _COLUMNS.items()}
        for column in self._columns.values():
            column.grow_to(1)
        self._tables = {name: HashTable(width) for name, width in _TABLES.items()}
        self._norms = np.zeros(2 * NORMS)
        self._scripts = np.zeros(SCRIPTS + 1, np.int64)
        self.worker_names = [""]
        self._worker_numbers: dict[str, int] = {}
        self._book: Book | None = None

    @property
    def book(self) -> Book:
        """The arrays as they are now: stale once anything is added."""
        if self._book is None:
            self._book = Book._make(
                [
                    *[column.view for column in self._columns.values()],
                    self._tables["turns"].slots,
                    self._tables["bigrams"].slots,
                    self._norms,
                    self._scripts,
                ]
            )
        return self._book

    def sentence(self, name: str) -> int:
        slots = self._tables["sentence_numbers"].slots
        row = find(slots, _key(_encode(name)))
        return NONE if row == ABSENT else int(slots[row, 1])

    def worker(self, name: str) -> int:
        return self._worker_numbers.get(name, NONE)

    def text(self, number: int) -> str:
        """A text as it was typed."""
        start, end, typed_end, *_ = self.book.texts.item(number)
        span = slice(end, typed_end) if typed_end > end else slice(start, end)
        return self.book.letters[span].tobytes().decode()

    def ensure_sentence(self, name: str, source: str) -> int:
        number = self.sentence(name)
        if number == NONE:
            number = self._append("sentences")
            record = self._columns["sentences"].view[number]
            record["name"] = self._keep(_encode(name), b"", b"", 0, NONE)
            record["source"] = self.add_text(source)
            numbers = self._tables["sentence_numbers"]
            numbers.reserve(1)
            numbers.slots[insert(numbers.slots, _key(_encode(name))), 1] = number
        return number

    def ensure_worker(self, name: str) -> int:
        if name not in self._worker_numbers:
            self._worker_numbers[name] = self._append("workers")
            self.worker_names.append(name)
        return self._worker_numbers[name]

    def add_text(self, typed: str) -> int:
        text = normalise(typed)
        words = b"".join(map(_word_hashes, text.split()))
        as_typed = b"" if typed == text else _encode(typed)
        return self._keep(_encode(text), as_typed, words, len(text), _script(text))

    def add_answer(self, characters: int) -> int:
        """A blank answer, with room in the tables for a text of that length."""
        self._tables["turns"].reserve(1)
        self._tables["bigrams"].reserve(characters + 1)
        return self._append("answers")

    def state(self) -> State:
        return {
            **{name: column.view.view(np.uint8) for name, column in self._columns.items()},
            **{name: table.state() for name, table in self._tables.items()},
            "norms": self._norms,
            "scripts": self._scripts,
            "worker_names": list(self.worker_names),
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        store = cls()
        for name, dtype in _COLUMNS.items():
            store._columns[name] = Column.from_state({"values": state[name].view(dtype)})
        store._tables = {name: HashTable.from_state(state[name]) for name in _TABLES}
        store._norms, store._scripts = state["norms"], state["scripts"]
        store.worker_names = list(state["worker_names"])
        store._worker_numbers = {name: n for n, name in enumerate(store.worker_names) if n != NONE}
        return store

    def _append(self, name: str) -> int:
        self._book = None
        column = self._columns[name]
        number = len(column)
        column.grow_to(number + 1)
        return number

    def _keep(self, text: bytes, typed: bytes, words: bytes, length: int, script: int) -> int:
        letters, hashes = self._columns["letters"], self._columns["words"]
        start, first_word = len(letters), len(hashes)
        letters.extend(np.frombuffer(text + typed, np.uint8))
        hashes.extend(np.frombuffer(words, np.uint32))
        spans = (start, start + len(text), len(letters), first_word, len(hashes))
        number = self._append("texts")
        self._columns["texts"].view[number] = (*spans, _key(text), length, script, NONE)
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
    tokens = [part] if part.isascii() and part.isalnum() else tokenise(part).tokens
    return b"".join([crc32(_encode(token)).to_bytes(4, "little") for token in tokens])


def _script(text: str) -> int:
    """A number for the script of most of the letters."""
    if text.isascii():
        return _script_of_letter("a") if text.lower() != text.upper() else NONE
    votes = Counter(map(_script_of_letter, text[:: len(text) // _SCRIPT_SAMPLE + 1]))
    votes[NONE] = 0
    return max(votes, key=votes.__getitem__)


@lru_cache(maxsize=1 << 14)
def _script_of_letter(letter: str) -> int:
    if not letter.isalpha():
        return NONE
    # A letter's Unicode name starts with its script, and never changes between versions.
    script = unicodedata.name(letter, "CJK").split()[0]
    return 1 + crc32(b"CJK" if script in _WRITTEN_TOGETHER else script.encode()) % SCRIPTS
