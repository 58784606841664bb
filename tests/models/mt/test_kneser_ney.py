from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdmt.arrays.columns import Ragged
from crowdmt.mt.kneser_ney import END, START, KneserNey

texts = st.lists(st.lists(st.integers(0, 4), max_size=8), min_size=1, max_size=12)
contexts = st.lists(st.integers(0, 5), max_size=4)


def trained(rows, order=3):
    model = KneserNey(order)
    model.learn(Ragged.from_rows(rows))
    return model


def textbook(rows, order):
    """Interpolated modified Kneser-Ney, counted in one batch straight from its definition."""
    raw = Counter(
        tuple(marked[start : start + size])
        for marked in ([START, *row, END] for row in rows)
        for size in range(1, order + 1)
        for start in range(len(marked) - size + 1)
    )
    del raw[START,]
    extensions = Counter(gram[1:] for gram in raw)
    counts = {g: n if len(g) == order or g[0] == START else extensions[g] for g, n in raw.items()}

    def discounts(size):
        n = Counter(count for gram, count in counts.items() if len(gram) == size)
        if all(n[k] for k in range(1, 5)):
            found = [k - (k + 1) * n[1] / (n[1] + 2 * n[2]) * n[k + 1] / n[k] for k in (1, 2, 3)]
            if min(found) > 0:
                return [0, *found]
        return [0, 0.7, 1.1, 1.5]

    def probability(context, word):
        uniform = 1 / (1 + sum(len(gram) == 1 for gram in counts))
        lower = probability(context[1:], word) if context else uniform
        after = {gram[-1]: count for gram, count in counts.items() if gram[:-1] == context}
        if not after:
            return lower
        taken = discounts(len(context) + 1)
        freed, count = sum(taken[min(n, 3)] for n in after.values()), after.get(word, 0)
        return (count - taken[min(count, 3)] + freed * lower) / sum(after.values())

    return lambda context, word: probability(tuple(context[1 - order :]), word)


@given(texts, contexts, st.integers(2, 5))
def test_running_counts_give_the_textbook_probabilities(rows, context, order):
    model = KneserNey(order)
    for row in rows:
        model.learn(Ragged.from_rows([row]))
    expected = textbook(rows, order)
    for history in (context, [START, *context]):
        for word in (0, 3, 99, END):
            assert model.probability(history, word) == pytest.approx(expected(history, word))


def test_discounts_are_estimated_once_there_is_enough_text():
    rows = (np.random.default_rng(0).zipf(1.3, (400, 8)) % 500).tolist()
    model, expected = trained(rows), textbook(rows, 3)
    assert model.view().discounts[2, 1] != 0.7
    for row in rows[:5]:
        assert model.probability(row[:2], row[2]) == pytest.approx(expected(row[:2], row[2]))


@given(texts, contexts)
def test_the_known_words_and_one_unknown_share_all_the_probability(rows, context):
    model, words = trained(rows), {word for row in rows for word in row} | {END, 99}
    assert sum(model.probability([START, *context], word) for word in words) == pytest.approx(1)


@given(texts, texts, contexts)
def test_forgetting_older_text_equals_never_learning_it(gone, kept, context):
    model, expected = trained(gone + kept), trained(kept)
    model.forget(Ragged.from_rows(gone))
    assert np.array_equal(model.table.counts(), expected.table.counts())
    assert model.probability(context, 1) == expected.probability(context, 1)


def test_an_empty_model_has_no_preference():
    assert KneserNey(3).probability([START, 1], 2) == 1


def test_a_context_with_many_followers_is_exact_on_the_way_up_and_down():
    few = [[0, word % 200] for word in range(300)]
    many = [[0, word % 700] for word in range(1000)]
    model = trained(few + many)
    assert model.probability([START, 0], 5) == pytest.approx(textbook(few + many, 3)([START, 0], 5))
    model.forget(Ragged.from_rows(many))
    assert np.array_equal(model.table.counts(), trained(few).table.counts())
