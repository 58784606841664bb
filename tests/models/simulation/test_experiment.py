from dataclasses import replace

import pytest

from crowdmt import sample
from crowdmt.errors import InputError
from crowdmt.selection.names import DEFAULT_STRATEGY
from crowdmt.simulation.experiment import Plan, rehearse, split

PLAN = Plan(start=20, round_sentences=100, rounds=2, languages=("es", "en"))


@pytest.fixture(scope="module")
def corpus():
    text = sample.load()
    return split(text.seed + text.pool, text.test)


def test_quality_rises_with_each_round_and_is_paid_for(corpus):
    points = list(rehearse(corpus, DEFAULT_STRATEGY, 0, PLAN))
    assert [point.sentences for point in points] == [0, 100, 200]
    assert points[0].bleu + 10 < points[1].bleu < points[2].bleu
    assert points[2].money == pytest.approx(points[2].words * 3 * PLAN.price)
    assert points == list(rehearse(corpus, DEFAULT_STRATEGY, 0, PLAN))


def test_picks_do_not_depend_on_the_pools_translations_or_the_test_set(corpus):
    plan = replace(PLAN, rounds=1, start=0)
    blind = corpus._replace(
        training=[(source, "unknown") for source, _ in corpus.training], test=[("otra", "other")]
    )
    seeing, blinded = (list(rehearse(each, DEFAULT_STRATEGY, 0, plan)) for each in (corpus, blind))
    assert seeing[-1].words == blinded[-1].words


def test_a_fixed_language_model_is_used(corpus):
    plan = replace(PLAN, rounds=1, answers=0)
    fitting, unrelated = (
        list(rehearse(corpus, "random", 0, replace(plan, target_text=text)))[-1].bleu
        for text in ([target for _, target in corpus.training], ["Stocks fell on Monday."])
    )
    assert fitting > unrelated + 5


def test_it_stops_when_the_pool_runs_out(corpus):
    points = list(rehearse(corpus, "div", 0, replace(PLAN, round_words=10**6, rounds=9)))
    assert [point.round for point in points] == [0, 1]


def test_test_sources_and_blanks_stay_out_of_training(corpus):
    pairs = [*corpus.training, ("", "blank"), (corpus.test[0][0].upper(), "leak")]
    given = split(pairs, corpus.test)
    assert (given.training, given.blank, given.overlapping) == (corpus.training, 1, 1)
    held_out = split(corpus.training * 2)
    assert not dict(held_out.test).keys() & dict(held_out.training).keys()
    with pytest.raises(InputError, match="at least"):
        split(corpus.training[:2])
