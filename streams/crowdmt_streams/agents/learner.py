"""Aligns the words of every pair: edits first, then the rest, then old pairs again."""

from collections import deque
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from crowdmt.arrays.columns import Array, Column
from crowdmt.errors import InputError
from crowdmt.mt.alignment.aligner import UNIT_PAIRS, Aligner
from crowdmt.mt.alignment.links import Alignments
from crowdmt.mt.origin import Origin
from crowdmt.state import State
from crowdmt.text import tokens
from crowdmt_streams.agents.base import Agent
from crowdmt_streams.agents.corrections import Corrections
from crowdmt_streams.agents.gathering import Gatherer
from crowdmt_streams.agents.pairs import NOTHING, Brought, PairBook, texts_of
from crowdmt_streams.events.base import Decision, Entry
from crowdmt_streams.events.project import ProjectCreated
from crowdmt_streams.events.translation import Aligned
from crowdmt_streams.events.wire import pack
from crowdmt_streams.topology import PAIRS, Topic

EDITS_FIRST = (Topic.POST_EDITS, Topic.TRANSLATIONS, Topic.CORPUS)


class Batch(NamedTuple):
    """The pairs that one entry brought."""

    position: int
    start: int
    stop: int


class Learner(Agent):
    def __init__(self, _: ProjectCreated) -> None:
        self.aligner = Aligner()
        self._book = PairBook()
        self._gatherer = Gatherer[Brought]()
        self._corrections = Corrections()
        self._waiting = Column(np.bool_)
        self._origins = Column(np.int8)
        self._queues: dict[Topic, deque[Batch]] = {topic: deque() for topic in EDITS_FIRST}
        self._standing = [0] * len(Origin)
        self._backlog = 0
        self._alignments = 0
        self._latest_input = (Topic.CORPUS, 0)

    def apply(self, entry: Entry) -> None:
        event = entry.event
        if isinstance(event, Aligned) and event.tokeniser == tokens.VERSION:
            pairs = self._book.rows.numbers(event.pairs)
            alignments = Alignments.from_lines(event.links, event.forward, event.reverse)
            self.aligner.accept(pairs, alignments, self._aligned_with(pairs, event.answers))
            self._alignments += len(pairs)
            self._stop_waiting(pairs)
        elif event.filed_under() in PAIRS:
            self._take_pairs(entry)
        elif change := self._corrections.apply(entry, self._book):
            self._latest_input = (Topic.CORRECTIONS, entry.position)
            if change.links is None:
                self.aligner.uncorrect(change.pair)
            else:
                # Under another tokeniser the pair may have become too long to align.
                with suppress(InputError):
                    self.aligner.correct(change.pair, change.links)

    def _aligned_with(self, pairs: Array, answered: int) -> int:
        """How many new pairs the rest of this round holds, since it is stored in many events."""
        last = int(self._book.rows.at(answered).max(initial=-1))
        return int(np.count_nonzero(self._waiting.view[pairs.max() + 1 : last + 1]))

    def _take_pairs(self, entry: Entry) -> None:
        topic = entry.event.filed_under()
        self._latest_input = (topic, entry.position)
        brought, added, removed = self._book.apply(entry)
        if len(removed):
            self.aligner.remove(removed)
            self._stop_waiting(removed)
            for origin, count in enumerate(np.bincount(self._origins.view[removed]).tolist()):
                self._standing[origin] -= count
        if parts := self._gatherer.take(entry, brought):
            self.aligner.add(*texts_of(parts))
        if brought:
            self._waiting.extend(np.ones(len(added), np.bool_))
            self._origins.extend(np.full(len(added), brought.origin))
            self._standing[brought.origin] += len(added)
            self._backlog += len(added)
            self._queues[topic].append(Batch(entry.position, added.start, added.stop))

    def _stop_waiting(self, pairs: Array) -> None:
        waiting = self._waiting.view
        self._backlog -= int(waiting[pairs].sum())
        waiting[pairs] = False
        for queue in self._queues.values():
            while queue and not waiting[queue[0].start : queue[0].stop].any():
                queue.popleft()

    def decide(self) -> list[Decision]:
        position, pairs = self._next_work()
        if not len(pairs):
            return []
        lines = self.aligner.propose(pairs, seed=self._alignments).to_lines()
        decisions: list[Aligned] = []
        for rows in pack(zip(self._book.rows.ids(pairs), *lines, strict=True)):
            ids, links, forward, reverse = map(list, zip(*rows, strict=True))
            decisions.append(
                Aligned(ids, links, forward, reverse, tokens.VERSION, answers=position)
            )
        if np.count_nonzero(self._waiting.view[pairs]) == self._backlog:
            decisions[-1].learned = sum(self._standing)
        return list(decisions)

    def _next_work(self) -> tuple[int, Array]:
        for queue in self._queues.values():
            parts, size, position = [NOTHING], 0, 0
            for batch in queue:
                parts.append(
                    batch.start + np.flatnonzero(self._waiting.view[batch.start : batch.stop])
                )
                size, position = size + len(parts[-1]), batch.position
                if size >= UNIT_PAIRS:
                    break
            if size:
                return position, np.concatenate(parts)[:UNIT_PAIRS]
        return self._latest_input[1], self.aligner.revisits_due()

    def unanswered(self) -> dict[Topic, int]:
        oldest = {topic: queue[0].position for topic, queue in self._queues.items() if queue}
        if not oldest and len(self.aligner.revisits_due()):
            return dict([self._latest_input])
        return oldest

    def backlog(self) -> int:
        return self._backlog

    def counts(self) -> dict[str, int]:
        return {"pairs": sum(self._standing), "edits": self._standing[Origin.EDIT]}

    def state(self) -> State:
        return {
            "aligner": self.aligner.state(),
            "book": self._book.state(),
            "corrections": self._corrections.state(),
            "waiting": self._waiting.state(),
            "origins": self._origins.state(),
            "queues": [[list(batch) for batch in queue] for queue in self._queues.values()],
            "totals": [self._standing, self._backlog, self._alignments, self._latest_input],
        }

    def restore(self, state: State) -> None:
        self.aligner = Aligner.from_state(state["aligner"])
        self._book = PairBook.from_state(state["book"])
        self._corrections = Corrections.from_state(state["corrections"])
        self._waiting = Column.from_state(state["waiting"])
        self._origins = Column.from_state(state["origins"])
        for topic, batches in zip(EDITS_FIRST, state["queues"], strict=True):
            self._queues[topic] = deque(map(Batch._make, batches))
        self._standing, self._backlog, self._alignments, (topic, position) = state["totals"]
        self._latest_input = (Topic(topic), position)
