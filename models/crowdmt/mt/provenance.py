"""The phrase pairs behind a translation, and the training pairs behind each."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from crowdmt.arrays.columns import Array
from crowdmt.mt.batch import Batch
from crowdmt.mt.bitext import WORD, Sides
from crowdmt.mt.decoder import Decoder, Reading
from crowdmt.mt.extraction import is_consistent, linked_span
from crowdmt.mt.knowledge import Knowledge
from crowdmt.mt.occurrences import TIERS
from crowdmt.mt.options import BASES
from crowdmt.mt.phrase_store import PhraseStore
from crowdmt.mt.results import Basis, Phrase, PhrasePair
from crowdmt.mt.sampling import MAX_SOURCE_WORDS, MAX_UNLINKED_EDGE, Sampling, look_up
from crowdmt.text.tokens import Tokens, join


def _yields(sides: Sides, start: int, end: int, target: list[int], is_loose: bool) -> bool:
    first, last = linked_span(sides, start, end)
    if first == last or not target:
        return first == last and not target
    for target_start in range(max(first - MAX_UNLINKED_EDGE, last - len(target), 0), first + 1):
        target_end = target_start + len(target)
        if sides.target[target_start:target_end, WORD].tolist() == target and (
            is_loose or is_consistent(sides, start, end, target_start, target_end)
        ):
            return True
    return False


def pairs_behind(store: PhraseStore, source: Array, target: list[int], limit: int) -> list[int]:
    """Pairs from which this phrase pair is read: edits first, and newest first."""
    side, sides = store.bitext.source, store.bitext.view

    def holders(is_loose: bool) -> Iterator[int]:
        for tier in reversed(range(TIERS)):
            positions = store.occurrences.find(side, source, tier)
            seen = set()
            for start, pair in zip(
                positions.tolist(), side.pairs_at(positions).tolist(), strict=True
            ):
                if pair not in seen and _yields(
                    sides, start, start + len(source), target, is_loose
                ):
                    seen.add(pair)
                    yield pair

    return list(islice(holders(False), limit)) or list(islice(holders(True), limit))


def phrases_used(decoder: Decoder, index: int, reading: Reading, limit: int) -> Iterator[Phrase]:
    tokens, gaps = decoder.spell(index, reading)
    first = 0
    for place, length in zip(reading.places, reading.lengths, strict=True):
        start, end, basis = place["start"], place["end"], BASES[place["basis"]]
        pairs = []
        if basis in (Basis.LEARNED, Basis.RELATIVE):
            borrowed = np.array([place["borrowed"]])
            source = decoder.batch.ids[start:end] if basis == Basis.LEARNED else borrowed
            target = decoder.options.candidates.words.row(place["candidate"]).tolist()
            pairs = pairs_behind(decoder.knowledge.store, source, target, limit)
        inner_gaps = gaps[first + 1 : first + length]
        written = join(Tokens(tokens[first : first + length], ["", *inner_gaps, ""][: length + 1]))
        yield Phrase(join(decoder.source_tokens(index, start, end)), written, basis, pairs)
        first += length


def phrase_pairs(knowledge: Knowledge, text: str, sampling: Sampling) -> list[PhrasePair]:
    batch = Batch(knowledge, [text])
    groups, tallies, group_at = look_up(knowledge.store, batch.ids, sampling)
    target = knowledge.store.bitext.target.tokens.view[:, WORD]
    found = {}
    for start, extent in np.ndindex(len(batch.ids), MAX_SOURCE_WORDS):
        group = groups[group_at[start, extent]] if group_at[start, extent] >= 0 else None
        if group is None or group["is_loose"]:
            continue
        source = " ".join(batch.words[start : start + extent + 1])
        own = tallies[group["first"] : group["first"] + group["size"]]
        for tally in own[np.argsort(-own["weight"], kind="stable")]:
            words = target[tally["target"] : tally["target"] + tally["length"]]
            written = " ".join(batch.target_words(words))
            share = float(tally["weight"] / group["weight"])
            found[source, written] = PhrasePair(source, written, int(tally["count"]), share)
    return list(found.values())
