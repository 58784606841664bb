"""The selector's account of its tasks: how many are open, and what the budget has room for."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from crowdmt.text.tokens import count_words
from crowdmt_streams.events.selection import HeldOut, SelectionSettings, Task
from crowdmt_streams.events.tasks import Room

# The aggregator answers each selection with a new `Room`, unless work is unpaid.
MAX_UNBILLED = 256


class Size(NamedTuple):
    tasks: int
    words: int

    @staticmethod
    def of(tasks: Iterable[Task]) -> "Size":
        words = [count_words(task.text) for task in tasks]
        return Size(len(words), sum(words))


class Unbilled(NamedTuple):
    """A selection that the latest `Room` had not seen."""

    position: int
    training: Size
    held_out: Size


class Limits(NamedTuple):
    """`None` is no limit."""

    words: int | None
    sentences: int | None
    money: float | None = None


class Quota(msgspec.Struct):
    settings: SelectionSettings = msgspec.field(default_factory=SelectionSettings)
    room: Room = msgspec.field(default_factory=lambda: Room(None, answers=0))
    unbilled: list[Unbilled] = []
    selected: int = 0
    open: int = 0
    held_out: dict[HeldOut, int] = msgspec.field(default_factory=lambda: {"test": 0, "dev": 0})
    held_out_owed: float = 0.0

    def record(self, position: int, tasks: list[Task], by_share: bool) -> None:
        drawn = [task for task in tasks if task.held_out]
        training = Size.of(task for task in tasks if not task.held_out)
        self.unbilled.append(Unbilled(position, training, Size.of(drawn)))
        del self.unbilled[:-MAX_UNBILLED]
        self.selected += len(tasks)
        self.open += len(tasks)
        for part in self.held_out:
            self.held_out[part] += sum(task.held_out == part for task in drawn)
        if by_share:
            self.held_out_owed += self.settings.held_out_share * len(tasks) - len(drawn)

    def bill(self, room: Room) -> None:
        self.room = room
        self.unbilled = [each for each in self.unbilled if each.position > room.answers]

    def held_out_parts(self, tasks: int) -> list[HeldOut]:
        """Which set each random sentence among so many new tasks is for. The two stay level."""
        share, sizes = self.settings.held_out_share, dict(self.held_out)
        due = math.floor(round(self.held_out_owed + share * tasks, 6)) if share else 0
        parts = []
        for _ in range(min(due, tasks)):
            parts.append(min(sizes, key=sizes.__getitem__))
            sizes[parts[-1]] += 1
        return parts

    def refill(self) -> Limits | None:
        """What continuous collection may open now, if anything."""
        room, missing = self.room, self.settings.open_tasks - self.open
        if missing <= 0:
            return None
        if room.money is None:
            return Limits(None, missing)
        spent = sum(
            self._cost(each.training, False) + self._cost(each.held_out, True)
            for each in self.unbilled
        )
        money = room.money - spent
        if money < self._cost(Size(1, 1), False):
            return None
        words = int((money - room.per_task) // room.per_word) if room.per_word else None
        return Limits(words, missing, money)

    def fitting(self, tasks: list[Task], limits: Limits) -> list[Task]:
        """The tasks, in order, that fit all three limits."""
        words, sentences, money = (math.inf if limit is None else limit for limit in limits)
        kept: list[Task] = []
        for task in tasks:
            size = Size.of([task])
            cost = self._cost(size, task.held_out is not None)
            if size.words <= words and cost <= money and len(kept) < sentences:
                words, money = words - size.words, money - cost
                kept.append(task)
        return kept

    def _cost(self, size: Size, held_out: bool) -> float:
        cost = size.tasks * self.room.per_task + size.words * self.room.per_word
        return cost * self.room.held_out_factor if held_out else cost
