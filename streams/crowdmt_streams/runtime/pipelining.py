"""Keeps a replica up with the journal on one core, while agents decide on another."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from crowdmt.errors import CrowdmtError
from crowdmt_streams.runtime.project import POLL_SECONDS, Project
from crowdmt_streams.topology import Role


class _AbandonedError(Exception):
    pass


@contextmanager
def keeping_up(project: Project, role: Role) -> Iterator[None]:
    """On leaving, the replica has all that was in the journal by then."""
    finished, abandoned = threading.Event(), threading.Event()
    replica = project.replica(role)

    def check(*_: object) -> None:
        if abandoned.is_set():
            raise _AbandonedError

    def keep_up() -> None:
        # An error comes up again in the caller's own thread.
        with suppress(_AbandonedError, CrowdmtError):
            while not finished.is_set():
                replica.catch_up(check)
                finished.wait(POLL_SECONDS)

    thread = threading.Thread(target=keep_up, daemon=True)
    thread.start()
    try:
        yield
        finished.set()
        replica.catch_up(project.progress)
    finally:
        abandoned.set()
        finished.set()
        thread.join()
