"""Bulk work gives way to a server's requests on the same machine."""

import os

_NICENESS = 15


def give_way() -> None:
    """For good, and for the threads that this one starts."""
    if hasattr(os, "nice"):
        os.nice(max(0, _NICENESS - os.nice(0)))
