"""Reads ahead, so that a file is handled in bulk and a conversation line by line."""

import queue
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from typing import BinaryIO

BATCH_LINES = 10_000
LINGER_SECONDS = 0.002
"""For the reader to get on, or a file would be cut wherever it was overtaken."""


def standard_input() -> BinaryIO:
    """A reader of our own: Python aborts at exit if a thread is still blocked in `sys.stdin`."""
    return open(sys.stdin.fileno(), "rb", closefd=False)


def ready_batches(lines: Iterable[str]) -> Iterator[list[str]]:
    """Batches of the lines that have arrived; it waits only when there are none."""
    arrived: queue.Queue[str | Exception | None] = queue.Queue(2 * BATCH_LINES)

    def read() -> None:
        try:
            for line in lines:
                arrived.put(line)
        except Exception as error:
            arrived.put(error)
        else:
            arrived.put(None)

    threading.Thread(target=read, daemon=True).start()
    batch: list[str] = []
    while isinstance(item := arrived.get(), str):
        batch.append(item)
        if arrived.empty():
            time.sleep(LINGER_SECONDS)
        if arrived.empty() or len(batch) == BATCH_LINES:
            yield batch
            batch = []
    if batch:
        yield batch
    if item is not None:
        raise item
