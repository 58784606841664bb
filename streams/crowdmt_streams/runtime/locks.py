"""Locks between processes and threads alike. The system frees those of a process that dies."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def locked(path: Path, *, wait: bool = True) -> Iterator[bool]:
    """Whether the lock was got, which with `wait` it always is."""
    # Slow to import, and a command that only reads takes no lock.
    import portalocker

    flags = portalocker.LOCK_EX if wait else portalocker.LOCK_EX | portalocker.LOCK_NB
    with path.open("ab", buffering=0) as file:
        try:
            portalocker.lock(file, flags)
        except portalocker.AlreadyLocked:
            if wait:
                raise
            is_held = False
        else:
            is_held = True
        try:
            yield is_held
        finally:
            if is_held:
                portalocker.unlock(file)
