import gzip
import io
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdmt.errors import InputError
from crowdmt.formats.lines import read_aligned, read_lines
from crowdmt.limits import MAX_TEXT_CHARACTERS


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        ("", []),
        ("\ufeff", []),
        ("uno\n\n dos \n", ["uno", "", " dos "]),
        ("\ufeffuno\r\ndos", ["uno", "dos"]),
        ("uno\r\r\ndos\r\r\n", ["uno", "dos"]),
        ("a\u2028b\nc\x85d\ne\x0cf\ng\rh\n", ["a\u2028b", "c\x85d", "e\x0cf", "g\rh"]),
    ],
)
@pytest.mark.parametrize("name", ["train.es", "TRAIN.ES.GZ"])
def test_only_a_line_feed_ends_a_line(save, name, content, lines):
    assert list(read_lines(save(name, content))) == lines


@pytest.mark.parametrize("repeats", [2, 20_000])
def test_lone_carriage_returns_are_never_one_line(save, repeats):
    with pytest.raises(InputError, match=r"mac.txt, line 1: .*carriage return"):
        list(read_lines(save("mac.txt", "uno\r" * repeats)))


def test_another_encoding_is_refused_by_line_until_it_is_named(save):
    path = save("old.txt", ("uno\n" * 5000 + "año\n").encode("cp1252"))
    with pytest.raises(InputError, match=r"old.txt, line 5001: not UTF-8.*--encoding"):
        list(read_lines(path))
    assert list(read_lines(path, "cp1252"))[-1] == "año"


def test_utf_16_is_refused_until_it_is_named(save):
    path = save("wide.txt", "año\r\nਊ\r\n".encode("utf-16"))
    with pytest.raises(InputError, match="--encoding utf-16"):
        list(read_lines(path))
    assert list(read_lines(path, "utf-16")) == ["año", "ਊ"]


@pytest.mark.parametrize("encoding", ["klingon", "hex", "utf-16"])
def test_a_wrong_encoding_name_is_explained(save, encoding):
    with pytest.raises(InputError, match="--encoding"):
        list(read_lines(save("a.txt", "uno\n"), encoding))


@pytest.mark.parametrize("bad", [b"a\0b", b"\xed\xa0\x80"])
def test_nul_and_surrogates_are_refused(save, bad):
    with pytest.raises(InputError, match=r"a.txt, line 2"):
        list(read_lines(save("a.txt", b"uno\n" + bad)))


@pytest.mark.parametrize(
    "ending", ["tmx", "TMX.gz", "xlf", "xliff", "sdlxliff", "po", "xlsx", "tbx", "docx", "pdf"]
)
def test_other_formats_are_not_misread_as_text(save, ending):
    with pytest.raises(InputError, match="not supported"):
        list(read_lines(save(f"a.{ending}", "uno\n")))


def test_unreadable_files_are_explained(tmp_path):
    (tmp_path / "cut.gz").write_bytes(gzip.compress(b"uno\n" * 100)[:-9])
    (tmp_path / "plain.gz").write_bytes(b"uno\n")
    causes = {"cut.gz": "cut short", "plain.gz": "not a gzip", "no": "cannot be", "": "cannot be"}
    for name, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            list(read_lines(tmp_path / name))


def test_the_limit_is_exact(save):
    longest = "ñ" * MAX_TEXT_CHARACTERS
    assert list(read_lines(save("a.txt", f"\ufeff{longest}\r\n"))) == [longest]
    with pytest.raises(InputError, match=r"line 2: .*50,000"):
        list(read_lines(save("a.txt", f"uno\n{longest}x\n")))


def test_a_huge_line_is_refused_without_being_read():
    stream = io.BytesIO(b"x" * 10_000_000)
    with pytest.raises(InputError, match="upload, line 1"):
        list(read_lines(stream, name="upload"))
    assert stream.tell() < 2 * MAX_TEXT_CHARACTERS


@pytest.mark.timeout(10)
def test_a_line_comes_from_a_pipe_that_is_still_open():
    out, into = os.pipe()
    with os.fdopen(out, "rb") as reader, os.fdopen(into, "wb", buffering=0) as writer:
        lines = read_lines(reader)
        for word in ("uno", "dos"):
            writer.write(f"{word}\n".encode())
            assert next(lines) == word
        lines.close()
        assert not reader.closed


@pytest.mark.parametrize(("first", "second"), [(1000, 999), (3, 1000), (0, 1)])
def test_unequal_files_are_refused_with_names_and_counts(save, first, second):
    paths = [save("a.es", "uno\n" * first), save("a.en", "one\n" * second)]
    with pytest.raises(InputError, match=rf"a.es has {first}, .*a.en has {second}\."):
        list(read_aligned(paths))


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\n\ufeff"))))
def test_any_lines_come_back(lines):
    data = "".join(line + "\n" for line in lines).encode()
    assert list(read_lines(io.BytesIO(data))) == lines
