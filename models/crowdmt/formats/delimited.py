"""CSV and TSV.

CSV follows RFC 4180, with any usual separator. In TSV a line is a row and quotes are text,
unless the header itself is quoted.
"""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from numbers import Number
from typing import NamedTuple, TextIO

from crowdmt.errors import InputError
from crowdmt.formats import grid
from crowdmt.formats.grid import Cells, Plan
from crowdmt.formats.header import Columns, Layout
from crowdmt.formats.lines import BYTE_ORDER_MARK, one_line
from crowdmt.limits import MAX_ROW_CHARACTERS, MAX_TEXT_CHARACTERS

_HEAD_LINES = 200
_SEPARATOR_LINE = re.compile(r'"?sep=([^\w"\r\n])"?[,;\t]*\s*', re.IGNORECASE)
# No line holds a NUL, so as the separator it leaves a table of one column whole.
_NO_SEPARATOR = "\0"

# A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. Text
# that has such apostrophes already gets one more, so that reading can always take one off.
_FORMULA = re.compile(r"""'*[\s"]*[=+\-@]""")
# How spreadsheets save a TSV cell that holds quotes. Plain text hardly ever looks like it.
_QUOTED_QUOTES = re.compile(r'"[^"]*(?:""[^"]*)+"')


class Dialect(NamedTuple):
    separator: str
    quoted: bool = True


_CSV = [Dialect(","), Dialect(";"), Dialect("\t"), Dialect("|")]
_TSV = Dialect("\t", quoted=False)


def read(
    lines: Iterator[str], tabs: bool, columns: Columns, layout: Layout | None, in_order: bool
) -> tuple[Iterator[Cells], Plan, Dialect] | None:
    """A file's rows and how to read them, judged from its first lines. None if it is empty."""
    head: list[str] = []
    size = 0
    for line in lines:
        head.append(line)
        size += len(line)
        if len(head) >= _HEAD_LINES or size > MAX_ROW_CHARACTERS:
            break
    dialects = _CSV
    if tabs:
        dialects = [_TSV] if any("\t" in line for line in head) else [_TSV, *_CSV[:2]]
    if head and (declared := _SEPARATOR_LINE.fullmatch(head[0])):
        dialects = [Dialect(declared[1])]
        head[0] = "\n"
    samples = {dialect: _sample(head, dialect, columns.name) for dialect in dialects}
    dialect, plan = _with_header(samples, columns, layout) or (None, None)
    if dialect is None:
        dialect = _TSV if _TSV in samples else _likeliest(samples, columns)
    elif dialect == _TSV and plan and plan.header and plan.header.cells[-1].endswith('"'):
        dialect = Dialect("\t")
    rows = _split(chain(head, lines), dialect, columns.name)
    top = list(islice(rows, grid.HEAD_ROWS))
    if not top:
        return None
    plan = grid.find_header(top, columns, layout)
    return chain(top, rows), plan or grid.plan_without_header(top, columns, in_order), dialect


def write(stream: TextIO, tabs: bool, rows: Iterable[Sequence[object]]) -> None:
    if tabs:
        stream.writelines("\t".join(map(_tsv_cell, row)) + "\n" for row in rows)
    else:
        # Without the mark, Excel reads UTF-8 as the computer's legacy encoding.
        stream.write(BYTE_ORDER_MARK)
        csv.writer(stream).writerows(map(_inert, row) for row in rows)


def _sample(head: Sequence[str], dialect: Dialect, name: str) -> list[Cells]:
    rows: list[Cells] = []
    # The wrong dialect may fail anywhere, and the right one where the head cuts a cell.
    with suppress(InputError):
        rows.extend(islice(_split(iter(head), dialect, name), grid.HEAD_ROWS))
    return rows


def _with_header(
    samples: dict[Dialect, list[Cells]], columns: Columns, layout: Layout | None
) -> tuple[Dialect, Plan] | None:
    """The dialect that shows the widest header."""
    plans: dict[Dialect, Plan] = {}
    refusal = None
    for dialect, rows in samples.items():
        try:
            if plan := grid.find_header(rows, columns, layout):
                plans[dialect] = plan
        except InputError as error:
            refusal = refusal or error
    if not plans:
        if refusal:
            raise refusal
        return None
    dialect = max(plans, key=lambda dialect: plans[dialect].width)
    plan = plans[dialect]
    return Dialect(_NO_SEPARATOR) if plan.width == 1 and dialect.quoted else dialect, plan


def _likeliest(samples: dict[Dialect, list[Cells]], columns: Columns) -> Dialect:
    """Without a header, the separator that gives the most rows of one width."""
    wanted = len(columns.required)

    def evidence(dialect: Dialect) -> tuple[int, int, bool]:
        rows = samples[dialect]
        widths = [len(row.cells) for row in rows if len(row.cells) > 1]
        usual = max(widths, key=widths.count, default=0)
        named = max((columns.named(row.cells) for row in rows[:1] if widths), default=0)
        return named, widths.count(usual), usual == wanted

    best, *others = sorted(samples, key=evidence, reverse=True)
    _, regular, fits = evidence(best)
    if fits and others and evidence(others[0]) == evidence(best):
        raise InputError(
            f"{columns.name}: the separator could be {best.separator!r} or "
            f"{others[0].separator!r}. Add a header row that names the columns."
        )
    if wanted == 1 and 2 * regular <= len(samples[best]):
        return Dialect(_NO_SEPARATOR)
    return best


def _split(lines: Iterator[str], dialect: Dialect, name: str) -> Iterator[Cells]:
    rows = _csv_rows(lines, dialect.separator, name) if dialect.quoted else _tsv_rows(lines, name)
    for line, raw in rows:
        cells = list(map(str.strip, raw))
        if "'" in "".join(cells):
            cells = list(map(_typed, cells))
        if any(cells):
            yield Cells(line, cells)


def _csv_rows(lines: Iterator[str], separator: str, name: str) -> Iterator[Cells]:
    start = 1
    pending: list[str] = []

    def recorded(source: Iterable[str]) -> Iterator[str]:
        size = 0
        for line in source:
            size = size + len(line) if pending else len(line)
            if size > MAX_ROW_CHARACTERS:
                raise InputError(
                    f"{name}, line {start}: the row is longer than the limit of "
                    f"{MAX_ROW_CHARACTERS:,} characters."
                )
            pending.append(line)
            yield line

    # The strict reader catches unclosed quotes, but also refuses spaces after a closing one.
    # A file that it refuses is read on with those spaces removed.
    mark = re.escape(separator)
    padding = re.compile(rf'(?<!")((?:"")*"|(?<=[ {mark}])"") +(?={mark}|\r?$)')
    source: Iterable[str] = lines
    for last_try in (False, True):
        reader = csv.reader(
            recorded(source), delimiter=separator, skipinitialspace=True, strict=True
        )
        try:
            for cells in reader:
                yield Cells(start, cells)
                start += len(pending)
                pending.clear()
            return
        except csv.Error as error:
            if last_try:
                raise InputError(f"{name}, line {start}: {_explain(error)}") from None
            source = (padding.sub(r"\1", line) for line in chain(pending.copy(), lines))
            pending.clear()


def _explain(error: csv.Error) -> str:
    if "field limit" in str(error):
        return (
            f"a cell is longer than the limit of {MAX_TEXT_CHARACTERS:,} characters, "
            "or a double quote is never closed."
        )
    if "new-line" in str(error):
        return "a cell holds a carriage return (\\r) but has no double quotes around it."
    return (
        "a cell starts with a double quote but does not end with one. Put the whole cell in "
        'double quotes, and double those inside it ("").'
    )


def _tsv_rows(lines: Iterator[str], name: str) -> Iterator[Cells]:
    width = 0
    opened: Cells | None = None
    for number, line in enumerate(lines, 1):
        cells = line.rstrip("\r\n").split("\t")
        width = max(width, len(cells))
        if opened and cells[0].endswith('"') and cells[0].count('"') % 2:
            if min(len(opened.cells), len(cells)) < width:
                raise InputError(
                    f"{name}, line {opened.line}: a quoted cell seems to run on to line {number}, "
                    "but in TSV each line is a row. Save the table as CSV."
                )
            opened = None
        elif len(cells) > 1:
            opened = None
        if '"' in line:
            if cells[-1].startswith('"') and cells[-1].count('"') % 2:
                opened = Cells(number, cells)
            cells = [
                cell[1:-1].replace('""', '"') if _QUOTED_QUOTES.fullmatch(cell) else cell
                for cell in map(str.strip, cells)
            ]
        yield Cells(number, cells)


def _tsv_cell(value: object) -> str:
    if isinstance(value, str):
        value = one_line(value).replace("\t", " ").strip()
    text = _inert(value)
    return '"' + text.replace('"', '""') + '"' if _QUOTED_QUOTES.fullmatch(text) else text


def _inert(value: object) -> str:
    text = "" if value is None else str(value)
    if text[:1].isalnum() or not _FORMULA.match(text) or isinstance(value, Number):
        return text
    return "'" + text


def _typed(cell: str) -> str:
    """The reverse of `_inert`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
