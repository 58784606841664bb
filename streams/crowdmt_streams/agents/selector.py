"""Keeps the pool, and answers each request with the sentences most worth translating."""

from typing import Self

import msgspec

from crowdmt.arrays.columns import TextColumn
from crowdmt.selection.pool import Pool
from crowdmt.state import State
from crowdmt.text.tokens import count_words
from crowdmt_streams.agents.base import Agent
from crowdmt_streams.agents.pairs import PairBook, pairs_in
from crowdmt_streams.agents.rows import RowNumbers
from crowdmt_streams.events.base import Decision, Entry
from crowdmt_streams.events.crowd import Translations
from crowdmt_streams.events.project import ProjectCreated
from crowdmt_streams.events.selection import (
    Selected,
    SelectionRequested,
    Sentence,
    SentenceRow,
    Sentences,
    Task,
    sentence_id_for,
)
from crowdmt_streams.events.wire import pack
from crowdmt_streams.topology import Topic


class Request(msgspec.Struct):
    """What is still to be picked for one request."""

    position: int
    strategy: str
    words: int | None
    sentences: int | None

    def less(self, tasks: list[Task]) -> Self:
        words = sum(count_words(task.text) for task in tasks)
        return msgspec.structs.replace(
            self,
            words=self.words and self.words - words,
            sentences=self.sentences and self.sentences - len(tasks),
        )


class Selector(Agent):
    def __init__(self, _: ProjectCreated) -> None:
        self.pool = Pool()
        self._rows = RowNumbers()
        self._given_ids = TextColumn()
        self._book = PairBook()
        self._requests: list[Request] = []
        self._selected = 0

    def apply(self, entry: Entry) -> None:
        match entry.event:
            case Sentence(text=text, sentence_id=sentence_id):
                self._add(entry.position, [SentenceRow(text, sentence_id)])
            case Sentences(rows=rows):
                self._add(entry.position, rows)
            case SelectionRequested(strategy=strategy, words=words, sentences=sentences):
                self._requests.append(Request(entry.position, strategy, words, sentences))
            case Selected(tasks=tasks, last=last):
                self.pool.take(self._rows.numbers([task.pool_row for task in tasks]))
                self._selected += len(tasks)
                self._requests[:1] = [] if last else [self._requests[0].less(tasks)]
            case Translations(rows=picks):
                self.pool.cover([pick.source for pick in picks if pick.replaces is None])
            case _:
                self._follow_pairs(entry)

    def _add(self, position: int, rows: list[SentenceRow]) -> None:
        self._rows.add(position, len(rows))
        self._given_ids.extend(row.sentence_id or "" for row in rows)
        self.pool.add([row.text for row in rows])

    def _follow_pairs(self, entry: Entry) -> None:
        brought, _, removed = self._book.apply(entry)
        if brought:
            self.pool.cover(brought.sources)
        if entry.undoes and (undone := pairs_in(entry.undoes.event)):
            self.pool.uncover([undone.sources[row] for _, row in self._book.rows.ids(removed)])

    def decide(self) -> list[Decision]:
        request = self._requests[0]
        picks = self.pool.propose(
            request.strategy, words=request.words, sentences=request.sentences, seed=self._selected
        )
        tasks = []
        for pick, row in zip(picks, self._rows.ids([pick.number for pick in picks]), strict=True):
            text = self.pool.text(pick.number)
            sentence_id = self._given_ids[pick.number] or sentence_id_for(text)
            tasks.append(Task(sentence_id, text, row, pick.reason))
        parts = list(pack(tasks)) or [[]]
        return [Selected(part, part is parts[-1], answers=request.position) for part in parts]

    def unanswered(self) -> dict[Topic, int]:
        return {Topic.SELECTION: self._requests[0].position} if self._requests else {}

    def backlog(self) -> int:
        return len(self._requests)

    def counts(self) -> dict[str, int]:
        return {"pool": len(self._rows), "selected": self._selected}

    def state(self) -> State:
        return {
            "pool": self.pool.state(),
            "rows": self._rows.state(),
            "given_ids": self._given_ids.state(),
            "book": self._book.state(),
            "requests": msgspec.to_builtins(self._requests),
            "selected": self._selected,
        }

    def restore(self, state: State) -> None:
        self.pool = Pool.from_state(state["pool"])
        self._rows = RowNumbers.from_state(state["rows"])
        self._given_ids = TextColumn.from_state(state["given_ids"])
        self._book = PairBook.from_state(state["book"])
        self._requests = msgspec.convert(state["requests"], list[Request])
        self._selected = state["selected"]
