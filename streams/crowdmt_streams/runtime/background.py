"""Keeps a long-running process's agents working and its translators warm."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from crowdmt_streams.runtime.base import Runtime
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.topology import DECIDERS, TRANSLATOR, Role

IDLE_SECONDS = 0.05
RETRY_SECONDS = 5.0

log = logging.getLogger(__name__)


@contextmanager
def working_in_background(runtime: Runtime) -> Iterator[None]:
    """A thread for each agent, so that a long alignment never holds up a worker's claim."""
    stopping = threading.Event()
    chores = [_keep_warm, *(partial(_decide, role) for role in DECIDERS)]
    threads = [
        threading.Thread(target=_repeat, args=(runtime, chore, stopping), daemon=True)
        for chore in chores
    ]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stopping.set()
        for thread in threads:
            thread.join()


def _repeat(runtime: Runtime, chore: Callable[[Project], bool], stopping: threading.Event) -> None:
    rest = 0.0
    while not stopping.wait(rest):
        rest = IDLE_SECONDS
        for name in runtime.names():
            try:
                if chore(runtime.project(name)):
                    rest = 0.0
            except Exception:
                # The work stays due, and one project's trouble must not stop the others.
                log.exception("Work on project %s failed and will be tried again", name)
                stopping.wait(RETRY_SECONDS)


def _decide(role: Role, project: Project) -> bool:
    if not project.is_due(role):
        return False
    with project.owning(role) as owner:
        if owner:
            project.step(role)
        return owner


def _keep_warm(project: Project) -> bool:
    project.replica(TRANSLATOR).catch_up(project.progress)
    project.save_snapshots()
    return False
