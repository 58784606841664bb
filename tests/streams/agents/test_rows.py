from hypothesis import given
from hypothesis import strategies as st

from crowdmt_streams.agents.rows import RowNumbers


@given(st.dictionaries(st.integers(1, 40), st.integers(0, 4)))
def test_entries_may_take_effect_in_any_order(sizes):
    rows = RowNumbers()
    numbered = {position: list(rows.add(position, size)) for position, size in sizes.items()}
    rows = RowNumbers.from_state(rows.state())
    ids = [(position, row) for position, size in sizes.items() for row in range(size)]
    assert rows.numbers(ids).tolist() == list(range(len(ids)))
    assert rows.ids(range(len(ids))) == ids
    for position in range(42):
        assert rows.at(position).tolist() == numbered.get(position, [])
        assert rows.at(position, 1).tolist() == numbered.get(position, [])[1:2]
        assert rows.knows([*ids, (position, 0)]) == (position in sizes)
