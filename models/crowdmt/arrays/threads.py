"""Work on several cores. Kernels release the GIL, so threads are enough."""

import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

First = TypeVar("First")
Second = TypeVar("Second")

_ROWS_WORTH_A_THREAD = 500


def cores() -> int:
    """How many this process may use."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def side_by_side(
    rows: int, first: Callable[[], First], second: Callable[[], Second]
) -> tuple[First, Second]:
    """The results of two jobs over this many rows. Neither may change what the other uses."""
    if rows < _ROWS_WORTH_A_THREAD:
        return first(), second()
    with ThreadPoolExecutor(1) as other_core:
        later = other_core.submit(second)
        return first(), later.result()
