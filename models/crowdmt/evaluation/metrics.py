"""BLEU and chrF through sacreBLEU (Post, "A Call for Clarity in Reporting BLEU Scores", 2018)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sacrebleu.metrics import BLEU, CHRF

from crowdmt.errors import InputError

# sacreBLEU's word splitter for Japanese is a separate download, and it has none for the others.
_SCORED_BY_CHARACTER = frozenset(
    ["ja", "jpn", "th", "tha", "lo", "lao", "km", "khm", "my", "mya", "bo", "bod", "dz", "dzo"]
)
_CHINESE = frozenset(["zh", "zho", "cmn", "yue", "wuu"])
RESAMPLES = 1000

References = Sequence[Sequence[str]]
"""One sequence for each reference file, each as long as the translations."""


@dataclass(frozen=True)
class Scores:
    bleu: float
    chrf: float
    bleu_signature: str
    chrf_signature: str


@dataclass(frozen=True)
class Intervals:
    """Where each score falls in 95% of resampled test sets of this size."""

    sentences: int
    bleu: tuple[float, float]
    chrf: tuple[float, float]


def tokeniser_for(language: str) -> str:
    """The value of `sacrebleu --tokenize` that suits a language tag such as `zh-Hant`."""
    primary = language.replace("_", "-").split("-")[0].lower()
    if primary in _CHINESE:
        return "zh"
    return "char" if primary in _SCORED_BY_CHARACTER else "13a"


def score(
    hypotheses: Sequence[str], references: References, target_language: str, lowercase: bool = False
) -> Scores:
    """Corpus scores. `lowercase` is sacreBLEU's `--lowercase --chrf-lowercase`."""
    _check(hypotheses, references)
    bleu, chrf = bleu_and_chrf(target_language, lowercase)
    return Scores(
        bleu.corpus_score(hypotheses, references).score,
        chrf.corpus_score(hypotheses, references).score,
        str(bleu.get_signature()),
        str(chrf.get_signature()),
    )


def intervals(
    hypotheses: Sequence[str], references: References, target_language: str, lowercase: bool = False
) -> Intervals:
    """Bootstrap intervals (Koehn, 2004), seeded so that a report can be repeated."""
    _check(hypotheses, references)
    bleu, chrf = (
        tuple(np.percentile(resample(metric, hypotheses, references), [2.5, 97.5]).tolist())
        for metric in bleu_and_chrf(target_language, lowercase)
    )
    return Intervals(len(hypotheses), bleu, chrf)


def bleu_and_chrf(language: str, lowercase: bool = False) -> tuple[Any, Any]:
    bleu = BLEU(lowercase=lowercase, tokenize=tokeniser_for(language), force=True)
    return bleu, CHRF(lowercase=lowercase)


def resample(
    metric: Any, hypotheses: Sequence[str], references: References, seed: int = 0
) -> list[float]:
    """A sacreBLEU metric's score on each of many test sets drawn from this one."""
    # sacreBLEU's own bootstrap takes its seed from the environment and gives only a half-width.
    statistics = np.array(metric._extract_corpus_statistics(hypotheses, references))
    draws = np.random.default_rng(seed).integers
    samples = (statistics[draws(len(statistics), size=len(statistics))] for _ in range(RESAMPLES))
    return [metric._compute_score_from_stats(rows.sum(axis=0).tolist()).score for rows in samples]


def _check(hypotheses: Sequence[str], references: References) -> None:
    if not hypotheses or not references:
        raise InputError("There is nothing to score: give at least one line and its reference.")
    for number, reference in enumerate(references, 1):
        if len(reference) != len(hypotheses):
            raise InputError(
                f"Reference {number} has {len(reference):,} lines, "
                f"but there are {len(hypotheses):,} translations."
            )
