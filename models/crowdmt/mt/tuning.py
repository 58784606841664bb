"""Fitting the weights: decode, add the n-best lists to those so far, optimise, and repeat."""

from collections.abc import Callable, Sequence

import numpy as np

from crowdmt.arrays.columns import Array, Ragged
from crowdmt.arrays.table import row_keys
from crowdmt.errors import InputError
from crowdmt.mt.decoder import Decoder, Effort
from crowdmt.mt.expected_bleu import Lists, log_bleu, maximise, statistics
from crowdmt.mt.features import DEFAULT_WEIGHTS, as_vector
from crowdmt.mt.knowledge import Knowledge
from crowdmt.text.tokens import words

ROUNDS = 6
LIST_SIZE = 60
MAX_WORDS = 60_000
_LONGEST = 200
_SHARPNESS = 6.0
_STEP = 0.6
_STIFFNESS_PER_WORD = 60.0
# The beam's threshold is in units of score, so these weights keep their total size.
_SCALE_SETTERS = np.isin(
    list(DEFAULT_WEIGHTS),
    [name for name in DEFAULT_WEIGHTS if name.endswith(("model", "forward", "backward"))],
)


def choose_pairs(
    knowledge: Knowledge, sources: Sequence[str], references: Sequence[Sequence[str]], seed: int
) -> tuple[list[str], list[Sequence[str]]]:
    """The pairs that can tell weights apart, sampled if they have over `MAX_WORDS` words.

    A sentence that has been learned would teach the weights to trust any long phrase.
    """
    lengths = np.array([len(words(source)) for source in sources], np.int64)
    rows = [[text for text in row if words(text)] for row in references]
    is_new = [pair is None for pair in knowledge.pairs.known(sources)]
    usable = [i for i, size in enumerate(lengths) if 0 < size <= _LONGEST and rows[i] and is_new[i]]
    if not usable:
        raise InputError(
            f"nothing to tune on: every pair is blank, already learned or over {_LONGEST} words"
        )
    shuffled = np.random.default_rng(abs(seed)).permutation(usable)
    chosen = np.sort(shuffled[np.cumsum(lengths[shuffled]) <= MAX_WORDS]).tolist()
    return [sources[index] for index in chosen], [rows[index] for index in chosen]


class TuningSet:
    """Sentences whose options are gathered once, with every translation met so far."""

    def __init__(
        self,
        knowledge: Knowledge,
        sources: Sequence[str],
        references: Sequence[Sequence[str]],
        effort: Effort,
    ) -> None:
        self._decoder = Decoder(knowledge, sources, effort)
        ids = self._decoder.batch.target_ids
        self._references = [
            Ragged.from_rows([ids(words(text)) for text in row]) for row in references
        ]
        self.words = sum(len(row.row(0)) for row in self._references)
        self._met: list[set[int]] = [set() for _ in sources]
        self._features: list[list[Array]] = [[] for _ in sources]
        self._statistics: list[list[Array]] = [[] for _ in sources]

    def decode(self, weights: Array, count: int) -> Array:
        """Add each sentence's best translations; return the summed statistics of the firsts."""
        self._decoder.weigh(weights)
        return np.sum([self._decode(index, count) for index in range(len(self._met))], axis=0)  # type: ignore[no-any-return]

    def _decode(self, index: int, count: int) -> Array:
        candidates, places, _ = self._decoder.options
        found = self._decoder.derive(index, count)
        used, offsets = places[found.options.values], found.options.offsets
        phrases = candidates.words.take(used["candidate"])
        counts = statistics(
            Ragged(phrases.values, phrases.offsets[offsets]), self._references[index]
        )
        static = np.column_stack((candidates.features[used["candidate"]], used["features"]))
        features = np.column_stack((found.features, np.add.reduceat(static, offsets[:-1])))
        keys = row_keys(found.options).tolist()
        is_new = [key not in self._met[index] for key in keys]
        self._met[index].update(keys)
        self._features[index].append(features[is_new].astype(np.float32))
        self._statistics[index].append(counts[is_new])
        return counts[0]  # type: ignore[no-any-return]

    def lists(self) -> Lists:
        features = [np.concatenate(parts) for parts in self._features]
        sizes = np.array([len(rows) for rows in features])
        return Lists(
            # Only differences within a sentence matter, and they lose less to rounding.
            np.concatenate([rows - rows[0] for rows in features]),
            np.concatenate([part for parts in self._statistics for part in parts]),
            np.cumsum(sizes) - sizes,
        )


def fit(
    sets: Sequence[TuningSet],
    start: dict[str, float],
    rounds: int = ROUNDS,
    progress: Callable[[int, int], None] | None = None,
) -> dict[str, float]:
    """Fitted weights, or `start` if they decode no better."""
    weights, anchor = as_vector(start), as_vector(DEFAULT_WEIGHTS)
    # The less text there is, the closer the weights stay to the defaults.
    stiffness = _STIFFNESS_PER_WORD / sum(each.words for each in sets)
    gauge = _SCALE_SETTERS / _SCALE_SETTERS.sum()
    before = sum(log_bleu(each.decode(weights, LIST_SIZE))[0] for each in sets)
    after = before
    weights = weights - (weights - anchor) @ gauge * _SCALE_SETTERS
    for done in range(1, rounds + 1):
        lists = [each.lists() for each in sets]
        best = maximise(lists, _SHARPNESS * weights, _SHARPNESS * anchor, stiffness, _SCALE_SETTERS)
        # The lists' optimum overshoots, since they lack what other weights would bring up.
        weights += _STEP * (best / _SHARPNESS - weights)
        count = LIST_SIZE if done < rounds else 1
        after = sum(log_bleu(each.decode(weights, count))[0] for each in sets)
        if progress:
            progress(done, rounds)
    return dict(zip(DEFAULT_WEIGHTS, weights.tolist(), strict=True)) if after > before else start
