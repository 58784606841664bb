"""One batch of sentences, from its options to spelled translations."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from crowdmt.arrays.columns import Array, Ragged
from crowdmt.mt.batch import Batch
from crowdmt.mt.derivations import MAX_JUMP, Derivations, Text, decode, make_lattice
from crowdmt.mt.features import MODELS, as_vector, split_vector
from crowdmt.mt.hypotheses import OPTION, Scorer
from crowdmt.mt.kneser_ney import score_fragments
from crowdmt.mt.knowledge import Knowledge
from crowdmt.mt.options import gather_options
from crowdmt.mt.sampling import Sampling
from crowdmt.mt.search import Beam
from crowdmt.text.casing import is_shouted
from crowdmt.text.tokens import Tokens, is_placeholder, tokenise

_BRACKETS = "()[]\uff08\uff09"


class Effort(NamedTuple):
    """What is traded between speed and quality."""

    beam: Beam = Beam()
    sampling: Sampling = Sampling()


class Reading(NamedTuple):
    """One translation of one sentence."""

    words: list[str]
    places: Array  # the options used, in target order
    lengths: list[int]  # of each one's target
    score: float


class Decoder:
    """Valid until the knowledge changes, and for one thread."""

    def __init__(self, knowledge: Knowledge, sentences: Sequence[str], effort: Effort) -> None:
        self.knowledge, self._beam = knowledge, effort.beam
        self.batch = batch = Batch(knowledge, sentences)
        self.options = gather_options(knowledge, batch, effort.sampling)
        candidates, places = self.options.candidates, self.options.places
        language = knowledge.language_model
        models = language.words, language.classes, knowledge.store.operations
        self._models = tuple(model.view() for model in models)
        self._tokens = candidates.words, language.classify(candidates.words), candidates.operations
        self._out_of_context = np.array(list(map(score_fragments, self._models, self._tokens)))
        self._longest = int((places["end"] - places["start"]).max(initial=1))
        self._reach = self._reaches()
        longest_sentence = int((batch.ends - batch.starts).max(initial=0))
        self._lattice = make_lattice(longest_sentence, self._longest, effort.beam)
        self.weigh(as_vector(knowledge.weights))

    def _reaches(self) -> Array:
        """Words are not moved across the end of a sentence, a tag or a bracket."""
        batch = self.batch
        positions = np.arange(len(batch.ids))
        guarded = np.flatnonzero(batch.guards).tolist()
        tags = [p for p in guarded if batch.words[p][0] in "<[" and is_placeholder(batch.words[p])]
        marks = np.flatnonzero(batch.is_mark).tolist()
        brackets = [p for p in marks if batch.words[p] in _BRACKETS]
        walls = np.sort(np.concatenate((batch.ends, np.array(tags + brackets, np.int64))))
        return np.minimum(positions + MAX_JUMP, walls[np.searchsorted(walls, positions)])

    def weigh(self, weights: Array, bonuses: Array | float = 0.0) -> None:
        """Score and sort the options under these weights, with a bonus for each place."""
        candidates, places = self.options.candidates, self.options.places
        search_weights, pair_weights, place_weights = split_vector(weights)
        chosen = places["candidate"]
        scores = np.einsum("ij,j->i", candidates.features, pair_weights)[chosen] + bonuses
        scores += np.einsum("ij,j->i", places["features"], place_weights)
        estimates = (
            scores + np.einsum("i,ij->j", search_weights[:MODELS], self._out_of_context)[chosen]
        )
        width = self._longest + 1
        spans = places["start"].astype(np.int64) * width + places["end"] - places["start"] - 1
        # One sort of integers does for span and falling estimate together.
        ranks = np.clip(np.round(-estimates * 2**12), -(2**30), 2**30).astype(np.int64)
        self._order = np.argsort((spans << 32) + ranks, kind="stable")
        options = np.empty(len(places), OPTION)
        for field in ("start", "end", "candidate"):
            options[field] = places[field][self._order]
        options["score"], options["estimate"] = scores[self._order], estimates[self._order]
        sizes = np.bincount(spans, minlength=len(self.batch.ids) * width)
        self._first_options = (np.cumsum(sizes) - sizes).reshape(-1, width)
        self._scorer = Scorer(
            self._models,  # type: ignore[arg-type]
            self._tokens,
            candidates.cursors,
            candidates.orientations,
            options,
            search_weights,
            self.knowledge.store.length_ratio,
        )

    def derive(self, index: int, count: int) -> Derivations:
        """A sentence's best derivations, as rows of indices into `options.places`."""
        return self._derive(slice(index, index + 1), count)

    def _derive(self, sentences: slice, count: int) -> Derivations:
        starts, ends = self.batch.starts[sentences], self.batch.ends[sentences]
        text = Text(starts, ends, self._first_options, self._reach)
        found = decode(self._scorer, text, self._beam, self._lattice, count)
        places = Ragged(self._order[found.options.values], found.options.offsets)
        return Derivations(places, found.features, found.scores)

    def read(self, index: int, count: int) -> list[Reading]:
        readings = self._readings(self.derive(index, count))
        if count == 1 and not readings[0].words:
            return self.read(index, 2)[:1]
        # Any one word may be dropped, but not all of them.
        return [reading for reading in readings if reading.words] or readings

    def read_best(self) -> list[Reading]:
        """One reading for each sentence, searched in one call, which other threads run beside."""
        readings = self._readings(self._derive(slice(None), 1))
        return [best if best.words else self.read(i, 2)[0] for i, best in enumerate(readings)]

    def _readings(self, found: Derivations) -> list[Reading]:
        places = self.options.places[found.options.values]
        phrases = self.options.candidates.words.take(places["candidate"])
        words, lengths = self.batch.target_words(phrases.values), phrases.lengths().tolist()
        word_starts = phrases.offsets.tolist()
        rows = zip(pairwise(found.options.offsets.tolist()), found.scores.tolist(), strict=True)
        return [
            Reading(words[word_starts[a] : word_starts[b]], places[a:b], lengths[a:b], score)
            for (a, b), score in rows
        ]

    def spell(self, index: int, reading: Reading) -> Tokens:
        folded = self.batch.words[self.batch.starts[index] : self.batch.ends[index]]
        spelled = self.knowledge.surface.spell(reading.words, self.batch.tokens[index], folded)
        if self.options.terms:
            self._spell_terms(index, reading, spelled)
        return spelled

    def source_tokens(self, index: int, start: int, end: int) -> Tokens:
        """The words between two positions of the batch, as they were written."""
        tokens, gaps = self.batch.tokens[index]
        start, end = start - self.batch.starts[index], end - self.batch.starts[index]
        return Tokens(tokens[start:end], ["", *gaps[start + 1 : end], ""])

    def _spell_terms(self, index: int, reading: Reading, spelled: Tokens) -> None:
        first = 0
        for place, length in zip(reading.places, reading.lengths, strict=True):
            if term := self.options.terms.get(place["start"]):
                tokens, gaps = (
                    self.source_tokens(index, place["start"], place["end"])
                    if term.target is None
                    else tokenise(term.target)
                )
                opens = not any(word.isalnum() for word in reading.words[:first])
                if term.target and is_shouted(self.batch.tokens[index].tokens):
                    tokens = [t if is_placeholder(t) else t.upper() for t in tokens]
                elif opens and term.target and tokens[0].islower():
                    tokens[0] = spelled.tokens[first][0] + tokens[0][1:]
                spelled.tokens[first : first + length] = tokens
                spelled.gaps[first + 1 : first + length] = gaps[1:-1]
            first += length
