"""How likely each word of a translation is to be right.

A logistic model over the word's posterior in the n-best list (Ueffing and Ney, 2007) and the
evidence for its phrase pair. Its coefficients were fitted on dev sets, where a word is right if
the reference has it.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from crowdmt.arrays.columns import Array
from crowdmt.mt.decoder import Decoder, Reading
from crowdmt.mt.features import PAIR_COLUMNS
from crowdmt.mt.options import BASES
from crowdmt.mt.results import Basis

_SHARPNESS = 1.5
_EVIDENCE = [PAIR_COLUMNS[name] for name in ("forward", "rarity", "copied_name")]
_COEFFICIENTS = np.array([-1.88, 3.54, 0.26, -0.61, 1.91, -2.56, 0.26, 0.49])


def _numbered(words: Sequence[str]) -> list[tuple[str, int]]:
    """Each word with how often it has come before, so that a repeat needs its own support."""
    seen: Counter[str] = Counter()
    numbered = []
    for word in words:
        numbered.append((word, seen[word]))
        seen[word] += 1
    return numbered


def signs(decoder: Decoder, readings: Sequence[Reading], count: int) -> list[Array]:
    """For each of the first `count` readings, a row of predictors for each word."""
    chances = np.exp(_SHARPNESS * (np.array([r.score for r in readings]) - readings[0].score))
    posteriors: dict[tuple[str, int], float] = {}
    for reading, chance in zip(readings, (chances / chances.sum()).tolist(), strict=True):
        for word in _numbered(reading.words):
            posteriors[word] = posteriors.get(word, 0) + chance
    rows = []
    for words, places, lengths, _ in readings[:count]:
        features = decoder.options.candidates.features[places["candidate"]]
        of_phrase = np.column_stack(
            (
                features[:, _EVIDENCE],
                places["basis"] != BASES.index(Basis.LEARNED),
                features[:, PAIR_COLUMNS["lexical_forward"]] / np.maximum(lengths, 1),
                np.log(places["end"] - places["start"]),
            )
        )
        support = [posteriors[word] for word in _numbered(words)]
        rows.append(np.column_stack((np.ones(len(words)), support, of_phrase.repeat(lengths, 0))))
    return rows


def confidences(decoder: Decoder, readings: Sequence[Reading], count: int) -> list[list[float]]:
    """From 0 to 1, for each word of each of the first `count` readings."""
    found = []
    for reading, rows in zip(readings, signs(decoder, readings, count), strict=False):
        places = reading.places
        guards = decoder.batch.guards[places["start"]]
        is_kept = (guards != 0) & (places["end"] == places["start"] + 1)
        is_sure = is_kept | (places["basis"] == BASES.index(Basis.GLOSSARY))
        chances = 1 / (1 + np.exp(-rows @ _COEFFICIENTS))
        found.append(np.where(is_sure.repeat(reading.lengths), 1, chances).tolist())
    return found
