import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from crowdmt.arrays.columns import Ragged, RaggedColumn, Rows, TextColumn, chunks

rows = st.lists(st.lists(st.integers(-9, 9), max_size=5), max_size=6)


def as_lists(ragged):
    return [ragged.row(index).tolist() for index in range(ragged.rows)]


@given(rows, rows)
def test_ragged_rows_behave_as_lists_do(first, second):
    joined, both = Ragged.from_rows(first).followed_by(Ragged.from_rows(second)), first + second
    assert as_lists(joined) == both
    assert joined.sums().tolist() == [sum(row) for row in both]
    assert as_lists(joined.take(range(len(both))[::-2])) == both[::-2]


@given(st.lists(rows, max_size=4))
def test_a_column_grows_on_after_a_snapshot(parts):
    column = RaggedColumn()
    for part in parts:
        column = RaggedColumn.from_state(column.state())
        column.extend(Ragged.from_rows(part))
    assert as_lists(column.view) == [row for part in parts for row in part]


@given(st.lists(st.text()))
def test_text_comes_back_as_it_was_given(texts):
    column = TextColumn()
    column.extend(texts)
    assert [column[index] for index in range(len(column))] == texts


def test_appended_rows_start_as_zeros_and_keep_the_old():
    table = Rows(width=2)
    table.append(1)[:] = 7
    table.append(2)
    assert Rows.from_state(table.state()).view.tolist() == [[7, 7], [0, 0], [0, 0]]


@given(st.lists(st.integers(0, 20)), st.integers(1, 30))
def test_chunks_cover_everything_and_pass_the_limit_by_one_item_at_most(sizes, limit):
    parts = [sizes[chunk] for chunk in chunks(np.array(sizes, np.int64), limit)]
    assert [size for part in parts for size in part] == sizes
    assert all(part and sum(part[:-1]) < limit for part in parts)
