"""Runs every kernel once on the sample, so that all of them are compiled and cached.

    python -m crowdmt.rehearsal [PART...]

The parts share few kernels, and take about as long as each other.
"""

import sys

import numpy as np

from crowdmt import sample
from crowdmt.arrays.columns import Ragged
from crowdmt.mt.origin import Origin


def translate(sources: list[str], targets: list[str]) -> None:
    from crowdmt.mt.translator import Translator
    from crowdmt.mt.word_classes import cluster

    translator, (new, *learned) = Translator("es", "en"), sources
    pairs = np.array(translator.add(learned, targets[1:], Origin.CORPUS))
    translator.set_links(pairs, Ragged.from_rows([(0, 0)] * len(pairs)))
    translator.remove(pairs[:1])
    translator.tune([new], targets[:1])
    translator.translate([new])
    translator.alternatives(new)
    translator.explain(new)
    translator.phrase_pairs(new)
    cluster(translator.target_words.encode(targets))


def collect(sources: list[str], targets: list[str]) -> None:
    from crowdmt.crowd.methods import METHODS
    from crowdmt.crowd.panel import Panel
    from crowdmt.mt.alignment.aligner import Aligner
    from crowdmt.mt.alignment.links import Alignments
    from crowdmt.selection.names import STRATEGIES
    from crowdmt.selection.pool import Pool

    aligner = Aligner()
    pairs = aligner.add(sources, targets)
    aligner.accept(pairs, Alignments.from_lines(*aligner.propose(pairs).to_lines()))

    pool = Pool("es")
    pool.add(sources)
    for strategy in STRATEGIES:
        pool.select(strategy, sentences=2)

    panel = Panel()
    for worker, text in enumerate(targets[:2]):
        panel.learn("1", sources[0], str(worker), text)
    panel.set_gold("2", sources[1], targets[1])
    panel.refresh()
    for method in METHODS:
        panel.best("1", method)
        panel.workers(method)
    panel.evidence("0")
    panel.history("0")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (translate, collect)}
    for name in sys.argv[1:] or parts:
        parts[name](*map(list, zip(*sample.load().pool, strict=True)))
