"""Every way of translating every span of a batch, with features but no weights yet."""

from typing import NamedTuple

import numpy as np

from crowdmt.arrays.columns import Array, Ragged
from crowdmt.arrays.table import ABSENT, HashTable
from crowdmt.mt.batch import Batch
from crowdmt.mt.candidates import Candidates, Proposal, from_proposals, from_tallies
from crowdmt.mt.features import PLACE_COLUMNS
from crowdmt.mt.glossary import Term
from crowdmt.mt.kneser_ney import START
from crowdmt.mt.knowledge import Knowledge
from crowdmt.mt.lexicon import link_total
from crowdmt.mt.memory import support
from crowdmt.mt.results import Basis
from crowdmt.mt.sampling import (
    AFTER_FIRST_WORD,
    BEFORE_LAST_WORD,
    MAX_WORDS_IN_CONTEXT,
    Phrases,
    Sampling,
    look_up,
)
from crowdmt.mt.unseen import RARE, Lookalikes, guesses, relatives
from crowdmt.text.tokens import words

BASES = list(Basis)
_CONTEXT_PRIOR = 3.0
_MIN_DROPPED_SHARE, _MIN_DROPPED_COUNT = 0.1, 5
_MIN_WEIGHT_FOR_A_MARK = 3
_GROUP_SALT = 0x2545F4914F6CDD1C

PLACE = np.dtype(
    [
        ("start", np.int32),
        ("end", np.int32),
        ("candidate", np.int32),
        ("basis", np.int32),  # an index into BASES
        ("borrowed", np.int32),  # the relative's word id
        ("features", np.float32, (len(PLACE_COLUMNS),)),
    ]
)


class Options(NamedTuple):
    candidates: Candidates
    places: Array  # a candidate at a span
    terms: dict[int, Term]  # by start


def gather_options(knowledge: Knowledge, batch: Batch, sampling: Sampling) -> Options:
    seen = _times_seen(knowledge, batch)
    rare = np.flatnonzero(batch.is_word & (seen <= RARE))
    borrowed = relatives(knowledge, batch, rare)
    # Each relative is looked up as a sentence of one word, after the batch.
    apart = np.column_stack((np.full_like(borrowed.words, START), borrowed.words)).ravel()
    phrases = look_up(knowledge.store, np.concatenate((batch.ids, apart)), sampling)

    is_whole = phrases.groups["is_whole"][phrases.tallies["group"]]
    tallies = phrases.tallies[is_whole]
    candidates = from_tallies(knowledge.store, tallies, phrases.groups[tallies["group"]])
    places = np.concatenate(
        (_learned(phrases, len(batch.ids)), _borrowed(phrases, borrowed, seen, len(batch.ids)))
    )
    places["candidate"] = (np.cumsum(is_whole) - 1)[places["candidate"]]
    guards = np.concatenate(([0], np.cumsum(batch.guards)))
    needed = guards[places["end"]] - guards[places["start"]]
    keeps_guards = batch.target_guards(candidates.words)[places["candidate"]] == needed
    places = places[keeps_guards & _is_plausible(phrases, tallies)[places["candidate"]]]
    places = np.delete(places, _marks_made_words(batch, candidates, tallies, places))

    # Copies make sure that every word has some translation.
    lacking = batch.is_word.copy()
    lacking[places["start"][places["end"] == places["start"] + 1]] = False
    lacking[rare] = True
    proposals = list(guesses(knowledge, batch, np.flatnonzero(lacking), seen))
    found = list(knowledge.glossary.find(batch.words))
    proposals += [_term_proposal(batch, *term) for term in found]
    places = np.concatenate((places, _proposed(proposals, len(tallies))))
    candidates = candidates.followed_by(from_proposals(proposals))
    places["features"][:, PLACE_COLUMNS["memory"]] = support(
        knowledge.store, batch, candidates, places
    )
    return Options(
        candidates,
        _obey_terms(places, found, len(batch.ids)) if found else places,
        {start: term for start, _, term in found},
    )


def _is_plausible(phrases: Phrases, tallies: Array) -> Array:
    """A word may be dropped only if that is common for it, and not just an aligner's lapse."""
    share = tallies["weight"] / phrases.groups["weight"][tallies["group"]]
    is_common = (share >= _MIN_DROPPED_SHARE) & (tallies["count"] >= _MIN_DROPPED_COUNT)
    return np.asarray((tallies["length"] > 0) | is_common)


def _marks_made_words(batch: Batch, candidates: Candidates, tallies: Array, places: Array) -> Array:
    """The places at which one stray link or two would turn punctuation into a word."""
    is_weak = tallies["weight"][places["candidate"]] < _MIN_WEIGHT_FOR_A_MARK
    weak = np.flatnonzero(is_weak & (places["end"] == places["start"] + 1))
    weak = weak[batch.is_mark[places["start"][weak]]]
    targets = candidates.words.take(places["candidate"][weak])
    is_word = np.array([word[0].isalnum() for word in batch.target_words(targets.values)], np.bool_)
    return np.asarray(weak[Ragged(is_word, targets.offsets).sums() > 0])


def _times_seen(knowledge: Knowledge, batch: Batch) -> Array:
    ids, places = np.unique(batch.ids, return_inverse=True)
    slots = knowledge.store.lexicon.slots
    totals = [link_total(slots, word, True) if word >= 0 else 0 for word in ids.tolist()]
    return np.take(totals, places)


def _expand(phrases: Phrases, groups: Array) -> tuple[Array, Array]:
    """For each tally of these groups: its group's index in the list, and its own number."""
    sizes = phrases.groups["size"][groups]
    numbers = Ragged.gather(np.arange(len(phrases.tallies)), phrases.groups["first"][groups], sizes)
    return np.repeat(np.arange(len(groups)), sizes), numbers.values


def _learned(phrases: Phrases, positions: int) -> Array:
    starts, extents = np.nonzero(phrases.group_at[:positions] != ABSENT)
    spans, tallies = _expand(phrases, phrases.group_at[starts, extents])
    places = np.zeros(len(spans), PLACE)
    places["start"], places["end"] = starts[spans], (starts + extents + 1)[spans]
    places["candidate"], places["basis"] = tallies, BASES.index(Basis.LEARNED)
    _add_context(phrases, places)
    return places


def _add_context(phrases: Phrases, places: Array) -> None:
    """How much likelier each translation is beside the word that comes before, and after."""
    keys, weights = phrases.tallies["key"], phrases.tallies["weight"]
    owners, totals = phrases.tallies["group"].astype(np.int64), phrases.groups["weight"]
    table = HashTable()
    in_context = np.flatnonzero(~phrases.groups["is_whole"][owners])
    slots = table.locate((keys + owners * _GROUP_SALT)[in_context], add=True)
    table.slots[slots, 1] = in_context
    short = np.flatnonzero(places["end"] - places["start"] <= MAX_WORDS_IN_CONTEXT)
    starts, lengths = places["start"][short], (places["end"] - places["start"])[short]
    sides = ("left_context", -1, AFTER_FIRST_WORD), ("right_context", 0, BEFORE_LAST_WORD)
    for name, shift, view in sides:
        wider = phrases.group_at[starts + shift, lengths].astype(np.int64)
        chosen, groups = short[wider != ABSENT], wider[wider != ABSENT] + view
        tallies = places["candidate"][chosen]
        slots = table.locate(keys[tallies] + groups * _GROUP_SALT)
        beside = np.where(slots == ABSENT, 0, weights[table.slots[slots, 1]])
        anywhere = weights[tallies] / totals[owners[tallies]]
        ratios = (beside / anywhere + _CONTEXT_PRIOR) / (totals[groups] + _CONTEXT_PRIOR)
        places["features"][chosen, PLACE_COLUMNS[name]] = np.log(ratios)


def _borrowed(phrases: Phrases, borrowed: Lookalikes, seen: Array, positions: int) -> Array:
    rows, tallies = _expand(phrases, phrases.group_at[positions + 1 :: 2, 0])
    starts = borrowed.positions[rows]
    places = np.zeros(len(rows), PLACE)
    places["start"], places["end"], places["candidate"] = starts, starts + 1, tallies
    places["basis"], places["borrowed"] = BASES.index(Basis.RELATIVE), borrowed.words[rows]
    places["features"][:, PLACE_COLUMNS["relative"]] = 1
    places["features"][:, PLACE_COLUMNS["relative_distance"]] = borrowed.distances[rows]
    places["features"][:, PLACE_COLUMNS["relative_of_known"]] = seen[starts] > 0
    return np.asarray(places[phrases.tallies["length"][tallies] > 0])


def _term_proposal(batch: Batch, start: int, end: int, term: Term) -> Proposal:
    target = batch.words[start:end] if term.target is None else words(term.target)
    return Proposal(start, end, batch.target_ids(target), Basis.GLOSSARY, {})


def _proposed(proposals: list[Proposal], first_candidate: int) -> Array:
    places = np.zeros(len(proposals), PLACE)
    places["start"] = [proposal.start for proposal in proposals]
    places["end"] = [proposal.end for proposal in proposals]
    places["basis"] = [BASES.index(proposal.basis) for proposal in proposals]
    places["candidate"] = first_candidate + np.arange(len(proposals))
    return places


def _obey_terms(places: Array, found: list[tuple[int, int, Term]], positions: int) -> Array:
    in_term = np.zeros(positions + 1, np.int64)
    for start, end, _ in found:
        in_term[start + 1 : end + 1] = 1
    before = np.cumsum(in_term)
    is_clear = before[places["start"]] == before[places["end"]]
    return np.asarray(places[is_clear | (places["basis"] == BASES.index(Basis.GLOSSARY))])
