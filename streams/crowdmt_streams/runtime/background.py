"""Keeps a long-running process's agents working and its translators warm."""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from crowdmt.errors import CrowdmtError
from crowdmt_streams.runtime import metrics
from crowdmt_streams.runtime.base import Runtime
from crowdmt_streams.runtime.embedded import EmbeddedRuntime
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.runtime.replica import implementation
from crowdmt_streams.topology import Role

IDLE_SECONDS = 0.05
# Rounds start no oftener, so that a trickle is batched. Whoever waits for an embedded agent does
# its work themselves, so this delays no answer.
EMBEDDED_BEAT_SECONDS = 0.25
# Writing a snapshot holds the agent's work up, so it waits for a lull, or else for this long.
LULL_SECONDS = 0.5
BUSY_SNAPSHOT_SECONDS = 30
RETRY_SECONDS = 2.0
STOP_SECONDS = 5.0

log = logging.getLogger(__name__)


@contextmanager
def working_in_background(runtime: Runtime, roles: Collection[Role]) -> Iterator[None]:
    """A thread for each agent, so that a long alignment never holds up a worker's claim."""
    # Before any thread starts, since requests import the models too.
    for role in roles:
        implementation(role)
    stopping = threading.Event()
    threads = [
        threading.Thread(target=_work, args=(runtime, role, stopping), name=role.name, daemon=True)
        for role in roles
    ]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stopping.set()
        # A round that is cut short leaves its work due, for the next owner.
        deadline = time.monotonic() + STOP_SECONDS
        for thread in threads:
            thread.join(max(0.0, deadline - time.monotonic()))


class _Snapshots:
    def __init__(self) -> None:
        self._end = 0
        self._changed = self._saved = time.monotonic()

    def save_if_convenient(self, project: Project, role: Role) -> None:
        end, now = project.journal.end(), time.monotonic()
        if end != self._end:
            self._end, self._changed = end, now
        if now - self._changed >= LULL_SECONDS or now - self._saved >= BUSY_SNAPSHOT_SECONDS:
            project.replica(role).save_if_due()
            self._saved = now


def _work(runtime: Runtime, role: Role, stopping: threading.Event) -> None:
    held: set[str] = set()
    failed_until: dict[str, float] = {}
    snapshots: dict[str, _Snapshots] = defaultdict(_Snapshots)
    beat = EMBEDDED_BEAT_SECONDS if isinstance(runtime, EmbeddedRuntime) else 0.0
    while not stopping.is_set():
        changes, worked, started = runtime.changes.count, False, time.monotonic()
        names = runtime.owned(role) if role.emits else runtime.names()
        for name in held.difference(names):
            runtime.project(name).drop_replica(role)
            held.discard(name)
        for name in names:
            if time.monotonic() < failed_until.get(name, 0):
                continue
            try:
                worked |= _take_turn(runtime.project(name), role)
                held.add(name)
                snapshots[name].save_if_convenient(runtime.project(name), role)
            except Exception as error:
                # The work stays due, and one project's trouble must not stop the others.
                expected = isinstance(error, CrowdmtError)
                log.error(
                    "The %s of %s will try again: %s", role.name, name, error, exc_info=not expected
                )
                metrics.FAILED_ROUNDS.inc()
                failed_until[name] = time.monotonic() + RETRY_SECONDS
        if not (worked or beat):
            runtime.changes.wait(changes, IDLE_SECONDS)
        stopping.wait(started + beat - time.monotonic())


def _take_turn(project: Project, role: Role) -> bool:
    """Whether there was something to decide."""
    worked = False
    if not role.emits:
        project.replica(role).catch_up(project.progress)
    elif project.tick(role) or project.is_due(role):
        with project.owning(role) as worked:
            if worked:
                with metrics.ROUND_SECONDS.labels(role.name).time():
                    project.step(role)
    return worked
