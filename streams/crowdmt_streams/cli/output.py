"""Results go to standard output; messages and progress go to standard error."""

import sys
import time
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import click
import msgspec

from crowdmt.formats.lines import one_line

BAR_DELAY_SECONDS = 0.5
# A worker's name or answer must not be able to steer the terminal, or break a table's rows.
CONTROL_CHARACTERS = dict.fromkeys([*range(0x20), *range(0x7F, 0xA0)], "\ufffd")

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


class ProgressBars:
    """Shows one bar at a time, on a terminal only, once a command has been slow for a moment."""

    _bar: ClassVar[Any] = None

    def __init__(self) -> None:
        self._shown_from = time.monotonic() + BAR_DELAY_SECONDS if sys.stderr.isatty() else None

    def __call__(self, label: str, done: int, total: int) -> None:
        """A total of 0 means that it is not known."""
        if self._shown_from is None or time.monotonic() < self._shown_from:
            return
        from tqdm import tqdm

        bar = ProgressBars._bar
        if bar is None or bar.desc != label:
            self.clear()
            bar = ProgressBars._bar = tqdm(desc=label, leave=False, unit="", miniters=0)
        bar.total = total or None
        bar.update(max(done, 0) - bar.n)

    @staticmethod
    def clear() -> None:
        if ProgressBars._bar is not None:
            ProgressBars._bar.close()
            ProgressBars._bar = None


def say(message: str) -> None:
    ProgressBars.clear()
    click.echo(message, err=True)


def print_lines(lines: Sequence[str]) -> None:
    ProgressBars.clear()
    sys.stdout.writelines(one_line(line) + "\n" for line in lines)
    sys.stdout.flush()


def print_json(value: object) -> None:
    ProgressBars.clear()
    click.echo(msgspec.json.format(msgspec.json.encode(value)).decode())


def print_table(rows: Sequence[Mapping[str, object]], columns: Sequence[str]) -> None:
    from tabulate import tabulate

    cells = [[_cell(row[column]) for column in columns] for row in rows]
    sides = ["right" if rows and isinstance(rows[0][c], int | float) else "left" for c in columns]
    headers = [column.replace("_", " ") for column in columns]
    table = tabulate(cells, headers, disable_numparse=True, colalign=sides if rows else None)
    print_lines(table.split("\n"))


def print_fields(fields: Mapping[str, object]) -> None:
    width = max(map(len, fields), default=0)
    print_lines([f"{name:{width}}  {_cell(value)}" for name, value in fields.items()])


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.2f}"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    return "-" if value is None else str(value).translate(CONTROL_CHARACTERS)
