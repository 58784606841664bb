"""Compiles every kernel when the first one is missed, on two cores, so that no later run has to."""

import subprocess
import sys
from contextlib import ExitStack

from crowdmt.arrays.threads import cores

_PARTS = ("translate", "collect")
_is_wanted = False


def want() -> None:
    """For a program. A library's user may need only a few kernels, and no other process."""
    global _is_wanted
    _is_wanted = True


def compile_if_wanted() -> None:
    """At most once. Whatever this fails to compile is compiled when it is called."""
    global _is_wanted
    if not _is_wanted:
        return
    _is_wanted = False
    with ExitStack() as running:
        for parts in zip(_PARTS) if cores() > 1 else [_PARTS]:
            command = [sys.executable, "-P", "-m", "crowdmt.rehearsal", *parts]
            quiet = subprocess.DEVNULL
            process = subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet)
            running.enter_context(process)
