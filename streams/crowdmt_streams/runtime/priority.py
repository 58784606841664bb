"""Bulk work gives way to a server's requests on the same machine."""

import os
import sys
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from crowdmt_streams.runtime.base import PRIVATE
from crowdmt_streams.runtime.locks import locked

_NICENESS = 15


def claiming_priority(data: Path) -> AbstractContextManager[bool]:
    """For a server to hold. Where there are several, the first one speaks for them all."""
    data.mkdir(PRIVATE, parents=True, exist_ok=True)
    return locked(data / "server.lock", wait=False)


def give_way_if_served(data: Path) -> None:
    """With no server, the work would only be starved by the machine's other programs."""
    with claiming_priority(data) as is_alone:
        if not is_alone:
            give_way()


def give_way() -> None:
    """For good, and for the threads that this one starts."""
    if sys.platform == "linux":
        # Unlike a nice thread, it is put aside the moment a request wakes. Sandboxes may refuse.
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
    if hasattr(os, "nice"):
        os.nice(max(0, _NICENESS - os.nice(0)))
