"""Reads a large TMX file, in a process of its own, beside the Translate Toolkit if installed.

The units are the Tatoeba training pairs, repeated. The peer holds the whole file in memory.
"""

import importlib.util
import multiprocessing
import tempfile
from itertools import cycle, islice
from pathlib import Path

from measuring import arguments, peak_bytes, print_heading, print_row, read_lines, timed

from crowdmt.formats.files import read_pairs, write_pairs
from crowdmt.formats.options import ReadOptions


def with_crowdmt(path):
    options = ReadOptions(source_language="es", target_language="en")
    return sum(1 for _ in read_pairs(path, None, options))


def with_translate_toolkit(path):
    from translate.storage import factory

    return sum(1 for unit in factory.getobject(str(path)).units if unit.source and unit.target)


def measure(reader, path):
    count, seconds = timed(reader, path)
    return count, seconds, peak_bytes() // 2**20


def main():
    parser = arguments(__doc__)
    parser.add_argument("--units", type=int, default=1_000_000)
    parser.add_argument("--endings", nargs="+", default=["tmx"], help="also xlf, po, xlsx or csv")
    given = parser.parse_args()
    sides = [read_lines(given.data / f"parallel/es-en-tatoeba/train.{x}") for x in ("es", "en")]
    columns = ["source", "target"]
    print_heading("format", "reader", "units", "CPU seconds", "peak MB")
    for ending in given.endings:
        readers = {"crowdmt": with_crowdmt}
        if ending in ("tmx", "xlf", "po") and importlib.util.find_spec("translate"):
            readers["Translate Toolkit"] = with_translate_toolkit
        pairs = islice(cycle(zip(*sides, strict=True)), given.units)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / f"memory.{ending}"
            rows = (dict(zip(columns, pair, strict=True)) for pair in pairs)
            write_pairs(path, None, rows, columns, ("es", "en"))
            for name, reader in readers.items():
                with multiprocessing.get_context("spawn").Pool(1) as process:
                    print_row(ending, name, *process.apply(measure, (reader, path)))


if __name__ == "__main__":
    main()
