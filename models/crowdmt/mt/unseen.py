"""Guesses for words that were seen rarely or never: a copy, a cognate, or a relative's meaning."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from crowdmt.arrays.columns import Array
from crowdmt.mt.batch import Batch
from crowdmt.mt.candidates import Proposal
from crowdmt.mt.knowledge import Knowledge
from crowdmt.mt.results import Basis

RARE = 2
"""Words seen this often or less are guessed at as well."""
_EXAMINED = 16


class _Likeness(NamedTuple):
    is_source: bool
    shared: int  # the fewest first letters in common
    distance: float  # the largest share of the two words' letters that come after those
    kept: int


_RELATIVE = _Likeness(is_source=True, shared=4, distance=0.4, kept=3)
_COGNATE = _Likeness(is_source=False, shared=5, distance=0.25, kept=2)


class Lookalikes(NamedTuple):
    positions: Array
    words: Array
    distances: Array


def _is_name(batch: Batch, position: int) -> bool:
    """Whether a word has a capital that the start of its sentence does not explain."""
    written, before = batch.written[position], batch.words[max(position - 2, 0) : position]
    follows_a_word = any(word[:1].isalnum() for word in before) and "" not in before[-1:]
    telling = written if follows_a_word else written[1:]
    return telling != telling.lower()


def _lookalikes(
    knowledge: Knowledge, batch: Batch, positions: Array, likeness: _Likeness
) -> Lookalikes:
    positions = np.array([p for p in positions.tolist() if batch.is_prose(p)], np.int64)
    words = knowledge.source_words if likeness.is_source else knowledge.target_words
    spelled = [batch.words[position] for position in positions.tolist()]
    kin = words.kin(spelled, knowledge.store.lexicon, likeness.is_source, _EXAMINED)
    kin = np.take_along_axis(kin, np.lexsort((-kin["links"], kin["distance"])), axis=1)
    # A name is not inflected, though it may lose or gain an accent.
    limits = [0 if _is_name(batch, p) else likeness.distance for p in positions.tolist()]
    own = batch.ids[positions] if likeness.is_source else np.array(batch.target_ids(spelled))
    fits = (kin["shared"] >= likeness.shared) & (kin["distance"] <= np.array(limits)[:, None])
    fits &= kin["word"] != own[:, None]
    rows, ranks = np.nonzero(fits & (np.cumsum(fits, axis=1) <= likeness.kept))
    return Lookalikes(positions[rows], kin["word"][rows, ranks], kin["distance"][rows, ranks])


def relatives(knowledge: Knowledge, batch: Batch, positions: Array) -> Lookalikes:
    """Known source words that look like other forms of the words at `positions`."""
    return _lookalikes(knowledge, batch, positions, _RELATIVE)


def guesses(
    knowledge: Knowledge, batch: Batch, positions: Array, seen: Array
) -> Iterator[Proposal]:
    """Copies and cognates of the words at `positions`; `seen` has every position's count."""
    copies = batch.target_ids([batch.words[position] for position in positions.tolist()])
    for position, copy in zip(positions.tolist(), copies, strict=True):
        features = {
            "copy": 1,
            "copied_name": _is_name(batch, position) or not batch.is_prose(position),
            "copied_capital": batch.written[position][0].isupper(),
            "guess_at_known": seen[position] > 0,
        }
        yield Proposal(position, position + 1, [copy], Basis.COPIED, features)
    for position, word, distance in zip(
        *_lookalikes(knowledge, batch, positions, _COGNATE), strict=True
    ):
        features = {
            "cognate": 1,
            "cognate_distance": distance,
            "guess_at_known": seen[position] > 0,
        }
        yield Proposal(position, position + 1, [word], Basis.COGNATE, features)
