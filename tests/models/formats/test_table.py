import os
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crowdmt.errors import InputError
from crowdmt.formats.options import ReadOptions
from crowdmt.formats.table import Field, read_table, write_table

RATINGS = [Field("rater", ("judge",)), Field("score"), Field("note", required=False)]


def score(save, separator, text):
    path = save("a.csv", f'rater{separator}score\nr1{separator}"{text}"\n')
    [row] = read_table(path, RATINGS, ReadOptions())
    return row.number("score")


def test_rows_know_their_line(save, options):
    path = save("a.csv", 'Ratings\n\nScore,Judge\n1,"two\nlines"\n\n2,r2\n,r3\n')
    rows = [(row.line, row["rater"], row["note"]) for row in read_table(path, RATINGS, options)]
    assert rows == [(4, "two\nlines", ""), (7, "r2", "")]
    assert options.skipped == {"above the header": 1, "empty score": 1}


def test_spaces_after_quotes_may_first_appear_late(save, options):
    path = save("a.csv", "rater,score\n" + "r,1\n" * 300 + '"a ""b"" , c" ,"2" \nr,3\n')
    rows = [(row.line, row["rater"], row["score"]) for row in read_table(path, RATINGS, options)]
    assert rows[299:] == [(301, "r", "1"), (302, 'a "b" , c', "2"), (303, "r", "3")]


@pytest.mark.parametrize("separator", ",;")
@pytest.mark.parametrize(
    ("text", "value"),
    {
        "4": 4, "4.5": 4.5, "4,5": 4.5, "-0,125": -0.125, "\u22122": -2, ".5": 0.5, "1E-2": 0.01,
        "1,234.5": 1234.5, "1.234,5": 1234.5, "1\xa0234,5": 1234.5, "1,234,567": 1234567,
        "۴٫۵": 4.5, "４．５": 4.5,
    }.items(),
)  # fmt: skip
def test_numbers(save, separator, text, value):
    assert score(save, separator, text) == value


@pytest.mark.parametrize(("separator", "usual", "other"), [(",", ".", ","), (";", ",", ".")])
def test_three_decimals_need_the_mark_that_goes_with_the_separator(save, separator, usual, other):
    assert score(save, separator, f"1{usual}234") == 1.234
    with pytest.raises(InputError, match=r"line 2: .*ambiguous"):
        score(save, separator, f"1{other}234")


@pytest.mark.parametrize("text", ["nan", "inf", "1e999", "good", "1_0", "1,2,3", "4 5"])
def test_what_is_not_a_number(save, text):
    with pytest.raises(InputError, match=r"a.csv, line 2: score must be a number"):
        score(save, ",", text)


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.jsonl"])
@given(value=st.floats(allow_nan=False, allow_infinity=False))
def test_numbers_read_back(tmp_path_factory, name, value):
    path = tmp_path_factory.getbasetemp() / name
    write_table(path, ["rater", "score"], [{"rater": "=1+1", "score": value}])
    [row] = read_table(path, RATINGS, ReadOptions())
    assert (row["rater"], row.number("score")) == ("=1+1", value)


PIECES = ["rater", "score", "sep=", "null", "a", "1", "\\u0000", *'"",;|\t\n\n\r {}[]:\'=\\\ufeff']


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.jsonl"])
@settings(max_examples=400)
@given(
    top=st.sampled_from(["", "sep=", "rater,score\n", "rater\tscore\n", '{"rater":"r","score":']),
    pieces=st.lists(st.sampled_from(PIECES), max_size=25),
    columns=st.sampled_from([{}, {"rater": "1"}, {"rater": "2", "score": "1"}, {"note": "a"}]),
)
def test_any_file_is_read_or_refused_by_name(tmp_path_factory, name, top, pieces, columns):
    path = tmp_path_factory.getbasetemp() / name
    path.write_bytes((top + "".join(pieces)).encode())
    try:
        rows = list(read_table(path, RATINGS, ReadOptions(columns=columns), in_order=True))
    except InputError as error:
        assert name in str(error)
    else:
        assert all(row["rater"] and row["score"] for row in rows)


def test_readers_import_nothing_heavy():
    code = "import sys, crowdmt.formats.files; print(*sys.modules)"
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    modules = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert not {"numpy", "pandas", "numba", "babel"} & set(modules.split())
