"""Translations of every phrase in a batch of text, counted over a sample of its occurrences.

After Callison-Burch, Bannard and Schroeder (2005). Each different phrase is looked up once for a
batch and nothing is kept between batches, so no result depends on an earlier query.

Layout: a `GROUP` is one source phrase, and owns a stretch of `TALLY` records, one for each
translation. A phrase has up to three groups: as a whole, less its first word, and less its last.
The last two say how a shorter phrase is translated next to that word.
"""

from typing import NamedTuple

import numpy as np

from crowdmt.arrays.columns import Array, Record
from crowdmt.arrays.kernel import inlined_step, lean_kernel, step
from crowdmt.arrays.table import ABSENT, EMPTY, HashTable, combine, find, insert, seed
from crowdmt.mt.bitext import FIRST, WORD, Sides, is_unlinked
from crowdmt.mt.extraction import (
    ORIENTATIONS,
    is_consistent,
    linked_span,
    observed_orientation,
)
from crowdmt.mt.kneser_ney import START
from crowdmt.mt.occurrences import EDIT_TIER, TIERS, Chains, sample
from crowdmt.mt.phrase_store import PhraseStore

MAX_SOURCE_WORDS = 7
MAX_TARGET_WORDS = 10
MAX_UNLINKED_EDGE = 3
MAX_WORDS_IN_CONTEXT = 3
WHOLE, AFTER_FIRST_WORD, BEFORE_LAST_WORD = range(3)
VIEWS = 3

TALLY = np.dtype(
    [
        ("key", np.int64),  # of the target words
        ("shape", np.int64),  # the key of the links inside the example
        ("lead", np.int32),  # of that shape over the others, in a running majority vote
        ("source", np.int32),  # where the example is
        ("target", np.int32),
        ("length", np.int32),
        ("group", np.int32),
        ("count", np.float32),
        ("weight", np.float32),  # the count, with edits weighted up
        ("edits", np.float32),  # the edits' part of the weight
        ("orientations", np.float32, (2 * ORIENTATIONS,)),
    ],
    align=True,
)
GROUP = np.dtype(
    [
        ("first", np.int32),
        ("size", np.int32),
        ("length", np.int32),
        ("is_loose", np.bool_),  # no consistent pair was found, so links alone were followed
        ("is_whole", np.bool_),
        ("occurrences", np.float32),
        ("sampled", np.float32),
        ("extracted", np.float32),  # sampled occurrences that gave a pair
        ("weight", np.float32),
        ("edits", np.float32),
        ("types", np.float32),
    ],
    align=True,
)


class Sampling(NamedTuple):
    """How much is read and kept, and how much more an edit counts."""

    occurrences: int = 150
    translations: int = 15
    edit_weight: float = 8.0
    edit_decay: float = 0.8
    """Each older edit of a phrase keeps this share of the next one's extra weight."""


class Phrases(NamedTuple):
    groups: Array
    tallies: Array
    group_at: Array  # [position, length - 1]: the whole phrase's group, with its other views next


class _Scratch(NamedTuple):
    seen: Array  # hash table: phrase to its first group
    positions: Array  # [tier, sample]
    found: Array  # by tier
    tallies: Array
    slots: Array  # hash table: target phrase to its tally
    used_slots: Array


@inlined_step
def _tally(
    sides: Sides, scratch: _Scratch, group: Record, source: int, target: int, end: int
) -> int:
    """The tally of a target phrase, whose example is kept to the commonest way of linking it."""
    key = shape = seed(end - target + 1)
    for position in range(target, end):
        key = combine(key, sides.target[position, WORD])
        shape = 31 * shape + max(sides.target[position, FIRST] - source, -1)
    slot = insert(scratch.slots, key)
    if scratch.slots[slot, 1] == 0:
        scratch.used_slots[group["size"]] = slot
        tally = scratch.tallies[group["size"]]
        tally["key"], tally["length"] = key, end - target
        tally["lead"] = tally["count"] = tally["weight"] = tally["edits"] = 0
        for index in range(2 * ORIENTATIONS):
            tally["orientations"][index] = 0
        group["size"] += 1
        scratch.slots[slot, 1] = group["size"]
    tally = scratch.tallies[scratch.slots[slot, 1] - 1]
    if tally["lead"] == 0:
        tally["shape"], tally["source"], tally["target"] = shape, source, target
    tally["lead"] += 1 if shape == tally["shape"] else -1
    return scratch.slots[slot, 1] - 1  # type: ignore[no-any-return]


@inlined_step
def _extract(
    sides: Sides, scratch: _Scratch, group: Record, start: int, weight: float, is_edit: bool
) -> None:
    end = start + group["length"]
    first, last = linked_span(sides, start, end)
    if last - first > MAX_TARGET_WORDS or (first == last and group["length"] > 1):
        return
    if not group["is_loose"] and not is_consistent(sides, start, end, first, last):
        return
    earliest, latest, before, after = first, last, 0, 0
    if first < last:
        while is_unlinked(sides.target, earliest - 1):
            earliest -= 1
        while is_unlinked(sides.target, latest):
            latest += 1
        before = observed_orientation(sides, start, end, earliest - 1, False)
        after = observed_orientation(sides, start, end, latest, True)
    group["extracted"] += 1
    for target_start in range(first, max(earliest, first - MAX_UNLINKED_EDGE) - 1, -1):
        farthest = min(latest, last + MAX_UNLINKED_EDGE, target_start + MAX_TARGET_WORDS)
        for target_end in range(last, farthest + 1):
            tally = scratch.tallies[_tally(sides, scratch, group, start, target_start, target_end)]
            tally["count"] += 1
            tally["weight"] += weight
            tally["edits"] += weight * is_edit
            tally["orientations"][before] += 1
            tally["orientations"][ORIENTATIONS + after] += 1
            group["weight"] += weight
            group["edits"] += weight * is_edit


@step
def _count_group(
    sides: Sides, settings: Sampling, scratch: _Scratch, group: Record, shift: int
) -> None:
    for tier in range(TIERS - 1, -1, -1):
        extra = settings.edit_weight - 1 if tier == EDIT_TIER else 0.0
        for index in range(scratch.found[tier]):
            start = scratch.positions[tier, index] + shift
            _extract(sides, scratch, group, start, 1 + extra, tier == EDIT_TIER)
            extra *= settings.edit_decay
    for index in range(group["size"]):
        scratch.slots[scratch.used_slots[index], 0] = EMPTY
        scratch.slots[scratch.used_slots[index], 1] = 0


@step
def _keep_best(scratch: _Scratch, phrases: Phrases, number: int, limit: int) -> None:
    group, tallies = phrases.groups[number], scratch.tallies
    group["types"] = group["size"]
    for rank in range(min(limit, group["size"])):
        best = rank
        if group["size"] > limit:
            for index in range(group["size"]):
                if tallies[index]["weight"] > tallies[best]["weight"]:
                    best = index
        tallies[best]["group"] = number
        phrases.tallies[group["first"] + rank] = tallies[best]
        tallies[best]["weight"] = 0
    group["size"] = min(limit, group["size"])


@step
def _look_up(
    sides: Sides,
    chains: Chains,
    settings: Sampling,
    scratch: _Scratch,
    phrase: Array,
    phrases: Phrases,
    number: int,
) -> bool:
    """Fill the groups from `number` on, and say whether the phrase occurs at all."""
    sampled, occurrences = 0, 0.0
    for tier in range(TIERS):
        found, total = sample(chains, sides.source, phrase, tier, scratch.positions[tier])
        scratch.found[tier] = found
        sampled += found
        occurrences += total
    if sampled == 0:
        return False
    for view in range(VIEWS):
        group = phrases.groups[number + view]
        shift = 1 if view == AFTER_FIRST_WORD else 0
        length = len(phrase) - (view != WHOLE)
        group["length"], group["is_whole"] = length, view == WHOLE
        group["sampled"], group["occurrences"] = sampled, occurrences
        is_wanted = 0 < length <= (MAX_SOURCE_WORDS if view == WHOLE else MAX_WORDS_IN_CONTEXT)
        if is_wanted and phrase[shift] >= 0 and phrase[shift + length - 1] >= 0:
            _count_group(sides, settings, scratch, group, shift)
            if group["size"] == 0 and len(phrase) == 1:
                group["is_loose"] = True
                _count_group(sides, settings, scratch, group, shift)
            _keep_best(scratch, phrases, number + view, settings.translations)
        phrases.groups[number + view + 1]["first"] = group["first"] + group["size"]
    return True


@lean_kernel
def _look_up_all(
    sides: Sides,
    chains: Chains,
    settings: Sampling,
    scratch: _Scratch,
    words: Array,
    phrases: Phrases,
    groups: int,
) -> tuple[int, bool]:
    """Go on from `groups` groups; return how many there are, and whether the room sufficed."""
    for start in range(len(words)):
        key = np.int64(0)
        for end in range(start + 1, min(start + MAX_SOURCE_WORDS, len(words)) + 1):
            if end > start + 1 and words[end - 1] == START:
                break
            key = combine(key, words[end - 1])  # type: ignore[arg-type,assignment]
            slot = find(scratch.seen, key)  # type: ignore[arg-type]
            if slot == ABSENT:
                room = len(phrases.tallies) - phrases.groups[groups]["first"]
                if room < VIEWS * settings.translations:
                    return groups, False
                if not _look_up(
                    sides, chains, settings, scratch, words[start:end], phrases, groups
                ):
                    break
                slot = insert(scratch.seen, key)  # type: ignore[arg-type]
                scratch.seen[slot, 1] = groups
                groups += VIEWS
            phrases.group_at[start, end - start - 1] = scratch.seen[slot, 1]
    return groups, True


def look_up(store: PhraseStore, words: Array, settings: Sampling) -> Phrases:
    """The phrases of `words`, which are sentences between START and END marks."""
    most_tallies = TIERS * settings.occurrences * (MAX_UNLINKED_EDGE + 1) ** 2
    spans = len(words) * MAX_SOURCE_WORDS
    scratch = _Scratch(
        HashTable.with_room(spans).slots,
        np.empty((TIERS, settings.occurrences), np.int64),
        np.empty(TIERS, np.int64),
        np.empty(most_tallies, TALLY),
        HashTable.with_room(most_tallies).slots,
        np.empty(most_tallies, np.int64),
    )
    phrases = Phrases(
        np.zeros(VIEWS * spans + 1, GROUP),
        np.empty(VIEWS * settings.translations * (len(words) + 1), TALLY),
        np.full((len(words), MAX_SOURCE_WORDS), ABSENT, np.int32),
    )
    sides, chains, groups = store.bitext.view, store.occurrences.view, 0
    while True:
        groups, done = _look_up_all(sides, chains, settings, scratch, words, phrases, groups)
        if done:
            tallies = phrases.tallies[: phrases.groups[groups]["first"]]
            return Phrases(phrases.groups[:groups], tallies, phrases.group_at)
        phrases = phrases._replace(tallies=np.tile(phrases.tallies, 2))
