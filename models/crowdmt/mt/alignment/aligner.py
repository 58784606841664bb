"""The word aligner. Proposing is apart from accepting, so that a replay need only count."""

from collections.abc import Sequence
from copy import copy, deepcopy
from enum import IntEnum
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from crowdmt.arrays.columns import Array, Column, Ragged, RaggedColumn
from crowdmt.errors import InputError
from crowdmt.mt.alignment.counts import LinkCounts, Side
from crowdmt.mt.alignment.lexicon import Lexicon
from crowdmt.mt.alignment.links import UNALIGNED, Alignments, links_of, row_numbers
from crowdmt.mt.alignment.revisits import RevisitQueue
from crowdmt.mt.alignment.training import align
from crowdmt.state import State
from crowdmt.text.vocabulary import distinct, substitute

MAX_TOKENS = 1000
"""A pair with a longer side, or with an empty one, keeps its number but gets no links."""
UNIT_PAIRS = 131_072
"""How many pairs of a large import to propose at a time."""

_SIDES = ("source", "target")


class Status(IntEnum):
    ADDED = 0
    ALIGNED = 1
    CORRECTED = 2
    REMOVED = 3


class Aligner:
    """Holds each pair's words and the choices that were counted for it, to take them back exactly.

    >>> aligner = Aligner()
    >>> pairs = aligner.add(["el gato duerme"], ["the cat sleeps"])
    >>> alignments = aligner.propose(pairs)
    >>> aligner.accept(pairs, alignments)
    >>> alignments.to_lines()[0]
    ['0-0 1-1 2-2']
    """

    def __init__(self) -> None:
        self.counts = LinkCounts()
        self._words = (RaggedColumn(), RaggedColumn())
        self._choices = (Column(np.int32), Column(np.int32))
        self._status = Column(np.int8)
        self._revisits = RevisitQueue()
        # By corrected pair: the model's own choices for each side, if it has made any.
        self._overruled: dict[int, list[list[int]]] = {}

    def __len__(self) -> int:
        return len(self._status)

    def add(self, sources: Sequence[str], targets: Sequence[str]) -> range:
        """Give every pair the next number. Nothing is counted until its alignment is accepted."""
        _check_paired(sources, targets)
        encoded = [
            lexicon.vocabulary.encode(lines)
            for lexicon, lines in zip(self.counts.lexicons, (sources, targets), strict=True)
        ]
        for index, side in enumerate(_alignable(encoded)):
            self.counts.lexicons[index].describe_new_words()
            self._words[index].extend(side.words)
            self._choices[index].extend(side.choices)
        first = len(self)
        self._status.grow_to(first + len(sources))
        return range(first, len(self))

    def propose(self, pairs: ArrayLike, seed: int = 0) -> Alignments:
        """Align these pairs jointly, given all that was accepted. Changes nothing.

        The method draws no random numbers, so every `seed` gives the same result.
        """
        pairs = self._known(pairs)
        status = self._status.view[pairs]
        counted = (status == Status.ALIGNED) | (status == Status.CORRECTED)
        return align(self.counts, *self._sides(pairs), counted)

    def accept(self, pairs: ArrayLike, alignments: Alignments, to_come: int = 0) -> None:
        """Set or replace the pairs' counts, except for those that were removed or corrected.

        Where one proposal is accepted in parts, `to_come` is how many new pairs the rest holds.
        """
        pairs = self._known(pairs)
        choices = (alignments.reverse, alignments.forward)
        self._check_fit(pairs, choices)
        is_open = self.is_open(pairs)
        if not is_open.all():
            for row in np.flatnonzero(self._status.view[pairs] == Status.CORRECTED).tolist():
                self._overruled[int(pairs[row])] = [side.row(row).tolist() for side in choices]
            rows = np.flatnonzero(is_open)
            pairs, choices = pairs[rows], (choices[0].take(rows), choices[1].take(rows))
        first_time = np.count_nonzero(self._status.view[pairs] == Status.ADDED)
        self._replace(pairs, [side.values for side in choices], Status.ALIGNED)
        self._revisits.aligned(pairs, int(first_time), to_come)

    def is_open(self, pairs: ArrayLike) -> Array:
        """Which pairs would take a proposed alignment: those neither removed nor corrected."""
        return np.asarray(self._status.view[self._known(pairs)] <= Status.ALIGNED)

    def correct(self, pair: int, links: ArrayLike) -> None:
        """Count a person's links, [i0, j0, i1, j1, ...]. Only a later correction replaces them."""
        pairs = self._known([pair])
        if self._status.view[pair] == Status.REMOVED:
            return
        if np.size(links) % 2:
            raise InputError("each link needs a source position and a target position")
        ends = np.asarray(links, np.int64).reshape(-1, 2)
        reverse, forward = self._no_choices(pairs)
        for i, j in ends.tolist():
            if not (0 <= i < len(reverse) and 0 <= j < len(forward)):
                raise InputError(
                    f"link {i}-{j} is outside a pair with {len(reverse)} source and "
                    f"{len(forward)} target tokens that can be aligned"
                )
            reverse[i], forward[j] = j, i
        if self._status.view[pair] == Status.ALIGNED:
            self._overruled[int(pair)] = [side.choices.tolist() for side in self._sides(pairs)]
        self._replace(pairs, [reverse, forward], Status.CORRECTED)
        self._revisits.drop(pairs)

    def uncorrect(self, pair: int) -> None:
        """Take back every correction of a pair, for the model's latest alignment of it."""
        pairs = self._known([pair])
        if self._status.view[pair] != Status.CORRECTED:
            return
        if overruled := self._overruled.pop(pair, None):
            self._replace(pairs, [np.array(side, np.int32) for side in overruled], Status.ALIGNED)
            self._revisits.aligned(pairs, first_time=0)
        else:
            self._replace(pairs, self._no_choices(pairs), Status.ADDED)

    def remove(self, pairs: ArrayLike) -> None:
        """Take back exactly what the pairs added. Removing a pair again does nothing."""
        pairs = self._known(np.unique(np.asarray(pairs, np.int64)))
        for pair in pairs[self._status.view[pairs] == Status.CORRECTED].tolist():
            self._overruled.pop(pair, None)
        self._replace(pairs, self._no_choices(pairs), Status.REMOVED)
        self._revisits.drop(pairs)

    def revisits_due(self) -> Array:
        """A bounded batch of pairs worth proposing again. Once it is accepted, ask again."""
        return self._revisits.due()

    def align_tokens(
        self, sources: Sequence[Sequence[str]], targets: Sequence[Sequence[str]]
    ) -> Ragged:
        """Links between the caller's own tokens, by the model and this text. Changes nothing."""
        _check_paired(sources, targets)
        counts = copy(self.counts)
        counts.lexicons = deepcopy(counts.lexicons)
        encoded, owners = zip(
            *map(_encode_tokens, counts.lexicons, (sources, targets)), strict=True
        )
        source, target = _alignable(encoded)
        links = align(counts, source, target, np.zeros(len(sources), np.bool_)).links
        rows = row_numbers(links)[::2]
        ends = [owners[at][encoded[at].offsets[rows] + links.values[at::2]] for at in range(2)]
        rows, *ends = np.unique(np.stack((rows, *ends)), axis=1)
        return links_of(rows, ends[0], ends[1], len(sources))

    def _known(self, pairs: ArrayLike) -> Array:
        numbers = np.asarray(pairs, np.int64)
        if len(numbers) and not 0 <= numbers.min() <= numbers.max() < len(self):
            raise InputError(f"no such pair: the aligner has {len(self)}, numbered from 0")
        return numbers

    def _sides(self, pairs: Array) -> tuple[Side, Side]:
        source, target = (
            Side(text.view, choices.view).take(pairs)
            for text, choices in zip(self._words, self._choices, strict=True)
        )
        return source, target

    def _no_choices(self, pairs: Array) -> list[Array]:
        return [np.full_like(side.choices, UNALIGNED) for side in self._sides(pairs)]

    def _check_fit(self, pairs: Array, choices: tuple[Ragged, Ragged]) -> None:
        if len(pairs) > 1 and len(np.unique(pairs)) < len(pairs):
            raise InputError("a pair is given more than one alignment")
        offsets = [text.view.offsets for text in self._words]
        lengths = [starts[pairs + 1] - starts[pairs] for starts in offsets]
        for side, own, other in zip(choices, lengths, reversed(lengths), strict=True):
            if not np.array_equal(side.lengths(), own) or np.any(
                (side.values < UNALIGNED) | (side.values >= np.repeat(other, own))
            ):
                raise InputError("these alignments do not fit the tokens of their pairs")

    def _replace(self, pairs: Array, choices: Sequence[Array], status: Status) -> None:
        before = self._status.view[pairs]
        counted = pairs[(before == Status.ALIGNED) | (before == Status.CORRECTED)]
        if len(counted):
            self.counts.count(*self._sides(counted), sign=-1)
        sides = []
        for text, stored, new in zip(self._words, self._choices, choices, strict=True):
            taken = text.view.take(pairs)
            shifts = np.repeat(text.view.offsets[pairs] - taken.offsets[:-1], taken.lengths())
            stored.view[shifts + np.arange(len(shifts))] = new
            sides.append(Side(taken, np.array(new, np.int32)))
        if status in (Status.ALIGNED, Status.CORRECTED):
            self.counts.count(sides[0], sides[1], sign=1)
        self._status.view[pairs] = status

    def state(self) -> State:
        return {
            "counts": self.counts.state(),
            "status": self._status.state(),
            "revisits": self._revisits.state(),
            "overruled": [[pair, choices] for pair, choices in sorted(self._overruled.items())],
            **{
                name: {"words": text.state(), "choices": choices.state()}
                for name, text, choices in zip(_SIDES, self._words, self._choices, strict=True)
            },
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        aligner = cls()
        source, target = (state[name] for name in _SIDES)
        aligner.counts = LinkCounts.from_state(state["counts"])
        aligner._words = (
            RaggedColumn.from_state(source["words"]),
            RaggedColumn.from_state(target["words"]),
        )
        aligner._choices = (
            Column.from_state(source["choices"]),
            Column.from_state(target["choices"]),
        )
        aligner._status = Column.from_state(state["status"])
        aligner._revisits = RevisitQueue.from_state(state["revisits"])
        aligner._overruled = dict(state["overruled"])
        return aligner


def _check_paired(sources: Sequence[object], targets: Sequence[object]) -> None:
    if len(sources) != len(targets):
        raise InputError(f"{len(sources):,} sources but {len(targets):,} targets")


def _alignable(encoded: Sequence[Ragged]) -> list[Side]:
    """Unaligned sides, in which the pairs that cannot be aligned are left empty."""
    sources, targets = (side.lengths() for side in encoded)
    fits = (np.minimum(sources, targets) > 0) & (np.maximum(sources, targets) <= MAX_TOKENS)
    kept = [
        Ragged.from_lengths(side.values[np.repeat(fits, side.lengths())], side.lengths() * fits)
        for side in encoded
    ]
    return [Side(side, np.full_like(side.values, UNALIGNED)) for side in kept]


def _encode_tokens(lexicon: Lexicon, lines: Sequence[Sequence[str]]) -> tuple[Ragged, Array]:
    """The ids of our words for each line, and for each the position of the token it is part of."""
    tokens, tokens_by_line = distinct(lines)
    pieces = lexicon.vocabulary.encode(tokens)
    lexicon.describe_new_words()
    starts = tokens_by_line.offsets[row_numbers(tokens_by_line)]
    positions = np.arange(len(starts)) - starts
    owners = np.repeat(positions, pieces.lengths()[tokens_by_line.values])
    return substitute(tokens_by_line, pieces), owners
