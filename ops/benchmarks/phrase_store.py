"""Two designs for the phrase store: every phrase pair counted in a hash table, against the index.

    python ops/benchmarks/phrase_store.py

The table here is a lower bound on that design: a key and a count for each pair, with no words,
orientations or provenance, and no way to list a source phrase's translations.
"""

import numba
import numpy as np
from measuring import arguments, print_heading, print_row, read_lines, timed

from crowdmt.arrays.table import HashTable, combine, insert
from crowdmt.mt.bitext import WORD, is_unlinked
from crowdmt.mt.engine import Engine
from crowdmt.mt.extraction import is_consistent, linked_span
from crowdmt.mt.occurrences import Occurrences
from crowdmt.mt.sampling import MAX_SOURCE_WORDS, MAX_TARGET_WORDS, MAX_UNLINKED_EDGE

PAIRS_PER_TOKEN = 10  # room reserved in the table
BYTES_PER_KEY = 16


@numba.njit
def count_targets(slots, key, target, first, last):
    for start in range(first, first - MAX_UNLINKED_EDGE - 1, -1):
        if start < first and not is_unlinked(target, start):
            break
        pair = key
        for end in range(start + 1, min(last + MAX_UNLINKED_EDGE, start + MAX_TARGET_WORDS) + 1):
            if end > last and not is_unlinked(target, end - 1):
                break
            pair = combine(pair, target[end - 1, WORD])
            if end >= last:
                slots[insert(slots, pair), 1] += 1


@numba.njit
def count_all(slots, sides):
    for start in range(len(sides.source)):
        key = 1
        for end in range(start + 1, start + MAX_SOURCE_WORDS + 1):
            if sides.source[end - 1, WORD] < 0:
                break
            key = combine(key, sides.source[end - 1, WORD])
            first, last = linked_span(sides, start, end)
            if first < last and is_consistent(sides, start, end, first, last):
                count_targets(slots, combine(key, -1), sides.target, first, last)


def main():
    data = arguments(__doc__).parse_args().data / "parallel"
    print_heading(
        *["data", "different phrase pairs", "table, bytes a source token", "CPU s"],
        *["index, bytes a source token", "CPU s"],
    )
    for corpus in ("es-en-tatoeba", "es-en-news"):
        engine = Engine("es", "en")
        pairs = np.array(
            engine.learn(*(read_lines(data / corpus / f"train.{e}") for e in ("es", "en")))
        )
        bitext = engine.translator.store.bitext
        tokens, sides = bitext.source.lengths(pairs).sum(), bitext.view
        table, index = HashTable.with_room(PAIRS_PER_TOKEN * tokens), Occurrences()
        count_all(table.slots, sides._replace(source=sides.source[:0]))
        counting = timed(count_all, table.slots, sides)[1]
        indexing = timed(index.count, bitext.source, pairs, np.zeros_like(pairs), 1)[1]
        # Both designs keep the linked corpus, to undo a pair. Empty slots are left out of both.
        index_bytes = BYTES_PER_KEY * len(index.heads) + index.view.links.nbytes
        table_bytes = BYTES_PER_KEY * len(table)
        print_row(
            corpus,
            f"{len(table):,}",
            table_bytes / tokens,
            counting,
            index_bytes / tokens,
            indexing,
        )


if __name__ == "__main__":
    main()
