"""Tables of named fields, in whichever format the file's name says."""

import math
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from crowdmt.errors import InputError
from crowdmt.formats import delimited, grid, jsonl
from crowdmt.formats.endings import FilePath, Format, format_of, format_to_write
from crowdmt.formats.header import Columns, Field, Layout
from crowdmt.formats.lines import read_ended_lines
from crowdmt.formats.options import ReadOptions
from crowdmt.formats.storage import replacing
from crowdmt.limits import MAX_ROW_CHARACTERS

__all__ = ["Field", "TableRow", "read_table", "table_format", "write_table"]

_TABLES = (Format.CSV, Format.TSV, Format.JSON_LINES, Format.WORKBOOK)
_ENDINGS = ".csv, .tsv, .xlsx or .jsonl"

_PLAIN = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,' \xa0\u202f])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_ONE_MARK = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_DECIMAL_COMMA = re.compile(r"[+-]?\d+,(\d{1,2}|\d{4,})")
# The minus sign, full-width signs and the Arabic decimal mark.
_SIGNS = str.maketrans("\u2212\uff0d\uff0e\uff0c\u066b", "--.,.")
_LONGEST_NUMBER = 100
_WHOLE = re.compile(r"(0|[1-9][0-9]*)([.,]00?)?")
_ROWS_JUDGED = 100

Record = tuple[int, Mapping[str, str]]
"""A row's line and fields."""


@dataclass(slots=True)
class TableRow:
    file: str
    line: int
    values: Mapping[str, str]
    decimal_mark: str = "."
    """By the file's separator, or a sheet's other numbers. It settles 1,234 and 1.234."""

    def __getitem__(self, field: str) -> str:
        """The field's text, which is empty where an optional one is absent."""
        return self.values.get(field, "")

    @property
    def where(self) -> str:
        return f"{self.file}, line {self.line}"

    def text(self, field: str, limit: int) -> str:
        if len(text := self[field]) > limit:
            raise InputError(
                f"{self.where}: {field} is longer than the limit of {limit:,} characters."
            )
        return text

    def number(self, field: str) -> float:
        """A finite number, with a decimal point or comma and perhaps grouped thousands."""
        if (text := self.text(field, _LONGEST_NUMBER)).isdecimal():
            return float(text)
        text = text.translate(_SIGNS)
        if (lone := _ONE_MARK.fullmatch(text)) and lone[1] != self.decimal_mark:
            whole = text.replace(lone[1], "")
            decimal = text.replace(lone[1], self.decimal_mark)
            raise InputError(
                f'{self.where}: {field} "{text}" is ambiguous. Write {whole} or {decimal}.'
            )
        if not lone and (grouped := _GROUPED.fullmatch(text)):
            text = text.replace(grouped[1], "")
        if _PLAIN.fullmatch(text) and math.isfinite(value := float(text.replace(",", "."))):
            return value
        raise InputError(f'{self.where}: {field} must be a number, not "{self[field]}".')


def read_table(
    path: FilePath,
    fields: Sequence[Field],
    options: ReadOptions,
    *,
    in_order: bool = False,
    layout: Layout | None = None,
) -> Iterator[TableRow]:
    """The rows that have every required field; the others are counted in `options.skipped`.

    With `in_order`, a file of exactly the required columns needs no header. Where `layout`
    recognises the header, rows have its keys instead of `fields`. A file whose name gives no
    format is taken as TSV.
    """
    columns = Columns(str(path), fields, options)
    id_names = {field.name for field in fields if field.is_id}
    lowest_limit = min(field.limit for field in fields)
    for name, records, positions, decimal_mark in _tables(path, columns, options, in_order, layout):
        required = [field.name for field in columns.required if field.name in positions]
        # A layout's keys may be numbered, as in "sentence_id 2".
        ids = [key for key in positions if key.partition(" ")[0] in id_names]
        for line, values in _with_whole_ids(records, ids, options):
            row = TableRow(name, line, values, decimal_mark)
            if max(map(len, values.values()), default=0) > lowest_limit:
                for field in fields:
                    row.text(field.name, field.limit)
            if all(map(values.get, required)):
                yield row
            else:
                options.skipped[f"empty {next(key for key in required if not row[key])}"] += 1


def _with_whole_ids(
    records: Iterable[Record], ids: Sequence[str], options: ReadOptions
) -> Iterator[Record]:
    """Spreadsheets and data frames save 12 as 12.0. Among ids such as 12.1, it is left alone."""
    rest = iter(records)
    head = list(islice(rest, _ROWS_JUDGED if ids else 0))
    numeric = [
        key for key in ids if all(_WHOLE.fullmatch(values.get(key) or "0") for _, values in head)
    ]
    noted = set()
    for line, values in chain(head, rest):
        for key in numeric:
            text = values.get(key)
            if text and not text.isdecimal() and (whole := _WHOLE.fullmatch(text)):
                values = {**values, key: whole[1]}
                if key not in noted:
                    noted.add(key)
                    options.notes.append(f"In {key}, read {text} as {whole[1]}, and so on.")
        yield line, values


def _tables(
    path: FilePath, columns: Columns, options: ReadOptions, in_order: bool, layout: Layout | None
) -> Iterator[tuple[str, Iterable[Record], Collection[str], str]]:
    """Each table's name, records, fields and decimal mark. Only a workbook has several."""
    name, kind = str(path), format_of(path)
    if kind is Format.WORKBOOK:
        from crowdmt.formats import workbook

        for sheet, cells, plan in workbook.read(path, columns, layout, in_order, options):
            # A note beside the table is no sign of a stray separator, as it would be in CSV.
            head = list(islice(cells, _ROWS_JUDGED))
            rows = (grid.Cells(line, row[: plan.width]) for line, row in chain(head, cells))
            has_commas = any(_DECIMAL_COMMA.fullmatch(cell) for _, row in head for cell in row)
            records = grid.data_rows(rows, plan, sheet, options)
            yield sheet, records, plan.positions, "," if has_commas else "."
        return
    if kind not in _TABLES and kind is not Format.TEXT:
        raise InputError(f"{path}: {kind.value} is not supported here. Give a table: {_ENDINGS}.")
    lines = read_ended_lines(path, options.encoding, name, MAX_ROW_CHARACTERS)
    if kind is Format.JSON_LINES:
        yield name, jsonl.read(lines, columns), [field.name for field in columns.fields], "."
    elif found := delimited.read(lines, kind is not Format.CSV, columns, layout, in_order):
        cells, plan, dialect = found
        decimal_mark = "," if dialect.separator == ";" else "."
        yield name, grid.data_rows(cells, plan, name, options), plan.positions, decimal_mark


def table_format(path: FilePath) -> Format:
    """The format in which a table of this name is written."""
    kind = format_to_write(path)
    if kind not in _TABLES or (kind is Format.WORKBOOK and Path(path).suffix.lower() != ".xlsx"):
        raise InputError(f"{path}: a table's name must end in {_ENDINGS}.")
    return kind


def write_table(
    path: FilePath, columns: Sequence[str], rows: Iterable[Mapping[str, object]]
) -> int:
    """Replace the file atomically, and return the number of rows. A missing value is empty."""
    kind, count = table_format(path), 0

    def cells() -> Iterator[Sequence[object]]:
        nonlocal count
        for row in rows:
            count += 1
            yield [row.get(column) for column in columns]

    with replacing(path) as (stream,):
        if kind is Format.JSON_LINES:
            jsonl.write(stream, columns, cells())
        elif kind is Format.WORKBOOK:
            from crowdmt.formats import workbook

            workbook.write(stream.buffer, str(path), chain([columns], cells()))
        else:
            delimited.write(stream, kind is Format.TSV, chain([columns], cells()))
    return count
