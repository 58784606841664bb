import pytest

from crowdmt.errors import InputError
from crowdmt.evaluation.protocols import Kind
from crowdmt.evaluation.results import Rating
from crowdmt.formats.options import ReadOptions
from crowdmt.formats.ratings import read_ratings


def read(tmp_path, text):
    (path := tmp_path / "ratings.csv").write_text(text, encoding="utf-8")
    return list(read_ratings(path, ReadOptions()))


def test_other_tools_headers_and_decimal_commas_are_read(tmp_path):
    text = "Annotator;Segment;System;Rating;Kind;Seconds\nNA;007;null;3,5;;\nx;1;A;-2;Degraded;4\n"
    assert read(tmp_path, text) == [
        Rating("007", "null", "NA", 3.5),
        Rating("1", "A", "x", -2, Kind.DEGRADED, 4),
    ]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,A,x,nan,", "line 2: score must be a number"),
        ("1,A,x,1e99,", "line 2: score must be from"),
        ("1,A,x,1,gold", "line 2: kind must be"),
        (f"1,{'A' * 201},x,1,", "line 2: system is longer"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, f"segment_id,system,rater,score,kind\n{row}\n")


@pytest.mark.parametrize(
    ("written", "read"),
    [(["12.0", "12", "7,00"], ["12", "12", "7"]), (["1.0", "1.1"], None), (["1.0", "007"], None)],
)
def test_a_whole_number_saved_as_a_decimal_is_the_same_id(save, options, written, read):
    rows = "".join(f"{each};2.0;{each};5\n" for each in written)
    ratings = list(read_ratings(save("r.csv", f"segment;system;rater;score\n{rows}"), options))
    assert [rating[:3] for rating in ratings] == [(each, "2.0", each) for each in read or written]
    assert bool(options.notes) == bool(read)
