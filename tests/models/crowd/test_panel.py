import copy

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdmt.crowd.methods import METHODS, VOTE
from crowdmt.crowd.panel import Panel
from crowdmt.crowd.records import SEATS
from crowdmt.errors import InputError

TEXTS = ["The dog sleeps.", "The dog is sleeping.", "A dog sleeps", "犬が寝る", "", "=1+1"]
SENTENCES, WORKERS = st.sampled_from("123"), st.sampled_from("abcd")
LEARN = st.tuples(st.just("learn"), SENTENCES, st.just("perro"), WORKERS, st.sampled_from(TEXTS))
CALLS = st.lists(
    st.one_of(
        LEARN,
        LEARN,
        st.tuples(st.sampled_from(["block", "unblock", "overrule"]), WORKERS),
        st.tuples(st.just("forget"), st.integers(0, 10)),
        st.tuples(st.just("review"), st.integers(0, 10), st.booleans()),
        st.tuples(
            st.sampled_from(["set_gold", "add_machine"]),
            SENTENCES,
            st.just("perro"),
            st.sampled_from(TEXTS),
        ),
        st.just(("refresh",)),
    ),
    max_size=40,
)


def run(panel, calls):
    for name, *arguments in calls:
        if name not in ("forget", "review") or arguments[0] < len(panel):
            getattr(panel, name)(*arguments)
    return panel


def ask_everything(panel):
    return [
        *[panel.best(sentence, method) for sentence in "1234" for method in METHODS],
        *[panel.answers(sentence) for sentence in "1234"],
        *[(panel.worker(w), panel.evidence(w), panel.history(w)) for w in "abcde"],
    ]


@given(CALLS, CALLS)
def test_a_snapshot_and_queries_change_nothing(before, after):
    live = run(Panel(), before)
    restored = Panel.from_state(copy.deepcopy(live.state()))
    assert ask_everything(restored) == ask_everything(live)
    np.testing.assert_equal(run(restored, after).state(), run(Panel(), before + after).state())


@given(CALLS)
def test_reports_stay_in_range(calls):
    panel = run(Panel(), calls)
    assert all(0 <= report.reliability <= 1 for report in panel.workers())
    for sentence in "123":
        counted = [answer for answer in panel.answers(sentence) if answer.status == "counted"]
        assert len({a.worker for a in counted}) == len(counted) == panel.answer_count(sentence)
        assert sum(answer.weight for answer in counted) == pytest.approx(min(1, len(counted)))
        if choice := panel.best(sentence):
            assert 0 <= choice.confidence <= 1
            assert choice.answer in [answer.answer for answer in counted]


@given(st.lists(LEARN, max_size=20), st.lists(LEARN, max_size=10))
def test_learning_and_forgetting_restores_counts_exactly_and_estimates_nearly(kept, undone):
    panel, plain = run(Panel(), kept + undone), run(Panel(), kept)
    for answer in range(len(kept), len(panel)):
        panel.forget(answer)
    for _ in range(3):
        panel.refresh()
        plain.refresh()
    assert [r[:3] for r in panel.workers(VOTE)] == [r[:3] for r in plain.workers(VOTE)]
    assert [panel.best(s, VOTE) for s in "123"] == [plain.best(s, VOTE) for s in "123"]
    for report in plain.workers():
        assert panel.worker(report.worker).reliability == pytest.approx(
            report.reliability, abs=0.05
        )


def test_blocking_takes_answers_out_and_unblocking_restores_them():
    panel = Panel()
    panel.learn("1", "perro", "a", "dog")
    for worker, text in [("b", "hound"), ("a", "cat"), ("c", "cat")]:
        panel.learn("2", "gato", worker, text)
    assert panel.block("a") == ["1", "2"]
    assert panel.block("a") == []
    panel.learn("3", "pez", "a", "fish")
    assert (panel.best("1"), panel.best("3"), panel.best("2", VOTE).text) == (None, None, "hound")
    assert [answer.status for answer in panel.answers("2")] == ["counted", "blocked", "counted"]
    assert panel.worker("a").status == "blocked"
    assert panel.unblock("a") == ["1", "2", "3"]
    assert [panel.best(sentence, VOTE).text for sentence in "123"] == ["dog", "cat", "fish"]


def test_a_rejected_answer_does_not_count_until_it_is_approved():
    panel = Panel()
    answer = panel.learn("1", "perro", "a", "dog", seconds=4)
    panel.review(answer, approved=False)
    assert (panel.best("1"), panel.answers("1")[0][-2:]) == (None, ("rejected", 4))
    panel.review(answer, approved=True)
    report = panel.worker("a")
    assert (panel.best("1").text, report.approved, report.rejected) == ("dog", 1, 0)


def test_more_answers_than_seats_all_count_and_fill_freed_seats():
    panel, crowd = Panel(), 5 * SEATS
    for number in range(crowd):
        text = "The dog sleeps." if number % 3 == 0 else f"Noise {number}"
        panel.learn("1", "El perro duerme.", f"w{number}", text)
    assert panel.answer_count("1") == crowd
    assert panel.best("1").text == panel.best("1", VOTE).text == "The dog sleeps."
    for number in range(crowd):
        if number != 20:
            panel.block(f"w{number}")
    assert panel.best("1").text == "Noise 20"


def test_bad_input_changes_nothing():
    panel = Panel()
    with pytest.raises(InputError, match="surrogate"):
        panel.learn("1", "perro", "a", "\ud800")
    with pytest.raises(InputError, match="no answer number 0"):
        panel.forget(0)
    np.testing.assert_equal(panel.state(), Panel().state())


@given(CALLS)
def test_refreshing_sentence_by_sentence_equals_a_refresh(calls):
    known = [("add_machine", sentence, "perro", "dog") for sentence in "123"]
    in_turn = [("refresh_sentence", sentence) for sentence in "1234" * 3]
    np.testing.assert_equal(
        run(Panel(), known + calls + in_turn).state(),
        run(Panel(), [*known, *calls, ("refresh",)]).state(),
    )
