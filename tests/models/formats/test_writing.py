import csv
import os

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from crowdmt.errors import InputError
from crowdmt.formats.files import read_pairs, write_pairs
from crowdmt.formats.options import ReadOptions

COLUMNS = ["sentence_id", "source", "translation"]
TABLES = ["a.csv", "a.tsv", "a.jsonl", "a.csv.gz"]

AWKWARD = st.sampled_from("\"\"''=+-@,;|\t\r\n \u2028\x85\x0b\\a")
TEXT = st.text(AWKWARD | st.characters(codec="utf-8", exclude_characters="\0"))
SEGMENT = TEXT.map(str.strip).filter(bool)


def rows(*pairs):
    return [dict(zip(COLUMNS, (str(n), *pair), strict=True)) for n, pair in enumerate(pairs)]


@pytest.mark.parametrize("name", TABLES)
@settings(max_examples=150)
@given(pairs=st.lists(st.tuples(SEGMENT, SEGMENT), max_size=5))
@example(pairs=[("=1+1", "'=1+1"), ("<b>sí</b> & no", "- No."), ("NA", "null")])
@example(pairs=[('"a""b"', '"open'), ('shut"', "'tis"), ("source", "translation")])
def test_an_export_reads_back_unchanged(tmp_path_factory, name, pairs):
    if name == "a.tsv":
        spaces = str.maketrans("\t\r\n", "   ")
        pairs = [tuple(text.translate(spaces) for text in pair) for pair in pairs]
    path = tmp_path_factory.getbasetemp() / name
    assert write_pairs(path, None, rows(*pairs), COLUMNS) == len(pairs)
    expected = [(*pair, str(n)) for n, pair in enumerate(pairs)]
    assert list(read_pairs(path, None, ReadOptions())) == expected


@pytest.mark.parametrize(("name", "separator"), [("a.csv", ","), ("a.tsv", "\t")])
@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+2", "@SUM(A1)", "\t=1+1", '"=1+1"'])
def test_text_is_never_a_formula_but_numbers_stay_numbers(tmp_path, name, separator, text):
    row = {"source": text, "score": -0.5}
    write_pairs(tmp_path / name, None, [row], ["source", "score", "absent"])
    with (tmp_path / name).open(encoding="utf-8-sig", newline="") as file:
        [saved] = csv.DictReader(file, delimiter=separator)
    assert saved["source"].startswith("'")
    assert (saved["score"], saved["absent"]) == ("-0.5", "")


def test_line_breaks_do_not_unpair_text_files(tmp_path):
    paths = tmp_path / "a.es", tmp_path / "a.en"
    assert write_pairs(*paths, rows(("primera\nsegunda", "a"), ("=1", "b\r\nc\rd")), COLUMNS) == 2
    assert [path.read_bytes() for path in paths] == [b"primera segunda\n=1\n", b"a\nb c d\n"]


def test_tabs_and_line_breaks_do_not_split_a_tsv_row(tmp_path):
    write_pairs(tmp_path / "a.tsv", None, rows(("a\tb\nc", "d")), COLUMNS)
    assert list(read_pairs(tmp_path / "a.tsv", None, ReadOptions())) == [("a b c", "d", "0")]


@pytest.mark.parametrize("names", [*([name] for name in TABLES), ["a.es", "a.en"]])
def test_a_failed_export_leaves_the_old_files(tmp_path, names):
    def failing():
        yield from rows(("uno", "one")) * 5000
        raise KeyboardInterrupt

    paths = [tmp_path / name for name in names]
    for path in paths:
        path.write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_pairs(*[*paths, None][:2], failing(), COLUMNS)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == dict.fromkeys(
        names, "old"
    )


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        ("a.txt", None, "second file"),
        ("a.tmx", None, "codes of both"),
        ("a.csv", "b.csv", "alone"),
        ("a.txt", "a.txt", "same file"),
        ("a.es", "missing/a.en", "cannot be written"),
    ],
)
def test_a_refused_export_writes_nothing(tmp_path, first, second, cause):
    with pytest.raises(InputError, match=cause):
        write_pairs(tmp_path / first, second and tmp_path / second, rows(("a", "b")), COLUMNS)
    assert list(tmp_path.iterdir()) == []


def test_links_permissions_and_pipes_survive(tmp_path):
    private, link, pipe = tmp_path / "private", tmp_path / "a.es", tmp_path / "a.en"
    private.touch(mode=0o600)
    link.symlink_to(private)
    os.mkfifo(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_pairs(link, pipe, rows(("uno", "one")), COLUMNS)
        assert reader.read() == b"one\n"
    assert (private.read_text(), private.stat().st_mode & 0o777) == ("uno\n", 0o600)
