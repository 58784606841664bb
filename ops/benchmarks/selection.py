"""Time and memory of selection from a large pool.

    python ops/benchmarks/selection.py ../shared/data/parallel/es-en-*/train.es

The pool is made by replacing a quarter of the words of real sentences with others from the same
text, so that its lines are neither repeats nor short of rare n-grams.
"""

import argparse
import random
import statistics
import time
from functools import partial
from pathlib import Path

import numpy as np
from measuring import peak_bytes, timed

from crowdmt.arrays.columns import Ragged
from crowdmt.selection.names import STRATEGIES
from crowdmt.selection.pool import Pool

REPLACED = 0.25
BATCH = 1000
SINGLE_PICKS = 200


def made_up_lines(files: list[Path], count: int) -> list[str]:
    lines = [line for file in files for line in file.read_text("utf-8").split("\n") if line]
    draw = random.Random(0)
    words = " ".join(draw.choices(lines, k=50_000)).split()
    return [
        " ".join(draw.choice(words) if draw.random() < REPLACED else word for word in line.split())
        for line in draw.choices(lines, k=count)
    ]


def translate_and_pick(pool: Pool, strategy: str, source: str) -> None:
    pairs = pool.learn([source])
    pool.align(np.array(pairs), Ragged.from_rows([[0, 0, 1, 1]]))
    pool.select(strategy, sentences=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--sentences", type=int, default=1_000_000)
    parser.add_argument("--cpu", action="store_true", help="count CPU time, on a busy machine")
    options = parser.parse_args()
    clock = time.process_time if options.cpu else time.perf_counter

    def seconds(work, *inputs):
        return timed(work, *inputs, clock=clock)[1]

    lines = made_up_lines(options.files, options.sentences + SINGLE_PICKS)
    translated, lines = lines[:SINGLE_PICKS], lines[SINGLE_PICKS:]

    warm = Pool()
    warm.add(lines[:100])
    for strategy in STRATEGIES:
        translate_and_pick(warm, strategy, translated[0])

    pool = Pool()
    words = sum(line.count(" ") + 1 for line in lines)
    print(f"add {len(lines):,} sentences, {words:,} words: {seconds(pool.add, lines):.1f} s")
    for strategy in STRATEGIES:
        batch = seconds(partial(pool.select, strategy, sentences=BATCH))
        single = [seconds(translate_and_pick, pool, strategy, text) for text in translated]
        print(
            f"{strategy}: {BATCH:,} picks in {batch:.2f} s; a translation and then one pick in "
            f"{statistics.median(single) * 1e3:.2f} ms (median), {max(single) * 1e3:.1f} ms (worst)"
        )
        pool.forget(range(pool.learn([]).start))
        pool.release(range(len(pool)))
    print(f"peak memory: {peak_bytes() / 2**30:.2f} GiB")


if __name__ == "__main__":
    main()
