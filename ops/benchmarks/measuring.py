"""What the benchmarks share: data, commands, timing and tables."""

import argparse
import resource
import sys
import time
from pathlib import Path

PUBLIC_DATA = Path(__file__).resolve().parents[3] / "shared" / "data"


def arguments(description):
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--data", type=Path, default=PUBLIC_DATA, help="the public data's folder")
    return parser


def read_lines(path, limit=None):
    return path.read_text("utf-8").removesuffix("\n").split("\n")[:limit]


def command(data, *words):
    return [sys.executable, "-m", "crowdmt_streams", "--data", *map(str, (data, *words))]


def timed(work, *inputs, clock=time.process_time):
    """The result, and the seconds it took: by default of CPU, over all threads."""
    start = clock()
    result = work(*inputs)
    return result, clock() - start


def peak_bytes():
    """This process's peak memory, which Linux gives in KiB."""
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else 1024 * peak


def print_heading(*columns):
    print()
    print_row(*columns)
    print_row(*["---"] * len(columns))


def print_row(*cells):
    texts = (f"{cell:,.2f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("| " + " | ".join(texts) + " |", flush=True)
