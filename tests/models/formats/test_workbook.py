import datetime
import zipfile

import openpyxl
import pytest

from crowdmt.errors import InputError
from crowdmt.formats.files import read_answers, read_pairs, write_pairs
from crowdmt.formats.table import Field, read_table


@pytest.fixture
def book(tmp_path):
    def book(**sheets):
        made = openpyxl.Workbook()
        for title, rows in sheets.items():
            sheet = made.create_sheet(title)
            sheet.sheet_state = "hidden" if title == "hidden" else "visible"
            for row in rows:
                sheet.append(row)
        made.save(tmp_path / "a.xlsx")
        return tmp_path / "a.xlsx"

    return book


def pairs(path, options):
    return [pair[:2] for pair in read_pairs(path, None, options)]


def test_sheets_as_volunteers_fill_them(book, options):
    path = book(
        notes=[["Please fill in the next sheets"]],
        first=[["Phrases"], [], [None, "English", "Español"], [1, " Hello ", "Hola", "checked"]],
        second=[["source", "target"], ["NA", None], ["uno", "#NAME?"], ["a_x000D_\nb", 7.0]],
        hidden=[["source", "target"], ["viejo", "old"]],
    )
    assert pairs(path, options) == [("Hola", "Hello"), ("a\r\nb", "7")]
    assert options.skipped == {"above the header": 1, "empty target": 2}
    assert 'sheet "notes" was left out' in options.notes[0]


def test_two_columns_need_no_header(book, options):
    path = book(only=[["Hola", "Hello"], [datetime.date(2020, 1, 2), True]])
    assert pairs(path, options) == [("Hola", "Hello"), ("2020-01-02", "TRUE")]


def test_answers_and_scores(book, options):
    path = book(only=[["Source", "Worker", "Translation", "Score"], ["Hola", 17, "Hi", 1.234]])
    assert [answer[:3] for answer in read_answers(path, options)] == [("Hola", "17", "Hi")]
    assert [row.number("score") for row in read_table(path, [Field("score")], options)] == [1.234]


def test_text_is_never_a_formula_and_never_cut(tmp_path, options):
    path, columns = tmp_path / "a.xlsx", ["source", "target"]
    write_pairs(path, None, [{"source": "=1+1", "target": "a\x0bb"}], columns)
    assert openpyxl.load_workbook(path).active["A2"].data_type == "s"
    with pytest.raises(InputError, match="32,767"):
        write_pairs(path, None, [{"source": "a" * 40_000, "target": "b"}], columns)
    assert pairs(path, options) == [("=1+1", "a\x0bb")]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda xml: xml + b" " * 20_000_000, "past the limit"),
        (lambda xml: xml[:-30], "damaged"),
        (lambda xml: b'<!DOCTYPE worksheet [<!ENTITY a "b">]>' + xml, "damaged"),
    ],
)
def test_bombs_and_damage_are_refused(book, options, change, cause):
    path = book(only=[["Hola", "Hello"]])
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in parts.items():
            archive.writestr(name, change(data) if name.endswith("sheet2.xml") else data)
    with pytest.raises(InputError, match=cause):
        pairs(path, options)


def test_a_renamed_file_is_refused(save, options):
    with pytest.raises(InputError, match="not an xlsx workbook"):
        pairs(save("a.xlsx", "source,target\n"), options)


def test_a_sheet_with_decimal_commas_does_not_take_a_thousands_point_for_one(book, options):
    path = book(scores=[["rater", "score"], ["a", "4,5"], ["b", 2.5], ["c", "1.200"]])
    comma, typed, grouped = read_table(path, [Field("score")], options)
    assert (comma.number("score"), typed.number("score")) == (4.5, 2.5)
    with pytest.raises(InputError, match=r'line 4: score "1\.200" is ambiguous'):
        grouped.number("score")


def test_a_header_that_names_only_an_optional_column_is_not_read_as_data(book, options):
    with pytest.raises(InputError, match="line 1: no column for source"):
        pairs(book(first=[["sentence_id", "notes"], [1, "a"], [2, "b"]]), options)
