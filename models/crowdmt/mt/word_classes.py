"""Word classes by the exchange algorithm (Kneser and Ney, 1993).

Each word in turn moves to the class that most raises the likelihood of a class bigram model,
which is the sum of n log n over class bigrams less twice the sum of n log n over classes.
"""

from typing import NamedTuple

import numpy as np

from crowdmt.arrays.columns import Array, Ragged
from crowdmt.arrays.kernel import lean_kernel, step

UNCLASSED = 0
CLASSES = 160
ROUNDS = 4
MIN_COUNT = 2
_BOUNDARY_CLASS = 1
_FIRST_FREE_CLASS = 2


class _Clustering(NamedTuple):
    classes: Array  # by word
    bigrams: Array  # [side, class, class of the neighbour on that side]
    sizes: Array  # tokens in each class
    n_log_n: Array
    neighbours: Array  # [side, class]: of the word being moved
    gains: Array


@step
def _move(clustering: _Clustering, to: int, count: int, sign: int) -> None:
    clustering.sizes[to] += sign * count
    for side in range(2):
        for other in range(len(clustering.sizes)):
            change = sign * clustering.neighbours[side, other]
            clustering.bigrams[side, to, other] += change
            clustering.bigrams[1 - side, other, to] += change


@step
def _best_class(clustering: _Clustering, count: int) -> int:
    _, bigrams, sizes, n_log_n, neighbours, gains = clustering
    for to in range(len(sizes)):
        gains[to] = 2 * (n_log_n[sizes[to]] - n_log_n[sizes[to] + count])
    for side in range(2):
        for other in range(len(sizes)):
            if neighbours[side, other]:
                for to in range(len(sizes)):
                    before = bigrams[1 - side, other, to]
                    gains[to] += n_log_n[before + neighbours[side, other]] - n_log_n[before]
    best = _FIRST_FREE_CLASS
    for to in range(_FIRST_FREE_CLASS, len(sizes)):
        if gains[to] > gains[best]:
            best = to
    return best


@lean_kernel
def _exchange(clustering: _Clustering, text: Array, positions: Ragged, movable: Array) -> None:
    classes, neighbours = clustering.classes, clustering.neighbours
    for word in movable:
        for other in range(neighbours.shape[1]):
            neighbours[0, other] = neighbours[1, other] = 0
        start, end = positions.offsets[word], positions.offsets[word + 1]
        for index in range(start, end):
            for side in range(2):
                neighbour = text[positions.values[index] + 2 * side - 1]
                if neighbour != word:
                    neighbours[side, classes[neighbour]] += 1
        for sign in range(-1, 2, 2):
            if sign > 0:
                classes[word] = _best_class(clustering, end - start)
            _move(clustering, classes[word], end - start, sign)


def cluster(rows: Ragged) -> Array:
    """The class of each word id up to the highest in `rows`; rare words are `UNCLASSED`."""
    boundary = int(rows.values.max(initial=0)) + 1
    text = np.insert(rows.values, rows.offsets, boundary)
    counts = np.bincount(text)
    by_frequency = np.argsort(-counts[:boundary], kind="stable")
    movable = by_frequency[counts[by_frequency] >= MIN_COUNT]
    classes = np.full(boundary + 1, UNCLASSED, np.int32)
    classes[boundary] = _BOUNDARY_CLASS
    classes[movable] = _FIRST_FREE_CLASS + np.arange(len(movable)) % (CLASSES - _FIRST_FREE_CLASS)

    # A word next to itself says nothing about which class suits it.
    cells = (classes[text[1:]] * CLASSES + classes[text[:-1]])[text[1:] != text[:-1]]
    before = np.bincount(cells, minlength=CLASSES**2).reshape(CLASSES, CLASSES)
    n = np.arange(2 * len(text), dtype=np.float64)
    clustering = _Clustering(
        classes,
        np.array([before, before.T]),
        np.bincount(classes[text], minlength=CLASSES),
        n * np.log(np.maximum(n, 1)),
        np.zeros((2, CLASSES), np.int64),
        np.zeros(CLASSES),
    )
    positions = Ragged.from_lengths(np.argsort(text, kind="stable"), counts)
    for _ in range(ROUNDS):
        _exchange(clustering, text, positions, movable)
    return classes[:boundary]
