import pytest

from crowdmt.simulation.curves import Point, compare


def run(strategy, seed, *curve):
    return [Point(strategy, seed, n, n, words, 0, bleu, 0) for n, (words, bleu) in enumerate(curve)]


def test_strategies_are_compared_at_equal_words():
    points = run("random", 0, (0, 10), (200, 20), (400, 30))
    points += run("dwds", 0, (0, 10), (100, 19), (200, 40))
    points += run("dwds", 1, (0, 10), (100, 21), (200, 40))
    rows = {(row.strategy, row.words): row for row in compare(points)}
    assert rows["random", 100][2:] == (15, None, None)
    # Student's t for two runs is 12.706, and their standard error is 1.
    assert rows["dwds", 100][2:] == pytest.approx((20, 12.706, 2), abs=1e-3)
    assert rows["dwds", 200].saving is None
