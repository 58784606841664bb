"""The sentences that workers answer, with the gold and machine translations known for them."""

import math
from array import array
from typing import Literal

import msgspec

from crowdmt.crowd.panel import Panel
from crowdmt.text.tokens import normalise
from crowdmt_streams.events.base import RowId
from crowdmt_streams.events.selection import sentence_id_for

Part = Literal["dev", "test"]
References = dict[str, list[tuple[RowId, str]]]
"""Translations, oldest first and with the rows that brought them, by their source's key."""


class Sentence(msgspec.Struct, array_like=True, gc=False):
    source: str
    number: int
    gold: str | None = None
    needs_pick: bool = False
    """Gold that serves only to test workers stays out of the corpus."""
    held_out: Part | None = None
    lead_choice: str | None = None
    confidence: float | None = None
    """Of its translation, if it has one."""
    bought_words: int = 0
    """Its length, once somebody has answered it under a grant."""
    has_own_output: bool = False

    @property
    def trusted(self) -> str | None:
        return self.lead_choice or self.gold


class Saved(msgspec.Struct):
    sentences: dict[str, Sentence] = {}
    by_key: dict[str, list[str]] = {}
    """Sentences' ids, by the id that their text alone would get."""
    task_ids: dict[str, str] = {}
    """The id of the latest task with each key, which answers without an id join."""
    gold: References = {}
    machine: References = {}


class Sentences:
    def __init__(self, panel: Panel, saved: Saved) -> None:
        self.saved = saved
        self.by_id = saved.sentences
        self.ids = list(saved.sentences)
        self.confidences = array("d", (_or_nan(s.confidence) for s in saved.sentences.values()))
        """By number, and NaN for none, so that the doubtful are found without reading them all."""
        self._panel = panel
        self._list_gold()

    def identify(self, source: str, given_id: str | None) -> str:
        """The id of the sentence, which is added if it is new."""
        known = self.by_id.get(given_id) if given_id else None
        if given_id and known and known.source == source:
            return given_id
        key = sentence_id_for(source)
        sentence_id = given_id or self.saved.task_ids.get(key, key)
        # An id reused for another text must not pair one sentence with another's translation.
        while (known := self.by_id.get(sentence_id)) and not is_same(known.source, source):
            sentence_id = f"{sentence_id}~{key}"
        if known is None:
            self._add(sentence_id, source, key)
        return sentence_id

    def select(self, source: str, given_id: str, held_out: Part | None) -> str:
        sentence_id = self.identify(source, given_id)
        self.saved.task_ids[sentence_id_for(source)] = sentence_id
        sentence = self.by_id[sentence_id]
        sentence.needs_pick, sentence.held_out = True, held_out
        return sentence_id

    def set_confidence(self, sentence: Sentence, confidence: float | None) -> None:
        sentence.confidence = confidence
        self.confidences[sentence.number] = _or_nan(confidence)

    def add_gold(self, row: RowId, source: str, text: str) -> list[str]:
        """Like the three methods below, it gives the sentences affected."""
        key = sentence_id_for(source)
        if key not in self.saved.by_key:
            self.identify(source, None)
        if key not in self.saved.gold:
            self.gold_ids.append(self.saved.by_key[key][0])
        self.saved.gold.setdefault(key, []).append((row, text))
        return self._spread_gold(key)

    def forget_gold(self, rows: list[tuple[RowId, str]]) -> list[str]:
        keys = [(row, sentence_id_for(source)) for row, source in rows]
        changed = [key for row, key in keys if _drop(self.saved.gold, key, row)]
        self._list_gold()
        return [sentence_id for key in changed for sentence_id in self._spread_gold(key)]

    def add_machine(self, row: RowId, source: str, text: str) -> list[str]:
        key = sentence_id_for(source)
        self.saved.machine.setdefault(key, []).append((row, text))
        affected = self.saved.by_key.get(key, [])
        for sentence_id in affected:
            self._panel.add_machine(sentence_id, source, text)
        return affected

    def forget_machine(self, row: RowId, source: str) -> list[str]:
        key = sentence_id_for(source)
        if (text := _drop(self.saved.machine, key, row)) is None:
            return []
        affected = self.saved.by_key.get(key, [])
        for sentence_id in affected:
            self._panel.forget_machine(sentence_id, text)
        return affected

    def _add(self, sentence_id: str, source: str, key: str) -> None:
        self.by_id[sentence_id] = Sentence(source, len(self.ids))
        self.ids.append(sentence_id)
        self.confidences.append(math.nan)
        self.saved.by_key.setdefault(key, []).append(sentence_id)
        if gold := self.saved.gold.get(key):
            self._set_gold(sentence_id, gold[-1][1])
        for _, text in self.saved.machine.get(key, ()):
            self._panel.add_machine(sentence_id, source, text)

    def _spread_gold(self, key: str) -> list[str]:
        gold = self.saved.gold.get(key)
        for sentence_id in self.saved.by_key[key]:
            self._set_gold(sentence_id, gold[-1][1] if gold else None)
        return self.saved.by_key[key]

    def _set_gold(self, sentence_id: str, text: str | None) -> None:
        sentence = self.by_id[sentence_id]
        sentence.gold = text
        self._panel.set_gold(sentence_id, sentence.source, text)

    def _list_gold(self) -> None:
        self.gold_ids = [self.saved.by_key[key][0] for key in self.saved.gold]


def is_same(first: str, second: str) -> bool:
    return first == second or normalise(first) == normalise(second)


def _or_nan(confidence: float | None) -> float:
    return math.nan if confidence is None else confidence


def _drop(references: References, key: str, row: RowId) -> str | None:
    """Remove what a row brought, and give its text, unless it is gone already."""
    known = references.get(key, [])
    for index, (brought_by, text) in enumerate(known):
        if brought_by == row:
            del known[index]
            if not known:
                del references[key]
            return text
    return None
