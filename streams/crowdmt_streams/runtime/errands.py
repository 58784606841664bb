"""Short requests that write, run alone or many at a time.

An errand is a generator. It yields each `Write` that it needs, gets the receipt back, and returns
its result. Errands that are run together share their flushes and their agents' rounds, and none
holds a thread while it waits.
"""

import time
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias, TypeVar

from crowdmt_streams.events.wire import Envelope
from crowdmt_streams.runtime.batching import Batcher
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.runtime.sequencer import Receipt
from crowdmt_streams.topology import Role, Topic

BEAT_SECONDS = 0.03


class Write(NamedTuple):
    envelope: Envelope
    answered_by: Role | None = None
    """The errand goes on once the event is durable, and this agent has answered it."""


Result = TypeVar("Result")
Errand: TypeAlias = Generator[Write, Receipt, Result]


def run(project: Project, errand: Errand[Result]) -> Result:
    """In the caller's thread."""
    try:
        write = next(errand)
        while True:
            [receipt] = project.append([write.envelope])
            if role := write.answered_by:
                project.await_agent(role, write.envelope.event.filed_under(), receipt.position)
            write = errand.send(receipt)
    except StopIteration as finished:
        result: Result = finished.value
        return result


def start(project: Project, errand: Errand[Result]) -> Future[Result]:
    """With the others that come in the same beat. It cannot be cancelled."""
    started = _Started(errand)
    started.result.set_running_or_notify_cancel()
    _BATCHES.add(project, started)
    return started.result


@dataclass
class _Started:
    errand: Errand[Any]
    result: Future[Any] = field(default_factory=Future)
    write: Write | None = None
    receipt: Receipt | None = None
    """Of `write`, once that is durable."""
    written: float = 0.0

    def go_on(self) -> None:
        receipt, self.write, self.receipt = self.receipt, None, None
        try:
            self.write = self.errand.send(receipt) if receipt else next(self.errand)
        except StopIteration as finished:
            self.result.set_result(finished.value)
        except Exception as error:
            self.result.set_exception(error)


def _take_round(project: Project, batch: list[_Started]) -> None:
    for each in batch:
        if each.write is None:
            each.go_on()
    _store(project, batch)
    waiting: dict[tuple[Role, Topic], list[_Started]] = {}
    for each in batch:
        if each.write and each.receipt:
            if role := each.write.answered_by:
                waiting.setdefault((role, each.write.envelope.event.filed_under()), []).append(each)
            else:
                each.go_on()
    for (role, topic), group in waiting.items():
        with _failing(group):
            _take_answers(project, role, topic, group)
    for each in batch:
        if not each.result.done():
            _BATCHES.add(project, each)


def _store(project: Project, batch: list[_Started]) -> None:
    due = [(each, each.write.envelope) for each in batch if each.write and not each.receipt]
    if due:
        writers, envelopes = zip(*due, strict=True)
        with _failing(writers):
            for each, receipt in zip(writers, project.append(envelopes), strict=True):
                each.receipt, each.written = receipt, time.monotonic()


def _take_answers(project: Project, role: Role, topic: Topic, group: list[_Started]) -> None:
    """Whoever has no answer yet is left for the next round, so that nobody waits behind them."""
    positions = [(each, each.receipt.position) for each in group if each.receipt]
    mark = project.await_agent(role, topic, max(p for _, p in positions), wait=False)
    for each, position in positions:
        if mark.has_answered(topic, position):
            each.go_on()
        else:
            with _failing([each]):
                project.check_on(role, time.monotonic() - each.written)


@contextmanager
def _failing(group: Sequence[_Started]) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        for each in group:
            if not each.result.done():
                each.result.set_exception(error)


_BATCHES = Batcher(_take_round, BEAT_SECONDS)
