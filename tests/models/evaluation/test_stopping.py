import numpy as np

from crowdmt.evaluation import planning
from crowdmt.evaluation.ranking import ERROR_RATE, critical_value
from crowdmt.evaluation.results import Rating
from crowdmt.evaluation.scoreboard import Scoreboard


def test_the_error_rate_holds_when_looking_after_every_sample():
    samples = np.random.default_rng(0).normal(size=(2000, 1000))
    counts = np.arange(1, 1001)
    means = samples.cumsum(axis=1) / counts
    variances = ((samples**2).cumsum(axis=1) / counts - means**2)[:, 1:]
    statistics = abs(means[:, 1:]) / np.sqrt(variances / counts[:-1])
    ever_wrong = (statistics > critical_value(counts[1:], ERROR_RATE)).any(axis=1).mean()
    assert ERROR_RATE / 3 < ever_wrong <= ERROR_RATE
    assert (statistics > 1.96).any(axis=1).mean() > 0.5


def test_intervals_cover_the_truth_as_often_as_they_say():
    covered = []
    for seed in range(200):
        chance, board = np.random.default_rng(seed), Scoreboard()
        truth, bias = (
            chance.normal(size=(40, 1)) + chance.normal(size=(40, 2)),
            chance.normal(size=8),
        )
        board.learn(
            [
                Rating(str(n), str(system), str(r), chance.normal(truth[n, system] + bias[r]))
                for n in range(40)
                for r in chance.choice(8, 2, replace=False)
                for system in range(2)
            ]
        )
        first, second = board.outcome().systems
        covered.append(first.low < (first.score + second.score) / 2)
    assert 0.9 <= np.mean(covered) <= 0.99


def test_only_systems_whose_place_is_open_are_contested():
    chance, board = np.random.default_rng(0), Scoreboard()
    qualities = {"A": 0, "B": 0, "C": -9}
    board.learn(
        [Rating(str(n), s, "x", chance.normal(q)) for n in range(60) for s, q in qualities.items()]
    )
    assert planning.contested(board.outcome(), ["A", "B", "C"]) == ["A", "B"]
    assert planning.contested(board.outcome(), ["A", "C"]) == []
    assert planning.contested(board.outcome(), ["A", "C", "unrated"]) == ["A", "C", "unrated"]


def test_new_segments_come_before_second_opinions_and_identical_ones_last():
    turns = planning.turns(np.array([2] * 20 + [1]), rounds=3, seed=0)
    assert turns[:20].max() < turns[20].min()
    assert 3 <= (turns[:20, 1] < 21).sum() <= 5
    assert turns[:20, 0].max() < turns[:20, 2].min()
