from copy import deepcopy

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from crowdmt.text.tokens import words
from crowdmt.text.vocabulary import UNKNOWN, Vocabulary

lines = st.lists(st.text() | st.text('ab <>="/.{}', max_size=12), max_size=6)


@given(lines)
def test_ids_decode_to_the_words(lines):
    vocabulary = Vocabulary()
    rows = vocabulary.encode(lines)
    assert rows.values.dtype == np.int32
    assert [vocabulary.decode(rows.row(at)) for at in range(rows.rows)] == list(map(words, lines))


@given(lines)
def test_one_at_a_time_gives_the_same_ids(lines):
    vocabulary = Vocabulary()
    singly = [word for line in lines for word in vocabulary.encode([line]).values]
    assert singly == Vocabulary().encode(lines).values.tolist()


def test_a_query_changes_nothing():
    vocabulary = Vocabulary()
    vocabulary.encode(["Uno dos"])
    before = deepcopy(vocabulary.state())
    many = " ".join(map(str, range(100)))
    assert vocabulary.encode(["dos tres", many], grow=False).row(0).tolist() == [1, UNKNOWN]
    assert vocabulary.id("cuatro") == UNKNOWN
    np.testing.assert_equal(vocabulary.state(), before)


def test_reserved_symbols_are_ordinary_words():
    assert Vocabulary().encode(["<s> </s> <unk> a"]).values.tolist() == [0, 1, 2, 3]


def test_grows_after_a_round_trip():
    vocabulary = Vocabulary()
    vocabulary.encode(["uno dos"])
    restored = Vocabulary.from_state(deepcopy(vocabulary.state()))
    assert restored.encode(["tres uno"]).values.tolist() == [2, 0]
    assert (len(restored), restored.word(2), restored.id("dos")) == (3, "tres", 1)
