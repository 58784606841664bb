"""The tuner's two experiments on a private translator: new weights, and test quality."""

from collections.abc import Sequence

import xxhash

from crowdmt.errors import InputError
from crowdmt.evaluation.metrics import intervals, score
from crowdmt.mt.translator import Translator
from crowdmt.text.tokens import normalise
from crowdmt_streams.events.tuning import HeldRow, Quality, Trial

JUDGED_ONE_IN = 3
FEWEST_JUDGED = 20
"""With fewer sentences to judge on, chance would choose the weights."""


def unlearned(translator: Translator, rows: Sequence[HeldRow]) -> list[HeldRow]:
    known = translator.pairs.known([row.source for row in rows])
    return [row for row, pair in zip(rows, known, strict=True) if pair is None]


def reference_columns(rows: Sequence[Sequence[str]]) -> list[list[str]]:
    """One list for each reference. A row with fewer repeats its last, which changes no score."""
    most = max(map(len, rows))
    return [[row[min(i, len(row) - 1)] for row in rows] for i in range(most)]


def _translated(
    translator: Translator, rows: Sequence[HeldRow]
) -> tuple[list[str], list[list[str]], str]:
    output = translator.translate([row.source for row in rows])
    return output, reference_columns([row.references for row in rows]), translator.target_language


def bleu_on(translator: Translator, rows: Sequence[HeldRow]) -> float:
    return score(*_translated(translator, rows)).bleu


def try_new_weights(translator: Translator, dev: Sequence[HeldRow], seed: int) -> Trial | None:
    """Fit weights, and leave them in `translator` only if they are better. None: too few pairs."""
    dev = unlearned(translator, dev)
    judged = [row for row in dev if _is_judged(row)]
    fitted = [row for row in dev if not _is_judged(row)]
    if len(judged) < FEWEST_JUDGED:
        return None
    try:
        new = translator.tune([r.source for r in fitted], [r.references for r in fitted], seed)
    except InputError:
        return None
    old, before = translator.weights, bleu_on(translator, judged)
    translator.weights = new
    after = bleu_on(translator, judged)
    if after <= before:
        translator.weights = old
    return Trial(len(fitted), len(judged), before, after, kept=after > before)


def _is_judged(row: HeldRow) -> bool:
    # By the text, so that no earlier trial was fitted to it either, however the set has grown.
    return xxhash.xxh3_64_intdigest(normalise(row.source).encode()) % JUDGED_ONE_IN == 0


def measure(translator: Translator, test: Sequence[HeldRow]) -> Quality | None:
    rows = unlearned(translator, test)
    if not rows:
        return None
    scored = _translated(translator, rows)
    scores, spread = score(*scored), intervals(*scored)
    left_out = len(test) - len(rows)
    return Quality(len(rows), left_out, scores.bleu, spread.bleu, scores.chrf, spread.chrf)
