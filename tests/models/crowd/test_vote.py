from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdmt.crowd.methods import MAJORITY, METHODS, VOTE
from crowdmt.crowd.panel import Panel
from crowdmt.errors import InputError


def panel_of(rows):
    panel = Panel()
    for sentence, worker, text in rows:
        panel.learn(sentence, f"fuente {sentence}", worker, text)
    return panel


def rel(panel):
    return {report.worker: report.reliability for report in panel.workers(VOTE)}


def test_the_vote_worked_out_on_paper():
    # a matches on 1 (once) and 2 (twice); b on 1, 2 (twice) and 4; c on 2 (twice); d on 4.
    panel = panel_of(
        [
            *[("1", "c", "hi"), ("1", "a", "hello"), ("1", "b", "hello")],
            *[("2", "a", "yes"), ("2", "b", "yes"), ("2", "c", "yes")],
            *[("3", "c", "a cat"), ("3", "a", "the cat"), ("3", "b", "cat")],
            *[("4", "a", "no"), ("4", "b", "nope"), ("4", "d", "nope")],
            ("5", "d", "bye"),
        ]
    )
    assert rel(panel) == pytest.approx({"b": 4 / 4, "a": 3 / 4, "c": 2 / 3, "d": 1 / 2})
    assert list(rel(panel)) == ["b", "a", "c", "d"]
    assert panel.best("1", VOTE)[:3] == ("hello", "b", pytest.approx(2 / 3))
    assert panel.best("3", VOTE).text == "cat"
    assert panel.best("3", MAJORITY).text == "a cat"


def test_composed_and_decomposed_agree_and_are_kept_as_typed():
    panel = panel_of([("1", "c", "tea"), ("1", "a", "cafe\u0301 "), ("1", "b", "caf\u00e9")])
    assert rel(panel) == {"a": 1, "b": 1, "c": 0}
    assert panel.best("1", VOTE).text == "cafe\u0301 "


def test_a_worker_never_agrees_with_themselves():
    panel = panel_of([("1", "a", "wrong")] * 3 + [("1", "b", "right"), ("1", "c", "right")])
    assert panel.best("1", VOTE).text == panel.best("1").text == "right"
    assert (rel(panel)["a"], panel.worker("a").answers, panel.answer_count("1")) == (0, 3, 3)


def test_a_later_answer_replaces_the_earlier_until_it_is_forgotten():
    panel = panel_of([("1", "a", "first"), ("1", "a", "second")])
    assert panel.best("1").text == "second"
    panel.forget(1)
    assert panel.best("1").text == "first"
    panel.forget(0)
    assert [panel.best("1", method) for method in METHODS] == [None] * len(METHODS)


def test_an_unknown_method_is_refused_by_name():
    with pytest.raises(InputError, match=r"'best'.*vote"):
        Panel().best("1", "best")


@given(st.lists(st.tuples(*map(st.sampled_from, ("123", "abcd", "xyz"))), max_size=40))
def test_running_rel_equals_a_batch_count(rows):
    latest = {(sentence, worker): text for sentence, worker, text in rows}
    votes = Counter((sentence, text) for (sentence, _), text in latest.items())
    matches, given = Counter(), Counter()
    for (sentence, worker), text in latest.items():
        matches[worker] += votes[sentence, text] - 1
        given[worker] += 1
    expected = {worker: matches[worker] / given[worker] for worker in given}
    scale = max([1, *expected.values()])
    assert rel(panel_of(rows)) == pytest.approx({w: r / scale for w, r in expected.items()})
