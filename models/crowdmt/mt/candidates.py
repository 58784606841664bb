"""Phrase pairs with everything about them that does not depend on where they are used."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from crowdmt.arrays.columns import Array, Ragged
from crowdmt.arrays.kernel import inlined_step, lean_kernel
from crowdmt.mt.bitext import FIRST, WORD, Sides, is_unlinked
from crowdmt.mt.extraction import ORIENTATIONS
from crowdmt.mt.features import PAIR_COLUMNS
from crowdmt.mt.lexicon import lexical_weight, target_count
from crowdmt.mt.omissions import lost_words
from crowdmt.mt.operations import empty_rows, write_operations
from crowdmt.mt.phrase_store import PhraseStore
from crowdmt.mt.results import Basis

_ORIENTATION_PRIOR = np.tile([0.7, 0.1, 0.1, 0.1], 2)
_PRIOR_STRENGTH = 2.0
_DISCOUNT = 0.7
_IDIOM_SHARE = 0.5  # a translation this likely is trusted to leave words out
_UNSEEN_OPERATION = 0

_MEASURES = np.dtype(
    [
        (name, np.float32)
        for name in ("lexical_forward", "lexical_backward", "dropped", "inserted", "target_count")
    ]
)


class Candidates(NamedTuple):
    words: Ragged
    operations: Ragged
    cursors: Array  # where in the source phrase its operations start reading, and stop
    orientations: Array  # log probabilities: against the phrase before, then the one after
    features: Array

    def followed_by(self, other: "Candidates") -> "Candidates":
        return Candidates(
            self.words.followed_by(other.words),
            self.operations.followed_by(other.operations),
            np.concatenate((self.cursors, other.cursors)),
            np.concatenate((self.orientations, other.orientations)),
            np.concatenate((self.features, other.features)),
        )


class Proposal(NamedTuple):
    """A translation of the words from `start` to `end` that comes from no training pair."""

    start: int
    end: int
    words: Sequence[int]
    basis: Basis
    features: Mapping[str, float]


@inlined_step
def _count_unlinked(side: Array, start: int, end: int) -> int:
    count = 0
    for position in range(start, end):
        count += is_unlinked(side, position)
    return count


@inlined_step
def _entry(sides: Sides, start: int, end: int, target_start: int, target_end: int) -> int:
    """The source word that is translated first, or `start` if only dropped words come before."""
    for position in range(target_start, target_end):
        if not is_unlinked(sides.target, position):
            first = max(start, min(end - 1, sides.target[position, FIRST]))
            return start if _count_unlinked(sides.source, start, first) == first - start else first
    return start


@lean_kernel
def _measure(
    sides: Sides,
    lexicon: Array,
    boxes: Array,
    operations: Ragged,
    cursors: Array,
    measures: Array,
) -> None:
    source, target = sides.source, sides.target
    for index, measure in enumerate(measures):
        box = boxes[index, 0], boxes[index, 1], boxes[index, 2], boxes[index, 3]
        start, end, target_start, target_end = box
        measure["lexical_forward"] = lexical_weight(
            lexicon, target, target_start, target_end, source, True
        )
        measure["lexical_backward"] = lexical_weight(lexicon, source, start, end, target, False)
        measure["dropped"] = _count_unlinked(source, start, end)
        measure["inserted"] = _count_unlinked(target, target_start, target_end)
        measure["target_count"] = target_count(lexicon, target, target_start, target_end)
        entry = _entry(sides, start, end, target_start, target_end)
        size, cursor = write_operations(
            sides, box, entry, operations.values, operations.offsets[index]
        )
        operations.offsets[index + 1] = size
        cursors[index, 0] = entry - start
        cursors[index, 1] = max(start, min(end, cursor)) - start


def from_tallies(store: PhraseStore, tallies: Array, groups: Array) -> Candidates:
    """A candidate for each tally; `groups` holds each one's group."""
    sides = store.bitext.view
    starts, targets = tallies["source"].astype(np.int64), tallies["target"].astype(np.int64)
    boxes = np.column_stack(
        (starts, starts + groups["length"], targets, targets + tallies["length"])
    )
    operations = empty_rows(groups["length"], tallies["length"])
    cursors, measures = np.empty((len(tallies), 2), np.int32), np.empty(len(tallies), _MEASURES)
    _measure(sides, store.lexicon.slots, boxes, operations, cursors, measures)
    counts = tallies["orientations"] + _PRIOR_STRENGTH * _ORIENTATION_PRIOR
    return Candidates(
        Ragged.gather(sides.target[:, WORD], targets, tallies["length"]),
        Ragged(operations.values[: operations.offsets[-1]], operations.offsets),
        cursors,
        np.log(counts / (tallies["count"][:, None] + _PRIOR_STRENGTH), dtype=np.float32),
        _features(tallies, groups, measures, lost_words(store, boxes)),
    )


def _features(tallies: Array, groups: Array, measures: Array, lost: Array) -> Array:
    count, weight, edits = tallies["count"], tallies["weight"], tallies["edits"]
    # Each occurrence that was read stands for several in the whole corpus.
    joint = count * groups["occurrences"] / groups["sampled"]
    # p(f|e) with weighted counts (Callison-Burch, Linear B); the edits' extra weight is added to
    # the count of e as well as to the joint count.
    extra = weight - count
    backward = (joint + extra - _DISCOUNT) / (np.maximum(joint, measures["target_count"]) + extra)
    forward = (weight - _DISCOUNT) / groups["weight"]
    edit_share = edits / np.maximum(groups["edits"], 1)
    values = {
        "forward": np.log(forward),
        "backward": np.log(backward),
        "lexical_forward": measures["lexical_forward"],
        "lexical_backward": measures["lexical_backward"],
        "phrases": 1,
        "words": tallies["length"],
        "seen_once": weight == 1,
        "rarity": 1 / np.sqrt(weight),
        "source_frequency": np.log(groups["sampled"]),
        "consistency": np.log((groups["extracted"] + 0.5) / (groups["sampled"] + 1)),
        "dropped_words": measures["dropped"],
        "inserted_words": measures["inserted"],
        "lost_words": lost * (edits == 0) * np.maximum(1 - forward / _IDIOM_SHARE, 0),
        "empty": tallies["length"] == 0,
        "loose": groups["is_loose"],
        "edited": (edits > 0) * groups["length"],
        "edit_share": edit_share * groups["length"],
        "edit_joins": edit_share * (groups["length"] - 1),
        "against_edits": (edits == 0) & (groups["edits"] > 0),
    }
    features = np.zeros((len(PAIR_COLUMNS), len(tallies)), np.float32)
    for name, value in values.items():
        features[PAIR_COLUMNS[name]] = value
    return features.T


def from_proposals(proposals: Sequence[Proposal]) -> Candidates:
    features = np.zeros((len(proposals), len(PAIR_COLUMNS)), np.float32)
    for row, proposal in zip(features, proposals, strict=True):
        for name, value in {
            "phrases": 1,
            "words": len(proposal.words),
            **proposal.features,
        }.items():
            row[PAIR_COLUMNS[name]] = value
    orientations = np.empty((len(proposals), 2 * ORIENTATIONS), np.float32)
    orientations[:] = np.log(_ORIENTATION_PRIOR)
    return Candidates(
        Ragged.from_rows([proposal.words for proposal in proposals]),
        Ragged.from_rows([[_UNSEEN_OPERATION]] * len(proposals)),
        np.array([(0, p.end - p.start) for p in proposals], np.int32).reshape(-1, 2),
        orientations,
        features,
    )
