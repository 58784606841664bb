"""Keeps a long-running process's agents working and its translators warm."""

import logging
import threading
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from crowdmt.errors import CrowdmtError
from crowdmt_streams.runtime import memory, metrics
from crowdmt_streams.runtime.base import Runtime
from crowdmt_streams.runtime.embedded import EmbeddedRuntime
from crowdmt_streams.runtime.priority import claiming_priority
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.runtime.replica import implementation
from crowdmt_streams.topology import EVALUATOR, Role, Topic

IDLE_SECONDS = 0.05
# Rounds start no oftener, so that a trickle is batched. Whoever waits for an embedded agent does
# its work themselves, so this delays no answer.
EMBEDDED_BEAT_SECONDS = 0.25
# Writing a snapshot holds the agent's work up, so it waits for a lull, or else for this long.
LULL_SECONDS = 0.5
BUSY_SNAPSHOT_SECONDS = 30
# A fit reads all of a campaign's ratings, so fits are spaced to take a twentieth of a core at any
# size. A rating in a stream then costs the same however many came before it.
FIT_REST_FACTOR = 20
CHEAP_FIT_SECONDS = 0.02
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
        with claiming_priority(runtime.data):
            yield
    finally:
        stopping.set()
        # A round that is cut short leaves its work due, for the next owner.
        deadline = time.monotonic() + STOP_SECONDS
        for thread in threads:
            thread.join(max(0.0, deadline - time.monotonic()))


class _Shift:
    """One agent's work on one project."""

    def __init__(self, project: Project, role: Role) -> None:
        self._project, self._role = project, role
        self._end = 0
        self._changed = self._saved = time.monotonic()
        self._rested = self._last_cost = 0.0

    def take_turn(self) -> bool:
        """Whether there was something to decide."""
        project, role, worked = self._project, self._role, False
        if not role.emits:
            project.replica(role).catch_up(project.progress)
        elif project.tick(role) or self._is_due():
            with project.owning(role) as worked:
                if worked:
                    self._step()
        self._save_if_convenient()
        return worked

    def _is_due(self) -> bool:
        topics = self._role.wakes_on
        if time.monotonic() < self._rested:
            topics = tuple(topic for topic in topics if topic is not Topic.RATINGS)
        return self._project.is_due(self._role, topics)

    def _step(self) -> None:
        started = time.thread_time()
        with metrics.ROUND_SECONDS.labels(self._role.name).time():
            self._project.step(self._role)
        cost = time.thread_time() - started
        if self._role is EVALUATOR:
            # One long round may have loaded the agent or an import, which says nothing of the next.
            usual, self._last_cost = min(cost, self._last_cost), cost
            self._rested = time.monotonic() + FIT_REST_FACTOR * (usual - CHEAP_FIT_SECONDS)

    def _save_if_convenient(self) -> None:
        end, now = self._project.journal.end(), time.monotonic()
        if end != self._end:
            self._end, self._changed = end, now
        if now - self._changed >= LULL_SECONDS or now - self._saved >= BUSY_SNAPSHOT_SECONDS:
            if self._project.replica(self._role).save_if_due():
                memory.give_back()
            self._saved = now


def _work(runtime: Runtime, role: Role, stopping: threading.Event) -> None:
    shifts: dict[str, _Shift] = {}
    failed_until: dict[str, float] = {}
    beat = EMBEDDED_BEAT_SECONDS if isinstance(runtime, EmbeddedRuntime) else 0.0
    while not stopping.is_set():
        changes, worked, started = runtime.changes.count, False, time.monotonic()
        names = runtime.owned(role) if role.emits else runtime.names()
        for name in shifts.keys() - set(names):
            runtime.project(name).drop_replica(role)
            del shifts[name]
        for name in names:
            if time.monotonic() < failed_until.get(name, 0):
                continue
            try:
                if name not in shifts:
                    shifts[name] = _Shift(runtime.project(name), role)
                worked |= shifts[name].take_turn()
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
