"""What a process uses, with all that it started."""

from contextlib import suppress

import psutil


def _total(pid, measure):
    total, process = 0, psutil.Process(pid)
    for each in (process, *process.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += measure(each)
    return total


def cpu_seconds(pid=None):
    """Children that have ended count too."""
    return _total(pid, lambda process: sum(process.cpu_times()[:4]))


def megabytes(pid):
    return round(_total(pid, lambda process: process.memory_info().rss) / 1e6)
