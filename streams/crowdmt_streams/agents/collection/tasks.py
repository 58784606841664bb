"""The selected sentences: which still want answers, and in what order they are given out.

A task with a place to fill waits in one of two lanes under a ticket, and tickets only rise. So
each worker can keep a cursor in each lane, behind which all is known to them, and a claim costs
one search however many sentences they have seen.
"""

from collections.abc import Container, Iterator
from typing import Literal

import msgspec
from sortedcontainers import SortedDict, SortedList

from crowdmt_streams.events.base import RowId
from crowdmt_streams.events.tasks import Closing, TaskChange, TaskChanges

FRESH, STARTED = 0, 1
NO_TICKET = 0

Status = Closing | Literal["open"]


class Task(msgspec.Struct, array_like=True, gc=False):
    sentence_id: str
    pool_row: RowId
    words: int
    opened: int
    status: Status = "open"
    told_open: bool = True
    wanted: int = 0
    """Answers to buy now, with those under lease."""
    expected: int = 0
    """Answers that it is likely to take yet, for planning the budget."""
    unleased: int = 0
    """Of those expected."""
    lane: int = FRESH
    ticket: int = NO_TICKET
    reports: int = 0


class Saved(msgspec.Struct):
    tasks: list[Task] = []
    current: dict[str, int] = {}
    """Each sentence's latest task."""
    leases: dict[str, int] = {}
    untold: dict[int, int] = {}
    """Tasks whose status has changed, with the position of the latest change."""
    statuses: dict[Status, int] = {}
    tickets: int = 0
    unleased: int = 0
    unleased_words: int = 0


class Tasks:
    def __init__(self, saved: Saved) -> None:
        self.saved = saved
        tasks = saved.tasks
        self.lanes: list[SortedDict[int, Task]] = [
            SortedDict({task.ticket: task for task in tasks if task.ticket and task.lane == lane})
            for lane in (FRESH, STARTED)
        ]
        self._by_age = SortedList(
            (task.opened, number) for number, task in enumerate(tasks) if task.status == "open"
        )
        self._by_pool_row = {task.pool_row: number for number, task in enumerate(tasks)}

    def of(self, sentence_id: str) -> Task | None:
        number = self.saved.current.get(sentence_id)
        return None if number is None else self.saved.tasks[number]

    def open(self) -> Iterator[Task]:
        """The oldest first."""
        return (self.saved.tasks[number] for _, number in self._by_age)

    def open_ids(self) -> list[str]:
        return [task.sentence_id for task in self.open()]

    def places(self, task: Task) -> int:
        return task.wanted - self.saved.leases.get(task.sentence_id, 0)

    def waiting(self, lane: int, after: int) -> Iterator[Task]:
        tasks = self.lanes[lane]
        return map(tasks.__getitem__, tasks.irange(after + 1))

    def advance(self, cursors: list[int], seen: Container[str]) -> None:
        for lane, cursor in enumerate(cursors):
            for task in self.waiting(lane, cursor):
                if task.sentence_id not in seen:
                    break
                cursors[lane] = task.ticket

    def add(self, task: Task, position: int) -> None:
        saved, number = self.saved, len(self.saved.tasks)
        earlier = self.of(task.sentence_id)
        saved.tasks.append(task)
        saved.statuses["open"] = saved.statuses.get("open", 0) + 1
        self._by_age.add((task.opened, number))
        self._by_pool_row[task.pool_row] = number
        if earlier and earlier.status == "open":
            self._set_status(number, "done", position)
        else:
            saved.current[task.sentence_id] = number

    def want(self, task: Task, wanted: int, expected: int, position: int, now: int) -> None:
        """Set what an open or done task still needs, which may finish it or reopen it."""
        number = self.saved.current[task.sentence_id]
        if wanted and task.status == "done":
            task.opened, task.lane = now, STARTED
            self._set_status(number, "open", position)
        if wanted:
            task.wanted, task.expected = wanted, max(wanted, expected)
            self._queue(task)
        elif task.status == "open":
            self._set_status(number, "done", position)

    def close(self, sentence_id: str, status: Closing, position: int) -> None:
        if (task := self.of(sentence_id)) and task.status == "open":
            self._set_status(self.saved.current[sentence_id], status, position)

    def count_lease(self, sentence_id: str, change: int) -> None:
        leases = self.saved.leases
        if count := leases.pop(sentence_id, 0) + change:
            leases[sentence_id] = count
        if task := self.of(sentence_id):
            self._queue(task)

    def changes(self) -> list[TaskChange]:
        changed = (self.saved.tasks[number] for number in self.saved.untold)
        return [
            TaskChange(task.sentence_id, task.pool_row, task.status)
            for task in changed
            if task.told_open != (task.status == "open")
        ]

    def apply(self, decision: TaskChanges) -> None:
        for change in decision.rows:
            number = self._by_pool_row[change.pool_row]
            task = self.saved.tasks[number]
            task.told_open = change.status == "open"
            # A later release may judge the same answers otherwise, but the closing is a fact.
            is_latest = self.saved.untold.get(number, 0) <= decision.answers
            if is_latest and task.status == "open" and change.status != "open":
                self._set_status(number, change.status, decision.answers)
            self.saved.untold.setdefault(number, decision.answers)

    def close_round(self) -> None:
        tasks = self.saved.tasks
        self.saved.untold = {
            number: due
            for number, due in self.saved.untold.items()
            if tasks[number].told_open != (tasks[number].status == "open")
        }

    def _set_status(self, number: int, status: Status, position: int) -> None:
        saved = self.saved
        task = saved.tasks[number]
        if status == "open":
            self._by_age.add((task.opened, number))
        else:
            self._by_age.remove((task.opened, number))
            task.wanted = task.expected = 0
            self._queue(task)
        saved.statuses[task.status] -= 1
        saved.statuses[status] = saved.statuses.get(status, 0) + 1
        task.status, saved.untold[number] = status, position

    def _queue(self, task: Task) -> None:
        saved = self.saved
        leases = saved.leases.get(task.sentence_id, 0)
        change = max(0, task.expected - leases) - task.unleased
        task.unleased += change
        saved.unleased += change
        saved.unleased_words += change * task.words
        if task.wanted > leases and not task.ticket:
            saved.tickets += 1
            task.ticket = saved.tickets
            self.lanes[task.lane][task.ticket] = task
        elif task.wanted <= leases and task.ticket:
            del self.lanes[task.lane][task.ticket]
            task.lane, task.ticket = STARTED, NO_TICKET
