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
