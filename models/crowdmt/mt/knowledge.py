"""Everything that a translator has learned, and every way of changing it."""

from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from crowdmt.arrays.columns import Array, Ragged, chunks
from crowdmt.arrays.table import HashTable
from crowdmt.arrays.threads import side_by_side
from crowdmt.errors import InputError
from crowdmt.mt.features import complete_weights
from crowdmt.mt.glossary import Glossary
from crowdmt.mt.language_model import LanguageModel
from crowdmt.mt.origin import Origin
from crowdmt.mt.pairs import Pairs, text_keys
from crowdmt.mt.phrase_store import PhraseStore
from crowdmt.mt.results import Pair
from crowdmt.mt.word_list import WordList
from crowdmt.state import State
from crowdmt.text.surface import Surface

_CHARACTERS_PER_CHUNK = 1 << 24


def check_text(lines: Sequence[str]) -> None:
    try:
        for line in lines:
            line.encode()
    except UnicodeEncodeError as error:
        raise InputError(f"text holds half of a surrogate pair: {error.object[:60]!r}") from None


def _in_chunks(lines: Sequence[str]) -> list[slice]:
    return list(chunks(np.fromiter(map(len, lines), np.int64), _CHARACTERS_PER_CHUNK))


class Knowledge:
    """With `learn_targets` off, the language model learns only from `learn_target_text`."""

    def __init__(
        self, source_language: str, target_language: str, *, learn_targets: bool = True
    ) -> None:
        self.source_language, self.target_language = source_language, target_language
        self.learn_targets = learn_targets
        self.source_words, self.target_words = WordList(), WordList()
        self.pairs = Pairs()
        self.store = PhraseStore()
        self.language_model = LanguageModel()
        self.surface = Surface()
        self.glossary = Glossary()
        self._target_text = HashTable()
        self._weights = complete_weights({})

    def __len__(self) -> int:
        return self.pairs.live_count

    @property
    def weights(self) -> dict[str, float]:
        """A copy. When they are set, missing names get defaults and unknown ones are ignored."""
        return dict(self._weights)

    @weights.setter
    def weights(self, weights: Mapping[str, float]) -> None:
        self._weights = complete_weights(weights)

    def add(self, sources: Sequence[str], targets: Sequence[str], origin: Origin) -> range:
        """Number the pairs and learn their text; their phrases wait for `set_links`.

        A pair with a blank side gets its number, and counts as removed.
        """
        if len(sources) != len(targets):
            raise InputError(f"{len(sources):,} sources but {len(targets):,} targets")
        check_text(sources)
        check_text(targets)
        first, origin = len(self.pairs), Origin(origin)
        for chunk in _in_chunks(sources):
            self._add(sources[chunk], targets[chunk], origin)
        return range(first, len(self.pairs))

    def _add(self, sources: Sequence[str], targets: Sequence[str], origin: Origin) -> None:
        source_rows, target_rows = (
            self.source_words.encode(sources),
            self.target_words.encode(targets),
        )
        live = (source_rows.lengths() > 0) & (target_rows.lengths() > 0)
        kept = np.flatnonzero(live)

        def keep_text() -> None:
            self.pairs.add(sources, targets, origin, live)
            self.store.extend(source_rows, target_rows, origin)
            self.surface.learn([targets[index] for index in kept.tolist()])

        def count_words() -> None:
            if self.learn_targets:
                self.language_model.count(target_rows.take(kept), 1)

        side_by_side(len(sources), keep_text, count_words)

    def set_links(self, pairs: ArrayLike, links: Ragged) -> None:
        """Set or replace word links: a row `[i0, j0, i1, j1...]` for each pair."""
        numbers = self._numbers(pairs)
        if links.rows != len(numbers) or (links.lengths() % 2).any():
            raise InputError("each pair needs one row of links, with two indices for each link")
        latest = len(numbers) - 1 - np.unique(numbers[::-1], return_index=True)[1]
        latest = latest[self.pairs.live.view[numbers[latest]]]
        numbers, links = numbers[latest], links.take(latest)
        bitext, sizes = self.store.bitext, links.lengths() // 2
        for side, indices in (
            (bitext.source, links.values[::2]),
            (bitext.target, links.values[1::2]),
        ):
            outside = (indices < 0) | (indices >= np.repeat(side.lengths(numbers), sizes))
            if outside.any():
                number = np.repeat(numbers, sizes)[outside][0]
                raise InputError(f"a link of pair {number} names a word that it does not have")
        self.store.set_links(
            numbers, Ragged(links.values.astype(np.int32, copy=False), links.offsets)
        )

    def remove(self, pairs: ArrayLike) -> None:
        """Take back exactly what these pairs added. Removing one again does nothing."""
        numbers = np.unique(self._numbers(pairs))
        numbers = numbers[self.pairs.live.view[numbers]]
        self.set_links(numbers, Ragged.from_rows([()] * len(numbers)))
        self.pairs.remove(numbers)
        targets = [self.pairs.targets[number] for number in numbers.tolist()]
        for chunk in _in_chunks(targets):
            self.surface.forget(targets[chunk])
            if self.learn_targets:
                self.language_model.count(self.store.bitext.target.words(numbers[chunk]), -1)

    def learn_target_text(self, lines: Sequence[str]) -> None:
        """Learn text in the target language alone."""
        self._count_target_text(lines, 1)

    def forget_target_text(self, lines: Sequence[str]) -> None:
        """Take back lines that `learn_target_text` was given."""
        self._count_target_text(lines, -1)

    def _count_target_text(self, lines: Sequence[str], sign: int) -> None:
        check_text(lines)
        lines = [line for line in lines if line.strip()]
        keys, copies = np.unique(text_keys(lines), return_counts=True)
        slots = self._target_text.locate(keys, add=sign > 0)
        if (self._target_text.slots[slots, 1] + sign * copies < 0).any():
            raise InputError("some of this target text was never learned, so none was forgotten")
        self._target_text.slots[slots, 1] += sign * copies
        for chunk in _in_chunks(lines):
            self.surface.learn(lines[chunk], sign)
            self.language_model.count(self.target_words.encode(lines[chunk]), sign)

    def pair(self, number: int) -> Pair:
        links = self.store.bitext.links(self._numbers([number])).values.reshape(-1, 2)
        return Pair(
            int(number),
            self.pairs.sources[number],
            self.pairs.targets[number],
            Origin(self.pairs.origins.view[number]),
            [(source, target) for source, target in links.tolist()],
            bool(self.pairs.live.view[number]),
        )

    def _numbers(self, pairs: ArrayLike) -> Array:
        numbers = np.asarray(pairs).reshape(-1)
        unknown = numbers[(numbers < 0) | (numbers >= len(self.pairs))]
        if len(unknown):
            raise InputError(f"there is no pair {unknown[0]}")
        return numbers.astype(np.int64)

    def state(self) -> State:
        return {
            "languages": [self.source_language, self.target_language],
            "learn_targets": self.learn_targets,
            "source_words": self.source_words.state(),
            "target_words": self.target_words.state(),
            "pairs": self.pairs.state(),
            "store": self.store.state(),
            "language_model": self.language_model.state(),
            "surface": self.surface.state(),
            "glossary": self.glossary.state(),
            "target_text": self._target_text.state(),
            "weights": self.weights,
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        model = cls(*state["languages"], learn_targets=state["learn_targets"])
        model.source_words = WordList.from_state(state["source_words"])
        model.target_words = WordList.from_state(state["target_words"])
        model.pairs = Pairs.from_state(state["pairs"])
        model.store = PhraseStore.from_state(state["store"])
        model.language_model = LanguageModel.from_state(state["language_model"])
        model.surface = Surface.from_state(state["surface"])
        model.glossary = Glossary.from_state(state["glossary"])
        model._target_text = HashTable.from_state(state["target_text"])
        model.weights = state["weights"]
        return model
