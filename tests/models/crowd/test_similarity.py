from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdmt.crowd.similarity import CHARACTER_ORDER, CHARACTER_SHARE, compare, profile
from crowdmt.crowd.store import Store
from crowdmt.text.tokens import normalise, tokenise

TEXTS = st.text("ab ,é犬寝ک", min_size=1, max_size=40).map(normalise).filter(lambda t: len(t) > 3)


def similarity(*texts):
    store = Store()
    numbers = [store.add_text(text) for text in texts]
    book = store.book
    return compare(*[profile(book.texts, book.letters, book.words, n) for n in numbers])


def f_score(text, reference, order, beta):
    ours, theirs = (
        Counter(tuple(each[i : i + order]) for i in range(len(each) - order + 1))
        for each in (text, reference)
    )
    total = ours.total() + beta**2 * theirs.total()
    return (1 + beta**2) * (ours & theirs).total() / total if total else None


@given(TEXTS, TEXTS)
def test_it_equals_the_definition(first, second):
    tokens = tokenise(first).tokens, tokenise(second).tokens
    by_order = [f for order in (1, 2, 3) if (f := f_score(*tokens, order, 1)) is not None]
    words = (1 - CHARACTER_SHARE) * sum(by_order) / len(by_order)
    expected = [
        words + CHARACTER_SHARE * f_score(text, reference, CHARACTER_ORDER, 2)
        for text, reference in ((first, second), (second, first))
    ]
    assert similarity(first, second) == pytest.approx(expected)


@pytest.mark.parametrize("text", ["a", "犬", "Yes.", pytest.param("la " * 50_000, id="long")])
def test_a_text_agrees_wholly_with_itself_and_not_with_nothing(text):
    assert similarity(text, text) == pytest.approx((1, 1))
    assert similarity(text, " ") == similarity("", "") == (0, 0)
