"""Excel workbooks, a row at a time."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from decimal import Decimal
from itertools import chain, islice
from typing import Any, BinaryIO

import openpyxl
from openpyxl.cell import WriteOnlyCell

from crowdmt.errors import InputError
from crowdmt.formats import grid
from crowdmt.formats.endings import FilePath, is_gzipped
from crowdmt.formats.grid import Cells, Plan
from crowdmt.formats.header import Columns, Layout
from crowdmt.formats.options import ReadOptions
from crowdmt.formats.storage import reading
from crowdmt.limits import MAX_PACKING_RATIO, MAX_SHEET_BYTES, MAX_WORKBOOK_BYTES

# Excel's own limits.
_MOST_ROWS = 1_048_576
_LONGEST_CELL = 32_767

_ALWAYS_SAFE_BYTES = 10_000_000
# Excel writes a control character as _x000D_.
_CONTROL = re.compile("[\x01-\x08\x0b-\x1f\ufffe\uffff]")
_ESCAPED_CONTROL = re.compile("_x(?!0000)(00[01][0-9A-F]|FFF[EF])_")


def read(
    path: FilePath, columns: Columns, layout: Layout | None, in_order: bool, options: ReadOptions
) -> Iterator[tuple[str, Iterator[Cells], Plan]]:
    """The name, rows and plan of every visible sheet with a header; failing that, of the first."""
    if is_gzipped(path):
        raise InputError(f"{path}: a workbook is packed already. Unpack the .gz first.")
    with reading(path) as stream, closing(_open(stream, str(path))) as book:
        tables = []
        for sheet in book.worksheets:
            rows = _rows(sheet, str(path))
            if sheet.sheet_state == "visible" and (top := list(islice(rows, grid.HEAD_ROWS))):
                tables.append((sheet.title, top, rows, grid.find_header(top, columns, layout)))
        if tables and not any(plan for *_, plan in tables):
            title, top, rows, _ = tables[0]
            tables[0] = title, top, rows, grid.plan_without_header(top, columns, in_order)
        for title, top, rows, plan in tables:
            name = f'{path}, sheet "{title}"' if len(tables) > 1 else str(path)
            if plan:
                yield name, chain(top, rows), plan
            else:
                options.notes.append(f"{name} was left out: no header in it names the columns.")


def write(stream: BinaryIO, name: str, rows: Iterable[Sequence[object]]) -> None:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("crowdmt")

    def cell(value: object) -> object:
        if value is None or isinstance(value, int | float | Decimal):
            return value
        text = _CONTROL.sub(lambda match: f"_x{ord(match[0]):04X}_", str(value))
        if len(text) > _LONGEST_CELL:
            raise InputError(f"{name}: a cell holds {_LONGEST_CELL:,} characters at most. Use CSV.")
        written = WriteOnlyCell(sheet, text)
        written.data_type = "s"  # never a formula or an error
        return written

    try:
        for number, row in enumerate(rows, 1):
            if number > _MOST_ROWS:
                raise InputError(f"{name}: a sheet holds {_MOST_ROWS:,} rows at most. Use CSV.")
            sheet.append(list(map(cell, row)))
    finally:
        book.save(stream)  # also after a failure, since only this removes its temporary file


@contextmanager
def _explained(name: str) -> Iterator[None]:
    """A damaged workbook can make openpyxl raise nearly anything."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"{name}: damaged, locked with a password or not an xlsx workbook ({error})."
        ) from None


def _open(stream: BinaryIO, name: str) -> Any:
    with _explained(name), warnings.catch_warnings(action="ignore"):
        # No part can unpack to more than the size that it declares here.
        parts = zipfile.ZipFile(stream).infolist()
        sheets = [part.file_size for part in parts if "/worksheets/sheet" in part.filename]
        total = sum(part.file_size for part in parts)
        plausible = MAX_PACKING_RATIO * stream.seek(0, io.SEEK_END)
        if (
            total > max(plausible, _ALWAYS_SAFE_BYTES)
            or max(sheets, default=0) > MAX_SHEET_BYTES
            or total - sum(sheets) > MAX_WORKBOOK_BYTES
        ):
            raise InputError(f"{name}: unpacks to {total:,} bytes, past the limit. Save it as CSV.")
        return openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)


def _rows(sheet: Any, name: str) -> Iterator[Cells]:
    with _explained(name):
        sheet.reset_dimensions()  # some programs declare a smaller sheet than they write
        for number, row in enumerate(islice(sheet.iter_rows(), _MOST_ROWS), 1):
            cells = [_text(cell) for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield Cells(number, cells)


def _text(cell: Any) -> str:
    value = cell.value
    if value is None or cell.data_type == "e":
        return ""
    if isinstance(value, str):
        return _ESCAPED_CONTROL.sub(lambda match: chr(int(match[1], 16)), value).strip()
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value)
