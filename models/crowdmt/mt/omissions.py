"""Source words that a phrase pair loses, although the data nearly always translates them.

An aligner can be wrong again and again: in `no puedo`, `I can't` it links `no` to `I`. Counts of
links then vouch for `no` as `I`, and the language model prefers that to a clumsy negative. Whole
sentences tell the truth, since `I` is no commoner beside `no` than anywhere else. So a target word
is a *witness* of a source word only if it is much commoner in that word's sentences.

Layout: `meetings` is a hash table of how often each target word was met in the sentences read for
one source word. It is emptied for the next.
"""

from typing import NamedTuple

import numpy as np

from crowdmt.arrays.columns import Array, Ragged
from crowdmt.arrays.kernel import lean_kernel, step
from crowdmt.arrays.table import EMPTY, HashTable, count_of, insert
from crowdmt.mt.bitext import FIRST, LAST, WORD, Sides, is_unlinked
from crowdmt.mt.kneser_ney import END, START
from crowdmt.mt.lexicon import link_count, link_total
from crowdmt.mt.occurrences import TIERS, Chains, sample
from crowdmt.mt.phrase_store import PhraseStore

_MIN_LIFT = 2.0  # over chance, for a witness
_MIN_LINKED_SHARE = 0.1  # of the times that the two words meet
_MIN_OCCURRENCES = 10
_SAMPLE = 100  # sentences from each tier
_MAX_TOKENS_READ = 1500
_DOUBT = 2.0  # occurrences without a witness that every word starts with
# Losing a word costs nothing up to the first share of occurrences with a witness, and in full
# from the second.
_OPTIONAL, _NEEDED = 0.6, 0.75


class _Survey(NamedTuple):
    sides: Sides
    lexicon: Array
    target_tokens: int
    positions: Array
    meetings: Array
    used_slots: Array


class _Company(NamedTuple):
    """What was read of one source word's sentences."""

    word: int
    sentences: int
    tokens: int
    scale: float  # occurrences for each one that was read


@step
def _read_company(survey: _Survey, chains: Chains, phrase: Array) -> _Company:
    source, target = survey.sides.source, survey.sides.target
    found, occurrences = 0, 0.0
    for tier in range(TIERS):
        more, total = sample(chains, source, phrase, tier, survey.positions[found:][:_SAMPLE])
        found, occurrences = found + more, occurrences + total
    sentences = tokens = 0
    while sentences < found and tokens < _MAX_TOKENS_READ:
        start = survey.positions[sentences]
        while source[start, WORD] != START:
            start -= 1
        position = source[start, FIRST] + 1
        while target[position, WORD] != END and tokens < _MAX_TOKENS_READ:
            slot = survey.used_slots[tokens] = insert(survey.meetings, target[position, WORD] + 1)
            survey.meetings[slot, 1] += 1
            position, tokens = position + 1, tokens + 1
        sentences += 1
    return _Company(phrase[0], sentences, tokens, occurrences / sentences)


@step
def _is_witness(survey: _Survey, company: _Company, position: int) -> bool:
    other = np.int64(survey.sides.target[position, WORD])
    links = link_count(survey.lexicon, company.word, other)  # type: ignore[arg-type]
    # A rare witness can be missing from the sample, but not from the links.
    met = max(count_of(survey.meetings, other + 1) * company.scale, links)  # type: ignore[arg-type]
    if links == 0 or links < _MIN_LINKED_SHARE * met:
        return False
    share = link_total(survey.lexicon, other, False) / survey.target_tokens  # type: ignore[arg-type]
    return met >= _MIN_LIFT * share * company.tokens * company.scale


@step
def _need(survey: _Survey, company: _Company) -> float:
    source, witnessed = survey.sides.source, 0
    for position in survey.positions[: company.sentences]:
        witnessed += not is_unlinked(source, position) and (
            _is_witness(survey, company, source[position, FIRST])
            or _is_witness(survey, company, source[position, LAST])
        )
    share = witnessed / (company.sentences + _DOUBT)
    return min(max((share - _OPTIONAL) / (_NEEDED - _OPTIONAL), 0.0), 1.0)


@lean_kernel
def _add_losses(
    survey: _Survey, chains: Chains, words: Array, users: Ragged, boxes: Array, losses: Array
) -> None:
    """`users` has a row for each of `words`: the phrase pairs that hold it."""
    for row in range(len(words)):
        if link_total(survey.lexicon, words[row], True) < _MIN_OCCURRENCES:
            continue
        company = _read_company(survey, chains, words[row : row + 1])
        need = _need(survey, company)
        for pair in users.values[users.offsets[row] : users.offsets[row + 1]]:
            is_lost = need > 0
            for position in range(boxes[pair, 2], boxes[pair, 3]):
                is_lost = is_lost and not _is_witness(survey, company, position)
            losses[pair] += need * is_lost
        for slot in survey.used_slots[: company.tokens]:
            survey.meetings[slot, 0], survey.meetings[slot, 1] = EMPTY, 0


def lost_words(store: PhraseStore, boxes: Array) -> Array:
    """For each phrase pair, its source words that have no witness, weighted by their need of one.

    A row of `boxes` is a pair's source start and end, then its target's.
    """
    sides, lengths = store.bitext.view, boxes[:, 1] - boxes[:, 0]
    held = Ragged.gather(sides.source[:, WORD], boxes[:, 0], lengths).values.astype(np.int64)
    words, counts = np.unique(held, return_counts=True)
    pairs = np.repeat(np.arange(len(boxes)), lengths)[np.argsort(held)]
    survey = _Survey(
        sides,
        store.lexicon.slots,
        store.target_tokens,
        np.empty(TIERS * _SAMPLE, np.int64),
        HashTable.with_room(2 * _MAX_TOKENS_READ).slots,
        np.empty(_MAX_TOKENS_READ, np.int64),
    )
    losses = np.zeros(len(boxes), np.float32)
    users = Ragged.from_lengths(pairs, counts)
    _add_losses(survey, store.occurrences.view, words, users, boxes, losses)
    return losses
