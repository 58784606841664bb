"""Rows of cells as a spreadsheet shows them: which is the header, and which are data."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from crowdmt.errors import InputError
from crowdmt.formats.header import Columns, Layout, Positions
from crowdmt.formats.languages import are_languages
from crowdmt.formats.options import ReadOptions

HEAD_ROWS = 30
"""How many rows are searched for the header."""

# Further down, a lone "text" is likelier to be an entry in a list than its heading.
_LONE_HEADER_ROWS = 4


class Cells(NamedTuple):
    """A row that is not empty, with the spaces around its cells removed."""

    line: int
    cells: list[str]


class Plan(NamedTuple):
    """How to read a grid."""

    positions: Positions
    width: int
    header: Cells | None


def find_header(head: Sequence[Cells], columns: Columns, layout: Layout | None) -> Plan | None:
    """The first row that names every required field."""
    for index, row in enumerate(head):
        try:
            positions = layout(row.cells) if layout else None
        except InputError as error:
            raise InputError(f"{columns.name}, line {row.line}: {error}") from None
        if positions is not None:
            return Plan(positions, len(row.cells), row)
        if index >= _LONE_HEADER_ROWS and len(columns.required) == 1:
            widths = {len(below.cells) for below in head[index : index + _LONE_HEADER_ROWS]}
            if filled(row) == 1 or len(widths) > 1:
                continue
        # Where numbers alone place the fields, only the top of the table can be a header.
        by_number = all(field.name in columns.numbered for field in columns.required)
        if by_number and index and filled(head[index - 1]) >= filled(row):
            break
        if columns.named(row.cells) == len(columns.required):
            return Plan(columns.locate(row.cells, row.line), len(row.cells), row)
    return None


def plan_without_header(head: Sequence[Cells], columns: Columns, in_order: bool) -> Plan:
    """Place the fields by number or, if `in_order` allows, by order. Otherwise say what lacks."""
    width = max(len(row.cells) for row in head)
    most = max(map(filled, head))
    top = next(row for row in head if filled(row) >= min(most, 2))
    required = [field.name for field in columns.required]
    headed = columns.names_any(top.cells) or are_languages([cell for cell in top.cells if cell])
    wide_enough = sum(len(row.cells) >= len(required) for row in head)
    if in_order and not columns.chosen and not headed and 2 * wide_enough >= len(head):
        used = sorted({i for row in head for i, cell in enumerate(row.cells) if cell})
        if len(used) == len(required):
            return Plan(dict(zip(required, used, strict=True)), used[-1] + 1, None)
    likeliest = max([top, *head], key=lambda row: columns.named(row.cells))
    padded = likeliest.cells + [""] * (width - len(likeliest.cells))
    if set(required) <= set(columns.numbered):
        return Plan(columns.locate(padded, likeliest.line), width, None)
    columns.locate(likeliest.cells, likeliest.line)
    raise InputError(f"{columns.name}: no header row names {' and '.join(required)}.")


def data_rows(
    rows: Iterable[Cells], plan: Plan, name: str, options: ReadOptions
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each data row's line and fields. Cells missing at the end of a row are empty."""
    header_line, header = plan.header or (0, None)
    for line, cells in rows:
        if line < header_line:
            options.skipped["above the header"] += 1
        elif cells == header:
            if line > header_line:
                options.skipped["repeated header"] += 1
        elif any(cells[plan.width :]):
            raise InputError(
                f"{name}, line {line}: {len(cells)} cells in a table of {plan.width} columns. "
                "A cell may hold the separator without double quotes around it."
            )
        else:
            size = len(cells)
            yield line, {key: cells[i] if i < size else "" for key, i in plan.positions.items()}


def filled(row: Cells) -> int:
    return sum(map(bool, row.cells))
