"""One agent, kept up to date with one journal."""

import logging
import pkgutil
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from fasteners import ReaderWriterLock

from crowdmt_streams.agents.base import Agent
from crowdmt_streams.events.project import ProjectCreated
from crowdmt_streams.runtime import snapshots
from crowdmt_streams.runtime.journal import END_OF_TIME, Journal
from crowdmt_streams.topology import Role

Progress = Callable[[str, int, int], None]
"""Called with what is being done, how much of it is done, and how much there is."""

# A snapshot is due once the journal's tail would take about a tenth of a second to apply.
SNAPSHOT_AFTER_BYTES = 128 * 1024
ENTRY_OVERHEAD_BYTES = 1024
# Writing snapshots then takes at most a twentieth of a busy process's time, at any model size.
SNAPSHOT_REST_FACTOR = 20

log = logging.getLogger(__name__)
_importing = threading.Lock()


def implementation(role: Role) -> Callable[[ProjectCreated], Agent]:
    """Imports the agent's class. numba breaks if two threads import it at once."""
    with _importing:
        agent_class: Callable[[ProjectCreated], Agent] = pkgutil.resolve_name(role.implementation)
    return agent_class


class Replica:
    """Any number of threads may read the agent at once; changes wait for them, and they for it."""

    def __init__(self, role: Role, created: ProjectCreated, journal: Journal, cache: Path) -> None:
        self.role = role
        self.position = 0
        self._created = created
        self._journal = journal
        self._path = cache / f"{role.name}.snapshot"
        self._agent: Agent | None = None
        # Then it may be read, but is neither saved nor built on.
        self._is_out_of_order = False
        self._lock = ReaderWriterLock()
        self._saving = threading.Lock()
        self._unsaved_bytes = 0
        self._next_save = 0.0

    def catch_up(self, progress: Progress) -> None:
        end = self._journal.end()
        if self._agent is not None and self.position >= end:
            return
        with self.changing() as agent:
            start = self.position
            records = self._journal.records(self.role.reads, start, end)
            for record, entry in self._journal.effects(records):
                agent.apply(entry)
                self._unsaved_bytes += len(record.body) + ENTRY_OVERHEAD_BYTES
                progress(f"Updating the {self.role.name}", entry.position - start, end - start)
            self.position = max(start, end)

    @contextmanager
    def reading(self, progress: Progress) -> Iterator[Agent]:
        """The agent as of the journal's end. It must not be changed, nor read again inside."""
        while True:
            self.catch_up(progress)
            with self._lock.read_lock():
                if self._agent is not None:
                    yield self._agent
                    return

    def reading_promptly(self, progress: Progress) -> AbstractContextManager[Agent]:
        """Like `reading`, but a server leaves out an import that is still being taken in."""
        return self.reading(progress)

    def delegate_round(self) -> bool:
        """Whether another process has done the owner's next round."""
        return False

    @contextmanager
    def changing(self) -> Iterator[Agent]:
        with self._lock.write_lock():
            agent = self._agent
            if agent is None or self._is_out_of_order:
                position, agent = self._load(END_OF_TIME)
                self._replace(position, agent)
            # Until the change is complete the agent counts as lost, and is then loaded afresh.
            self._agent = None
            yield agent
            self._agent = agent

    def _replace(self, position: int, agent: Agent) -> None:
        self.position, self._agent = position, agent
        self._unsaved_bytes, self._is_out_of_order = 0, False

    def copy_at(self, position: int, progress: Progress) -> Agent:
        """It shares nothing with the live agent, and costs little where a snapshot is near."""
        start, agent = self._load(position)
        for entry in self._journal.read(self.role.reads, start, position):
            agent.apply(entry)
            progress(f"Copying the {self.role.name}", entry.position - start, position - start)
        return agent

    def _load(self, until: int) -> tuple[int, Agent]:
        agent = implementation(self.role)(self._created)
        snapshot = snapshots.load(self._path)
        if not snapshot or snapshot.position > until:
            return 0, agent
        if snapshot.anchor != self._journal.anchor(snapshot.position):
            return 0, agent
        agent.restore(snapshot.state)
        return snapshot.position, agent

    def save_if_due(self, *, closing: bool = False) -> bool:
        """Whether it was due."""
        rested = closing or time.monotonic() >= self._next_save
        if self._unsaved_bytes < SNAPSHOT_AFTER_BYTES or not rested:
            return False
        with self._saving, self._lock.read_lock():
            if self._agent is None or self._is_out_of_order:
                return False
            started = time.monotonic()
            anchor = self._journal.anchor(self.position)
            try:
                snapshots.save(
                    self._path, snapshots.Snapshot(self.position, anchor, self._agent.state())
                )
            except OSError as error:
                log.warning("No snapshot was saved, so the next start is slower: %s", error)
            self._unsaved_bytes = 0
            finished = time.monotonic()
            self._next_save = finished + (finished - started) * SNAPSHOT_REST_FACTOR
        return True
