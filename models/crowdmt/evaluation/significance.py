"""BLEU and chrF of several systems, each tested against the first (Koehn, 2004)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class SystemMetrics:
    system: str
    bleu: float
    bleu_p: float | None
    """The p-value of its difference from the first system, which has none itself."""
    chrf: float
    chrf_p: float | None


@dataclass(frozen=True)
class Metrics:
    systems: list[SystemMetrics]
    bleu_signature: str
    chrf_signature: str


def paired_bootstrap(
    outputs: Mapping[str, Sequence[str]], references: Sequence[Sequence[str]], language: str
) -> Metrics:
    """The figures of `sacrebleu --paired-bs`."""
    from sacrebleu.significance import PairedTest

    from crowdmt.evaluation.metrics import bleu_and_chrf

    metrics = dict(zip(("bleu", "chrf"), bleu_and_chrf(language), strict=True))
    signatures, results = PairedTest(list(outputs.items()), metrics, references, test_type="bs")()
    bleu, chrf = (
        [
            # sacreBLEU gives its least p-value, not its greatest, where there is no difference.
            (float(row.score), row.p_value and (1.0 if row.score == rows[0].score else row.p_value))
            for row in rows
        ]
        for rows in (results[name] for name in signatures)
    )
    systems = [SystemMetrics(name, *bleu[n], *chrf[n]) for n, name in enumerate(outputs)]
    return Metrics(systems, *map(str, signatures.values()))
