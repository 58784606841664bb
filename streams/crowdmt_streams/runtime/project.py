"""A running project: write to its journal, wait for the agents, read their state."""

import logging
import threading
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from crowdmt.errors import CrowdmtError, InputError
from crowdmt_streams.events.base import Event
from crowdmt_streams.events.project import ProjectCreated, Tick
from crowdmt_streams.events.wire import Envelope, seal
from crowdmt_streams.runtime.changes import Changes
from crowdmt_streams.runtime.journal import Journal
from crowdmt_streams.runtime.sequencer import Receipt, chain, head_of
from crowdmt_streams.topology import DECIDERS, Role, Topic

if TYPE_CHECKING:
    from crowdmt_streams.runtime.replica import Progress, Replica

POLL_SECONDS = 0.02
QUEUE_SECONDS = 1.0

log = logging.getLogger(__name__)


class UnreachableError(CrowdmtError):
    """The broker, or an agent on it, does not answer. Trying again later may work."""


class Mark(msgspec.Struct):
    """How far an agent's owner has got, for those who wait on it."""

    applied: int = 0
    unanswered: dict[Topic, int] = {}
    backlog: int = 0
    counts: dict[str, int] = {}
    deadline: int | None = None

    def has_answered(self, topic: Topic, position: int) -> bool:
        return self.applied >= position and self.unanswered.get(topic, position + 1) > position


def no_progress(_label: str, _done: int, _total: int) -> None:
    return None


class Project(ABC):
    """All that is the same on both runtimes. A subclass only delivers events and marks."""

    DELEGATES_ROUNDS = False
    """Whether another process on this machine can decide in its owner's stead."""

    def __init__(self, name: str, directory: Path, journal: Journal, changes: Changes) -> None:
        self.changes = changes
        self.name = name
        self.journal = journal
        self.cache = directory / "cache"
        self.cache.mkdir(exist_ok=True)
        self.progress: Progress = no_progress
        self.is_serving = False
        self._replicas: dict[str, Replica] = {}
        self._opening = threading.Lock()
        self._waiting: dict[tuple[str, Topic], threading.Lock] = {}

    @abstractmethod
    def append(self, envelopes: Sequence[Envelope]) -> list[Receipt]:
        """Sequence events in order. On return they are durable, and in `journal`."""

    @abstractmethod
    def sync(self) -> None:
        """Bring `journal` up to what has been acknowledged to anyone."""

    @abstractmethod
    def mark(self, role: Role) -> Mark:
        """The latest mark of the agent's owner, never ahead of `journal`."""

    @abstractmethod
    def publish(self, role: Role, mark: Mark) -> None: ...

    @abstractmethod
    def owning(self, role: Role) -> AbstractContextManager[bool]:
        """Become the agent's owner for a while, if this process may and nobody else is."""

    @abstractmethod
    def check_on(self, role: Role, waited: float) -> None:
        """Raise if waiting on the agent's owner is hopeless; `waited` is since it last advanced."""

    @cached_property
    def created(self) -> ProjectCreated:
        event = next(self.journal.read([Topic.PROJECT])).event
        assert isinstance(event, ProjectCreated)
        return event

    def write(self, event: Event, event_id: str | None = None) -> Receipt:
        [receipt] = self.append([seal(event, event_id)])
        if receipt.outcome == "rejected":
            raise InputError(receipt.reason)
        return receipt

    def perform(self, event: Event, event_id: str | None = None, *, slow: bool = False) -> Receipt:
        """Write an event, and return once all that follows from it has been decided."""
        receipt = self.write(event, event_id)
        self.settle(event.filed_under(), receipt.position, slow=slow)
        return receipt

    def settle(self, topic: Topic, position: int, *, wait: bool = True, slow: bool = False) -> None:
        """Follow an entry through the topology until every agent on its way has answered."""
        ahead, passed = deque([(topic, position)]), {topic}
        while ahead:
            topic, latest = ahead.popleft()
            for role in (role for role in DECIDERS if topic in role.wakes_on):
                if role.slow and not slow:
                    self._inform(role, latest)
                    continue
                applied = self.await_agent(role, topic, latest, wait=wait).applied
                for output in role.emits:
                    decided = self.journal.last(output, applied)
                    if decided > position and output not in passed:
                        passed.add(output)
                        ahead.append((output, decided))

    def _inform(self, role: Role, position: int) -> None:
        """Let an agent see an entry, leaving any long work that it makes due for later."""
        if self.mark(role).applied < position:
            with self.owning(role) as owner:
                if owner:
                    self._report(role)

    def refresh(self) -> None:
        """Before a read: fetch what is new, and finish any work that a killed process left."""
        try:
            self.sync()
            for role in DECIDERS:
                self.tick(role)
        except UnreachableError as error:
            log.warning("Using the local copy, which may be behind: %s", error)
        for topic in dict.fromkeys(topic for role in DECIDERS for topic in role.wakes_on):
            self.settle(topic, self.journal.last(topic), wait=False)

    def tick(self, role: Role) -> bool:
        """Tell the agent the time if its deadline has passed, and say whether it was told."""
        mark = self.mark(role)
        if mark.deadline is None or mark.deadline > self.journal.now():
            return False
        with self.owning(role) as owner:
            return (
                owner
                and self.write(Tick(), f"tick/{role.name}/{mark.applied}").outcome == "accepted"
            )

    def await_agent(self, role: Role, topic: Topic, position: int, *, wait: bool = True) -> Mark:
        """Until one agent has answered an entry: do its work if nobody else does, or wait."""
        # In single file, or every change would wake every waiter to read the same mark. Nobody
        # stays long behind one who waits for bulk work, or for an agent that is down.
        turn = self._waiting.setdefault((role.name, topic), threading.Lock())
        is_first = wait and turn.acquire(timeout=QUEUE_SECONDS)
        try:
            return self._await_agent(role, topic, position, wait=wait)
        finally:
            if is_first:
                turn.release()

    def _await_agent(self, role: Role, topic: Topic, position: int, *, wait: bool) -> Mark:
        seen, since, most = Mark(), time.monotonic(), 0
        while True:
            changes, mark = self.changes.count, self.mark(role)
            if mark.has_answered(topic, position):
                return mark
            if mark != seen:
                seen, since, most = mark, time.monotonic(), max(most, mark.backlog)
            self.progress(f"The {role.name} is working", most - mark.backlog, most)
            with self.owning(role) as owner:
                if owner:
                    self.step(role)
                    continue
            if not wait:
                return mark
            self.check_on(role, time.monotonic() - since)
            self.changes.wait(changes, POLL_SECONDS)

    def is_due(self, role: Role, topics: Sequence[Topic] = ()) -> bool:
        """Whether the agent has entries to answer, in these topics or by default in any."""
        mark = self.mark(role)
        return any(not mark.has_answered(t, self.journal.last(t)) for t in topics or role.wakes_on)

    def lag(self, role: Role, mark: Mark) -> int:
        """How many entries the agent has yet to answer, counting from the oldest of each topic."""
        return sum(
            self.journal.count(topic, after=mark.unanswered.get(topic, mark.applied + 1) - 1)
            for topic in role.wakes_on
        )

    def step(self, role: Role) -> None:
        """One round of an agent's work, for its owner to call."""
        replica = self.replica(role)
        if self.DELEGATES_ROUNDS and replica.delegate_round():
            return
        # 1. Decide on the whole journal.
        replica.catch_up(self.progress)
        with replica.changing() as agent:
            agent.consult = lambda other: self.private_copy(other, replica.position)
            decisions = agent.decide() if agent.unanswered() else []
            head = head_of(self.journal, role.name, replica.position)
        # 2. Make the decisions facts. If another owner got in first, they are dropped.
        if decisions:
            self.append(chain(role.name, head, decisions))
        # 3. Learn the facts from the journal, like any other copy, and only then say so.
        self._report(role)

    def _report(self, role: Role) -> None:
        replica = self.replica(role)
        with replica.reading(self.progress) as agent:
            mark = Mark(
                replica.position,
                agent.unanswered(),
                agent.backlog(),
                agent.counts(),
                agent.deadline(),
            )
        self.publish(role, mark)

    def replica(self, role: Role) -> "Replica":
        with self._opening:
            if role.name not in self._replicas:
                from crowdmt_streams.runtime.delegation import DelegatingReplica
                from crowdmt_streams.runtime.replica import Replica

                kind = DelegatingReplica if self.is_serving and role.reopens_quickly else Replica
                self._replicas[role.name] = kind(role, self.created, self.journal, self.cache)
            return self._replicas[role.name]

    @contextmanager
    def reading(self, role: Role) -> Iterator[Any]:
        """The role's agent, up to date with `journal`, to query."""
        with self.replica(role).reading(self.progress) as agent:
            yield agent

    @contextmanager
    def reading_promptly(self, role: Role) -> Iterator[Any]:
        """Like `reading`, but a server leaves out an import that is still being taken in."""
        with self.replica(role).reading_promptly(self.progress) as agent:
            yield agent

    def private_copy(self, role: Role, position: int | None = None) -> Any:
        """An agent of the caller's own, to keep or change, as it was at `position` or is now."""
        return self.replica(role).copy_at(position or self.journal.end(), self.progress)

    def save_snapshots(self, *, closing: bool = False) -> None:
        for replica in list(self._replicas.values()):
            replica.save_if_due(closing=closing)

    def drop_replica(self, role: Role) -> None:
        """Free an agent's memory, keeping its snapshot fresh."""
        with self._opening:
            replica = self._replicas.pop(role.name, None)
        if replica:
            replica.save_if_due(closing=True)
