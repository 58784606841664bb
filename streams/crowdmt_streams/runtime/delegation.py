"""A server's replicas, which leave bulk work to another process and take its snapshot.

In the server's own process that work would hold the GIL, and the agent's lock, for seconds.
"""

import gc
import multiprocessing
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from crowdmt.arrays import ahead
from crowdmt.errors import CrowdmtError
from crowdmt_streams.agents.base import Agent
from crowdmt_streams.events.project import ImportCommitted, ProjectCreated
from crowdmt_streams.events.wire import RECORD_BYTES
from crowdmt_streams.runtime import memory
from crowdmt_streams.runtime.changes import Changes
from crowdmt_streams.runtime.embedded import EmbeddedProject
from crowdmt_streams.runtime.journal import END_OF_TIME, Journal, Record
from crowdmt_streams.runtime.priority import give_way
from crowdmt_streams.runtime.project import no_progress
from crowdmt_streams.runtime.replica import Progress, Replica
from crowdmt_streams.topology import ROLES, Role, Topic

if TYPE_CHECKING:
    from multiprocessing.context import ForkServerContext, SpawnContext

BULK_BYTES = 2 * RECORD_BYTES
"""About half a second of work."""
_SMALL_DECISION_BYTES = 16 * 1024


@cache
def _processes() -> "ForkServerContext | SpawnContext":
    """Forked where possible, from a process that has imported the agents and holds no state."""
    if sys.platform == "win32":
        return multiprocessing.get_context("spawn")
    context = multiprocessing.get_context("forkserver")
    agents = [role.implementation.split(":")[0] for role in ROLES.values() if role.reopens_quickly]
    context.set_forkserver_preload([__name__, *agents])
    return context


def _work_off(directory: Path, role_name: str, *, decide: bool) -> None:
    """The other process. If it fails, the server does the work itself, and reports the cause."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    give_way()
    ahead.want()
    gc.disable()  # Its life is short, and a search for cycles would copy every shared page.
    role = ROLES[role_name]
    with suppress(CrowdmtError, OSError):
        project = EmbeddedProject(directory.name, directory, Changes())
        while decide:
            project.step(role)
            decide = bool(project.mark(role).unanswered)
        # Twice, since more came meanwhile, and a later snapshot must not give way to this one.
        for _ in range(2):
            project.replica(role).catch_up(no_progress)
        project.save_snapshots(closing=True)


class DelegatingReplica(Replica):
    def __init__(self, role: Role, created: ProjectCreated, journal: Journal, cache: Path) -> None:
        super().__init__(role, created, journal, cache)
        self._delegating = threading.Lock()
        self._adopting = threading.Lock()
        self._seen_snapshot: tuple[int, int] | None = None
        self._bulk_follows = -1  # a position
        self._offered_until = 0  # how far the agent has been offered entries out of turn

    def catch_up(self, progress: Progress) -> None:
        if self._faces_bulk():
            with self._delegating:
                while self._still_faces_bulk() and self._delegate(decide=False):
                    pass
        super().catch_up(progress)

    def delegate_round(self) -> bool:
        if not self._faces_bulk():
            return False
        with self._delegating:
            return self._still_faces_bulk() and self._delegate(decide=True)

    @contextmanager
    def reading_promptly(self, progress: Progress) -> Iterator[Agent]:
        if self._agent is not None and self._still_faces_bulk() and self._take_urgent_entries():
            with self._lock.read_lock():
                if self._agent is not None:
                    yield self._agent
                    return
        with self.reading(progress) as agent:
            yield agent

    def _delegate(self, *, decide: bool) -> bool:
        """Whether it brought the agent any further."""
        before = self.position
        process = _processes().Process(
            target=_work_off,
            args=(self._journal.path.parent, self.role.name),
            kwargs={"decide": decide},
            daemon=True,
        )
        with suppress(OSError):
            process.start()
            process.join()
        self._adopt_snapshot()
        return self.position > before

    def _faces_bulk(self) -> bool:
        position, size = self.position, 0
        if position != self._bulk_follows:
            for record in self._journal.records(self.role.reads, position):
                size += self._size_of_effect(record)
                if size >= BULK_BYTES:
                    self._bulk_follows = position
                    break
        return position == self._bulk_follows

    def _size_of_effect(self, record: Record) -> int:
        if record.is_commit:
            commit = self._journal.entry(record).event
            assert isinstance(commit, ImportCommitted)
            return (commit.chunks - 1) * RECORD_BYTES
        return 0 if record.is_chunk else len(record.body)

    def _still_faces_bulk(self) -> bool:
        """A command saves its snapshot before it returns, so its work is never left out."""
        if not self._faces_bulk():
            return False
        self._adopt_snapshot()
        return self._faces_bulk()

    def _adopt_snapshot(self) -> None:
        with self._adopting, suppress(FileNotFoundError):
            status = self._path.stat()
            if (version := (status.st_ino, status.st_mtime_ns)) != self._seen_snapshot:
                position, agent = self._load(END_OF_TIME)
                with self._lock.write_lock():
                    if position > self.position:
                        self._replace(position, agent)
                self._seen_snapshot = version
                memory.give_back()

    def _take_urgent_entries(self) -> bool:
        """Apply what cannot wait for the bulk, such as edits; say whether all of it could be."""
        end = self._journal.end()
        if self._offered_until >= end:
            return True
        with self._lock.write_lock():
            start = max(self.position, self._offered_until)
            for record in self._journal.records(self.role.reads, start, end):
                if not _can_wait(record):
                    agent, self._is_out_of_order = self._agent, True
                    if agent is None or not agent.apply_early(self._journal.entry(record)):
                        return False
                self._offered_until = record.position
            self._offered_until = max(start, end)
        return True

    def _replace(self, position: int, agent: Agent) -> None:
        super()._replace(position, agent)
        self._offered_until = 0


def _can_wait(record: Record) -> bool:
    """Part of an import, whose command does not return before some replica has it in order."""
    if record.topic in (Topic.ALIGNMENTS, Topic.TRANSLATIONS):
        return len(record.body) > _SMALL_DECISION_BYTES
    return record.is_chunk or (record.is_commit and record.topic == Topic.CORPUS)
