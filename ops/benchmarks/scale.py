"""Wall time and peak memory to learn 1.5 million generated pairs, and the cost of an edit after.

    python ops/benchmarks/scale.py

The pairs are made up, with 20 words a side on average. Words follow a power law with no last word,
so the vocabulary keeps growing as in real text. Half of them depend on the word before, so phrases
recur. A target is its source through a dictionary with two senses a word, with some words dropped,
added and swapped.
"""

import time

import numpy as np
from measuring import arguments, peak_bytes, print_heading, print_row, timed

from crowdmt.mt.alignment.aligner import UNIT_PAIRS
from crowdmt.mt.engine import Engine
from crowdmt.mt.origin import Origin

FEWEST_WORDS, MOST_WORDS = 8, 32
EXPONENT = 1.45
PLATEAU = 15
NOISE = 0.1
EDITS = 500


def ranks(draw, count):
    """A Zipf-Mandelbrot law: a few hundred common words, and an endless tail."""
    return np.minimum(PLATEAU * draw.pareto(EXPONENT - 1, count), 2**40).astype(np.int64)


def as_lines(numbers, lengths, consonants):
    syllables = [consonant + vowel for consonant in consonants for vowel in "aeiou"]

    def spell(number):
        rest, last = divmod(number, len(syllables))
        return syllables[last] + (spell(rest - 1) if rest else "")

    different, places = np.unique(numbers, return_inverse=True)
    words = np.array([spell(number) for number in different.tolist()], object)[places]
    return [" ".join(line) + "." for line in np.split(words, np.cumsum(lengths)[:-1])]


def generate(draw, count):
    lengths = draw.integers(FEWEST_WORDS, MOST_WORDS + 1, count)
    size = lengths.sum()
    source = ranks(draw, size)
    followers = np.flatnonzero(draw.random(size) < 0.5)
    source[followers] = (source[followers - 1] * 31 + draw.integers(4, size=len(followers))) % 997
    target = 2 * source + (draw.random(size) < 2 * NOISE)
    replaced = draw.random(size) < NOISE
    target[replaced] = draw.integers(20, size=replaced.sum())
    swaps = draw.random(size) < NOISE
    swaps[np.cumsum(lengths) - 1] = False
    target = target[np.argsort(np.arange(size) + 1.5 * swaps, kind="stable")]
    return as_lines(source, lengths, "bcdfghjklm"), as_lines(target, lengths, "npqrstvwxz")


def wall(work, *inputs):
    return timed(work, *inputs, clock=time.perf_counter)[1]


def main():
    parser = arguments(__doc__)
    parser.add_argument("--pairs", type=int, default=1_500_000)
    total = parser.parse_args().pairs
    draw = np.random.default_rng(0)
    compiled = Engine("xx", "yy")
    compiled.learn(*generate(draw, 10))
    compiled.translate(generate(draw, 1)[0])

    engine, seconds, vocabulary = Engine("xx", "yy"), 0.0, set()
    print_heading("generated pairs", "different source words", "wall s so far", "peak GiB")
    for start in range(0, total, UNIT_PAIRS):
        sources, targets = generate(draw, min(UNIT_PAIRS, total - start))
        vocabulary.update(word for line in sources for word in line[:-1].split())
        seconds += wall(engine.learn, sources, targets) + wall(engine.revisit)
        peak = peak_bytes() / 2**30
        print_row(f"{start + len(sources):,}", f"{len(vocabulary):,}", seconds, peak)

    sources, targets = generate(draw, EDITS)
    rate = sum(len(line.split()) for line in sources) / timed(engine.translate, sources)[1]
    edits = [
        wall(engine.learn, [source], [target], Origin.EDIT)
        for source, target in zip(sources, targets, strict=True)
    ]
    print_heading("then: words per CPU s", "an edit, median ms", "99th percentile")
    print_row(f"{rate:,.0f}", *(1000 * np.percentile(edits, [50, 99])))


if __name__ == "__main__":
    main()
