from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdmt.evaluation.outputs import Outputs, Segment
from crowdmt.evaluation.pages import Item, degrade, lay_out, mid_ranks
from crowdmt.evaluation.protocols import Kind

TEXT = "The nurse will take your blood pressure now."


@pytest.fixture
def outputs():
    texts = Outputs()
    texts.add(
        [
            Segment(
                "1",
                "uno",
                ["Our café opens at nine today.", "Our cafe\u0301 opens  at nine today.", TEXT],
            ),
            Segment(
                "2", "dos", ["Please bring every medicine you use.", "Bring them all along.", ""]
            ),
        ]
    )
    return Outputs.from_state(texts.state())


def test_identical_outputs_are_shown_once_in_a_shuffled_order(outputs):
    pages = [lay_out(outputs, 0, [0, 1, 2], "adequacy", 0, [], Random(n)) for n in range(20)]
    orders = {tuple(tuple(item.systems) for item in block.items) for [block] in pages}
    assert orders == {((0, 1), (2,)), ((2,), (0, 1))}
    assert outputs.distinct([0, 1, 2]).tolist() == [2, 3]
    assert outputs.distinct([0, 1]).tolist() == [1, 2]


@pytest.mark.parametrize(
    ("protocol", "pages_seen", "kinds"),
    [
        ("esa", 4, {Kind.DEGRADED, Kind.REPEAT}),
        ("esa", 3, {Kind.DEGRADED}),
        ("ranking", 4, {Kind.DEGRADED}),
    ],
)
def test_controls_are_mixed_in(outputs, protocol, pages_seen, kinds):
    seen = [(1, 0)] * pages_seen
    pages = [lay_out(outputs, 0, [0, 1, 2], protocol, 1, seen, Random(n)) for n in range(40)]
    shown = [[item for block in page for item in block.items] for page in pages]
    assert {item.kind for items in shown for item in items} == {Kind.PLAIN, *kinds}
    assert all(len({item.text for item in items}) == len(items) for items in shown)


def test_fluency_is_spoiled_by_order_and_meaning_by_other_words():
    shuffled = degrade(TEXT, None, Random(0))
    assert shuffled != TEXT and sorted(shuffled[:-1].split()) == sorted(TEXT[:-1].split())
    assert "every medicine" in degrade(TEXT, "Please bring every medicine you use.", Random(0))
    assert " " not in degrade("今日は血圧を測ります。", "薬を全部持ってきてください。", Random(0))


@given(st.text(), st.none() | st.text(), st.integers())
def test_degrading_keeps_the_start_of_any_text(text, donor, seed):
    assert degrade(text, donor, Random(seed))[:1] == text[:1]


def test_ranks_are_among_systems_with_ties_shared():
    items = [Item("", [0, 1]), Item("", [2], Kind.DEGRADED), Item("", [2]), Item("", [3])]
    assert mid_ranks(items, [1, 2, 4, 3]) == [1.5, 2.5, 4, 3]
