import copy
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdmt.errors import InputError
from crowdmt.evaluation.experts import compare
from crowdmt.evaluation.protocols import MAX_SYSTEMS, METHODS, Kind
from crowdmt.evaluation.results import Rating
from crowdmt.evaluation.scoreboard import Scoreboard
from crowdmt.formats.options import ReadOptions
from crowdmt.formats.ratings import read_expert_scores, read_ratings

ANY_RATINGS = st.lists(
    st.builds(
        Rating,
        st.sampled_from("12345"),
        st.sampled_from("ABC"),
        st.sampled_from("xyz"),
        st.sampled_from([-1e12, -3.0, 0.0, 0.1, 1.0, 5.0, 100.0]),
        st.sampled_from([Kind.PLAIN, Kind.PLAIN, *Kind]),
        st.none(),
    ),
    max_size=30,
)


def board_of(ratings, **options):
    board = Scoreboard(**options)
    board.learn(ratings)
    return board


def scores(ratings, method="model", **options):
    return {row.system: row.score for row in board_of(ratings, **options).outcome(method).systems}


def crowd(qualities, segments=80, raters="pqr", seed=0):
    """Simulated raters who all score every translation."""
    chance = np.random.default_rng(seed)
    truth = {(n, s): chance.normal(q, 1) for n in range(segments) for s, q in qualities.items()}
    return [
        Rating(str(segment), system, rater, chance.normal(value, 0.5))
        for (segment, system), value in truth.items()
        for rater in raters
    ]


@given(ANY_RATINGS, st.sampled_from(METHODS))
def test_any_ratings_give_finite_scores_in_order(ratings, method):
    outcome = board_of(ratings).outcome(method)
    plain = [rating for rating in ratings if rating.kind is Kind.PLAIN]
    assert {row.system for row in outcome.systems} == {rating.system for rating in plain}
    assert {(row.segment_id, row.system) for row in outcome.segments} == {r[:2] for r in plain}
    assert all(-np.inf < row.low <= row.score <= row.high < np.inf for row in outcome.systems)
    assert (np.diff([row.score for row in outcome.systems]) <= 0).all()
    assert all(0 <= row.reliability <= 1 for row in outcome.raters)
    if method != "z":
        lowest, highest = outcome.scale
        assert all(lowest - 0.01 <= row.score <= highest + 0.01 for row in outcome.segments)
    assert not outcome.can_stop


@given(ANY_RATINGS, ANY_RATINGS)
def test_forgetting_a_snapshot_and_one_at_a_time_change_nothing(ratings, others):
    board = Scoreboard()
    for rating in ratings:
        board.learn([rating])
    board.outcome()
    board.forget(board.learn(others))
    restored = Scoreboard.from_state(copy.deepcopy(board.state()))
    assert len(restored) == len(ratings)
    assert restored.outcome().systems == board_of(ratings).outcome().systems


def test_the_baselines_are_means_of_segment_means():
    ratings = [
        *(Rating("1", "A", "x", 10), Rating("1", "A", "y", 2), Rating("2", "A", "x", 30)),
        *(Rating("1", "B", "x", 20), Rating("1", "B", "y", 4)),
    ]
    assert scores(ratings, "mean") == {"A": 18, "B": 12}
    step = 1.5**0.5
    assert scores(ratings, "z") == pytest.approx({"A": ((-step - 1) / 2 + step) / 2, "B": 0.5})


def test_a_rater_s_own_use_of_the_scale_hardly_matters():
    ratings = crowd({"A": 0.5, "B": 0, "C": -0.5})
    bent = [r._replace(score=np.exp(r.score) + 50) if r.rater == "p" else r for r in ratings]
    first, second = (board_of(given).outcome().segments for given in (ratings, bent))
    assert np.corrcoef([[row.score for row in rows] for rows in (first, second)])[0, 1] > 0.999


def test_a_system_gains_nothing_from_easy_segments():
    ratings = [
        rating._replace(score=rating.score + 4 * (int(rating.segment_id) < 40))
        for rating in crowd({"good": 0.8, "lucky": 0, "other": 0})
        if rating.system != "lucky" or int(rating.segment_id) < 48
    ]
    assert next(iter(scores(ratings, "z"))) == "lucky"
    assert next(iter(scores(ratings))) == "good"


def test_careless_raters_are_flagged_and_weigh_less():
    ratings, chance = crowd({"A": 1, "B": 0}), np.random.default_rng(1)
    items = [rating for rating in ratings if rating.rater == "p"]
    ratings += [rating._replace(rater="random", score=chance.normal()) for rating in items]
    ratings += [rating._replace(rater="lazy", score=1) for rating in items]
    rows = {row.rater: row for row in board_of(ratings).outcome().raters}
    assert "disagrees" in rows["random"].flags and "constant" in rows["lazy"].flags
    assert not rows["p"].flags and rows["p"].reliability > 0.6 > 0.2 > rows["random"].reliability
    assert rows["p"].weight > 2 * rows["random"].weight > 2 * rows["lazy"].weight


def test_controls_judge_the_rater_and_not_the_system():
    ratings = crowd({"A": 1, "B": 0})
    controls = [
        rating._replace(score=rating.score + (1 if rating.rater == "p" else -1), kind=Kind.DEGRADED)
        for rating in ratings[:30]
    ]
    repeats = [rating._replace(kind=Kind.REPEAT) for rating in ratings[:3]]
    outcome = board_of(ratings + controls + repeats).outcome()
    rows = {row.rater: (row.controls, row.controls_passed, row.flags) for row in outcome.raters}
    assert rows == {"p": (11, 1, ("fails-controls",)), "q": (11, 11, ()), "r": (11, 11, ())}
    assert scores(ratings + controls, "mean") == scores(ratings, "mean")


def test_a_blocked_rater_counts_for_nothing_until_unblocked():
    ratings = crowd({"A": 1, "B": 0}, segments=10)
    board = board_of(ratings)
    before = board.outcome().systems
    board.set_blocked("r", True)
    assert (
        board.outcome().systems == board_of([r for r in ratings if r[2] != "r"]).outcome().systems
    )
    board.set_blocked("r", False)
    assert board.outcome().systems == before


def test_lower_scores_can_be_better():
    ratings = crowd({"A": 3, "B": 1})
    ranked = scores(ratings, lower_is_better=True)
    assert list(ranked) == ["B", "A"] and ranked == pytest.approx(scores(ratings), abs=1e-3)


def test_clusters_part_only_what_differs():
    outcome = board_of(crowd({"A": 3, "B": 0, "C": 0, "D": -3})).outcome()
    places = {r.system: (r.cluster, r.best_rank, r.worst_rank) for r in outcome.systems}
    assert places == {"A": (1, 1, 1), "B": (2, 2, 3), "C": (2, 2, 3), "D": (3, 4, 4)}
    assert outcome.unsettled == [("B", "C")] and not outcome.can_stop


def test_equal_systems_end_as_a_tie():
    outcome = board_of(crowd({"A": 0, "B": 0}, segments=3000, raters="p")).outcome()
    assert outcome.can_stop and not outcome.beats


def test_curves_give_the_share_at_each_score_or_better():
    ratings = [Rating(str(n), "A", "x", score) for n, score in enumerate([5, 3, 3, 1])]
    assert board_of(ratings).outcome().curves == {"A": [(5, 0.25), (3, 0.75), (1, 1)]}


def test_bad_ratings_are_refused_whole():
    board = Scoreboard()
    with pytest.raises(InputError, match="must be a number"):
        board.learn([Rating("1", "A", "x", 1), Rating("1", "B", "x", float("nan"))])
    with pytest.raises(InputError, match="at most"):
        board.learn([Rating("1", str(n), "x", 1) for n in range(MAX_SYSTEMS + 1)])
    assert not len(board) and not board.systems


def test_the_published_measures():
    crowd_scores = {("1", "A"): 5, ("1", "B"): 3, ("1", "C"): 1, ("2", "A"): 2, ("2", "B"): 4}
    outcome = board_of([Rating(*item, "x", s) for item, s in crowd_scores.items()]).outcome("mean")
    experts = [("1", "A", 4), ("1", "B", 3), ("1", "C", 2), ("2", "A", 3), ("2", "B", 3)]
    agreement = compare(outcome, experts)
    assert agreement.translation_error == pytest.approx(0.8)
    # The experts gave the second sentence one score throughout, so it has no correlation.
    assert agreement.sentence_correlation == pytest.approx(1)
    expected = np.corrcoef([3.5, 3.5, 1], [3.5, 3, 2])[0, 1]
    assert agreement.system_correlation == pytest.approx(expected)
    assert compare(outcome, [(*row[:2], -row[2]) for row in experts]).translation_error is None


@pytest.mark.parametrize(
    ("name", "pearson", "kendall"),
    [("wmt22-zh-en-da", 0.75, 0), ("wmt23-en-de-esa", 0.93, 0.35), ("wmt13-fr-en-rank", 0.98, 0)],
)
def test_real_crowds_agree_with_experts(public_data, name, pearson, kendall):
    folder = public_data / "ratings" / name
    outcome = board_of(list(read_ratings(folder / "ratings.csv", ReadOptions()))).outcome()
    agreement = compare(outcome, read_expert_scores(folder / "expert.csv", ReadOptions()))
    assert agreement.system_correlation >= pearson and agreement.translation_kendall >= kendall


def test_an_outcome_stays_as_it_was_and_follows_the_direction():
    board = board_of(crowd({"A": 3, "B": 1}, segments=10))
    first = board.outcome()
    segments = first.segments
    board.lower_is_better = True
    assert board.outcome().systems[0].system == "B"
    board.learn([Rating("new", "C", "x", 1)])
    assert (first.systems[0].system, first.segments) == ("A", segments)


def test_any_rows_with_a_rating_s_fields_are_learned():
    ratings = crowd({"A": 1, "B": 0}, segments=5)
    assert scores([SimpleNamespace(**rating._asdict()) for rating in ratings]) == scores(ratings)


def test_a_system_gains_little_from_missing_a_rater_s_harsh_pages():
    harsh = {(str(segment), "q") for segment in range(0, 200, 2)}
    found = scores(
        [
            rating._replace(score=rating.score - 3 * is_harsh)
            for rating in crowd({"A": 0, "B": 0, "lucky": 0}, segments=200, raters="pq")
            if not (is_harsh := (rating.segment_id, rating.rater) in harsh)
            or rating.system != "lucky"
        ]
    )
    # Compared as raw means, it would lead by 0.75.
    assert found["lucky"] - found["B"] < 0.3


def test_meeting_only_a_constant_rater_costs_nothing():
    honest = crowd({"A": 2, "B": 0}, segments=20, raters="p")
    lazy = [rating._replace(rater="lazy", score=1) for rating in honest]
    alone, beside = (board_of(given).outcome().raters[0] for given in (honest, honest + lazy))
    assert beside == alone and alone.reliability > 0
    assert board_of(lazy).outcome().raters[0].flags == ("constant",)
