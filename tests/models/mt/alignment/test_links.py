import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdmt.arrays.columns import Ragged
from crowdmt.errors import InputError
from crowdmt.mt.alignment.links import Alignments, format_links, parse_links

positions = st.integers(0, 1200)
choices = st.lists(st.integers(-1, 1200), max_size=4)
rows = st.lists(st.tuples(st.lists(st.tuples(positions, positions), max_size=4), choices, choices))


@given(rows)
def test_lines_round_trip(rows):
    alignments = Alignments(
        Ragged.from_rows([sum(links, ()) for links, _, _ in rows]),
        Ragged.from_rows([row[1] for row in rows]),
        Ragged.from_rows([row[2] for row in rows]),
    )
    np.testing.assert_equal(Alignments.from_lines(*alignments.to_lines()), alignments)


def test_the_stored_form():
    lines = (["0-0 1-2", ""], ["0 - 1", ""], ["0 2", ""])
    alignments = Alignments.from_lines(*lines)
    assert alignments.links.row(0).tolist() == [0, 0, 1, 2]
    assert alignments.forward.row(0).tolist() == [0, -1, 1]
    assert alignments.to_lines() == lines


def test_loose_spacing_is_read():
    assert format_links(parse_links([" 0-0\t 1-2 ", " "])) == ["0-0 1-2", ""]


@pytest.mark.parametrize("line", ["0", "0-", "-1-2", "0-1-2", "a-b", "0?1", "9999999999-0", "٣-٣"])
def test_other_text_is_refused(line):
    with pytest.raises(InputError, match="alignment 2"):
        parse_links(["0-0", line])


@pytest.mark.parametrize("line", ["0-", "-1", "--", "0-1", "x", "0\n1"])
def test_other_choices_are_refused(line):
    with pytest.raises(InputError, match="alignment 2"):
        Alignments.from_lines(["", ""], ["0", line], ["", ""])
