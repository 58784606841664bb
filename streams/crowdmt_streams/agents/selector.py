"""Keeps the pool, and opens tasks for the sentences most worth translating."""

from collections.abc import Sequence
from itertools import chain
from typing import Self

import msgspec

from crowdmt.arrays.columns import TextColumn
from crowdmt.mt.alignment.links import parse_links
from crowdmt.selection.pool import Pick, Pool
from crowdmt.state import State
from crowdmt.text import tokens
from crowdmt_streams.agents.base import Agent
from crowdmt_streams.agents.gathering import Gatherer
from crowdmt_streams.agents.pairs import Brought, PairBook, texts_of
from crowdmt_streams.agents.quota import Limits, Quota, Size
from crowdmt_streams.agents.rows import RowNumbers
from crowdmt_streams.events.base import Decision, Entry
from crowdmt_streams.events.project import ImportCommitted, ProjectCreated, Undone
from crowdmt_streams.events.selection import (
    Asked,
    HeldOut,
    Selected,
    SelectionRequested,
    SelectionSettings,
    Sentence,
    SentenceRow,
    Sentences,
    Task,
    WantedText,
    sentence_id_for,
)
from crowdmt_streams.events.tasks import Room, TaskChange, TaskChanges
from crowdmt_streams.events.translation import Aligned, Pairs
from crowdmt_streams.events.tuning import HeldPairs
from crowdmt_streams.events.wire import pack
from crowdmt_streams.topology import PAIRS, SELECTOR, Topic

# Only a command that died between sending its text and its request leaves one behind.
MAX_WANTED_TEXTS = 8


class Request(msgspec.Struct):
    """What is still to be picked for one request."""

    position: int
    strategy: str
    limits: Limits
    wanted: list[str] = []
    held_out: HeldOut | None = None

    def less(self, tasks: list[Task]) -> Self:
        size, (words, sentences, _) = Size.of(tasks), self.limits
        limits = Limits(words and words - size.words, sentences and sentences - size.tasks)
        return msgspec.structs.replace(self, limits=limits)


class Agenda(msgspec.Struct):
    requests: list[Request] = []
    wanted: list[tuple[str, list[str]]] = []
    refill_since: list[tuple[Topic, int]] = []
    """For each topic, the oldest input since which more tasks may be due."""
    latest_input: int = 0


class Selector(Agent):
    def __init__(self, created: ProjectCreated) -> None:
        self.pool = Pool(created.source_language)
        self.quota = Quota()
        self._agenda = Agenda()
        self._rows = RowNumbers()
        self._held_rows = RowNumbers()
        self._given_ids = TextColumn()
        self._book = PairBook()
        self._new_texts = Gatherer[list[str]]()
        self._new_pairs = Gatherer[Brought]()

    def apply(self, entry: Entry) -> None:
        topic = entry.event.filed_under()
        match entry.event:
            case Sentence(text=text, sentence_id=sentence_id):
                self._add(entry, [SentenceRow(text, sentence_id)])
            case Sentences(rows=rows):
                self._add(entry, rows)
                return
            case ImportCommitted(topic=Topic.SENTENCES):
                self._gather(entry, [])
            case Undone() if topic is Topic.SENTENCES and entry.undoes:
                self.pool.remove(self._rows.at(entry.undoes.position))
            case HeldPairs(rows=held):
                self._held_rows.add(entry.position, len(held))
                self.pool.reserve([row.source for row in held])
            case Undone(row=only) if topic is Topic.TUNING and entry.undoes:
                self.pool.unreserve(self._held_rows.at(entry.undoes.position, only))
            case Asked(rows=texts):
                joined = self.pool.ask(texts, join=self.quota.settings.requests == "pool")
                self._rows.add(entry.position, len(joined))
                self._given_ids.extend([""] * len(joined))
            case WantedText(name=name, rows=texts):
                wanted = dict(self._agenda.wanted)
                wanted.setdefault(name, []).extend(texts)
                self._agenda.wanted = list(wanted.items())[-MAX_WANTED_TEXTS:]
            case SelectionRequested() as request:
                self._queue(entry.position, request)
            case SelectionSettings() as settings:
                self.quota.settings = settings
            case Selected() as selected:
                self._take(entry.position, selected)
            case TaskChanges(rows=changes):
                self._follow_tasks(changes)
            case Room() as room:
                self.quota.bill(room)
            case Aligned(pairs=pairs, links=links, tokeniser=tokens.VERSION):
                self.pool.align(self._book.rows.numbers(pairs), parse_links(links))
            case Pairs() | ImportCommitted(topic=Topic.CORPUS):
                if parts := self._new_pairs.take(entry, self._book.apply(entry).brought):
                    self.pool.learn(texts_of(parts)[0])
            case _ if topic in PAIRS:
                brought, _, removed = self._book.apply(entry)
                self.pool.learn(brought.sources if brought else [], replacing=removed)
        self._note_input(topic, entry.position)

    def _add(self, entry: Entry, rows: list[SentenceRow]) -> None:
        self._rows.add(entry.position, len(rows))
        self._given_ids.extend(row.sentence_id or "" for row in rows)
        self._gather(entry, [row.text for row in rows])

    def _gather(self, entry: Entry, texts: list[str]) -> None:
        if parts := self._new_texts.take(entry, texts):
            self.pool.add([*chain(*parts)])

    def _queue(self, position: int, event: SelectionRequested) -> None:
        waiting = dict(self._agenda.wanted)
        wanted = waiting.pop(event.wanted or "", [])
        self._agenda.wanted = list(waiting.items())
        limits = Limits(event.words, event.sentences)
        request = Request(position, event.strategy, limits, wanted, event.held_out)
        self._agenda.requests.append(request)

    def _take(self, position: int, selected: Selected) -> None:
        tasks, agenda = selected.tasks, self._agenda
        self.pool.take(self._numbers([task for task in tasks if not task.held_out]))
        self.pool.set_aside(self._numbers([task for task in tasks if task.held_out]))
        request = next((r for r in agenda.requests[:1] if r.position == selected.answers), None)
        self.quota.record(position, tasks, by_share=not (request and request.held_out))
        if request:
            agenda.requests[:1] = [] if selected.last else [request.less(tasks)]
        elif selected.last and selected.answers == agenda.latest_input:
            agenda.refill_since = []

    def _follow_tasks(self, changes: list[TaskChange]) -> None:
        self.quota.open += sum(1 if change.status == "open" else -1 for change in changes)
        given_back = ("cancelled", "expired", "reported")
        self.pool.release(self._numbers([each for each in changes if each.status in given_back]))
        # Continuous collection would otherwise open a cancelled task again at once.
        unwanted = ["reported", *["cancelled"] * (self.quota.settings.open_tasks > 0)]
        self.pool.set_aside(self._numbers([each for each in changes if each.status in unwanted]))

    def _note_input(self, topic: Topic, position: int) -> None:
        agenda = self._agenda
        if self.quota.refill() is None:
            agenda.refill_since = []
        elif topic in SELECTOR.wakes_on:
            agenda.latest_input = position
            if topic not in dict(agenda.refill_since):
                agenda.refill_since.append((topic, position))

    def _numbers(self, tasks: Sequence[Task | TaskChange]) -> list[int]:
        return list(self._rows.numbers([task.pool_row for task in tasks]))

    def decide(self) -> list[Decision]:
        agenda, quota = self._agenda, self.quota
        if agenda.requests:
            request = agenda.requests[0]
        elif agenda.refill_since and (limits := quota.refill()):
            request = Request(agenda.latest_input, quota.settings.strategy, limits)
        else:
            return []
        parts = list(pack(self._choose(request))) or [[]]
        return [Selected(part, part is parts[-1], answers=request.position) for part in parts]

    def _choose(self, request: Request) -> list[Task]:
        (words, sentences, _), seed = request.limits, self.quota.selected
        if request.held_out:
            drawn = self.pool.propose("random", words=words, sentences=sentences, seed=seed)
            return self._tasks(drawn, [request.held_out] * len(drawn))
        picks = self.pool.propose(
            request.strategy, words=words, sentences=sentences, seed=seed, wanted=request.wanted
        )
        parts = self.quota.held_out_parts(len(picks))
        drawn = self.pool.propose("random", sentences=len(parts), seed=seed + 1) if parts else []
        families = {self.pool.family(pick.number) for pick in drawn}
        picks = [pick for pick in picks if self.pool.family(pick.number) not in families]
        tasks = self._tasks(drawn + picks, [*parts[: len(drawn)], *[None] * len(picks)])
        return self.quota.fitting(tasks, request.limits)

    def _tasks(self, picks: list[Pick], parts: Sequence[HeldOut | None]) -> list[Task]:
        tasks, rows = [], self._rows.ids([pick.number for pick in picks])
        for pick, row, part in zip(picks, rows, parts, strict=True):
            text = self.pool.text(pick.number)
            sentence_id = self._given_ids[pick.number] or sentence_id_for(text)
            reason = f"{pick.reason} for the {part} set" if part else pick.reason
            tasks.append(Task(sentence_id, text, row, reason, part))
        return tasks

    def unanswered(self) -> dict[Topic, int]:
        oldest = dict(self._agenda.refill_since)
        for request in self._agenda.requests[:1]:
            since = oldest.get(Topic.SELECTION, request.position)
            oldest[Topic.SELECTION] = min(since, request.position)
        return oldest

    def backlog(self) -> int:
        return len(self._agenda.requests) + bool(self._agenda.refill_since)

    def counts(self) -> dict[str, int]:
        return {"pool": len(self.pool), "selected": self.quota.selected}

    def state(self) -> State:
        return {
            "pool": self.pool.state(),
            "rows": self._rows.state(),
            "held_rows": self._held_rows.state(),
            "given_ids": self._given_ids.state(),
            "book": self._book.state(),
            "accounts": msgspec.json.encode((self.quota, self._agenda)),
        }

    def restore(self, state: State) -> None:
        self.pool = Pool.from_state(state["pool"])
        self._rows = RowNumbers.from_state(state["rows"])
        self._held_rows = RowNumbers.from_state(state["held_rows"])
        self._given_ids = TextColumn.from_state(state["given_ids"])
        self._book = PairBook.from_state(state["book"])
        accounts = msgspec.json.decode(state["accounts"], type=tuple[Quota, Agenda])
        self.quota, self._agenda = accounts
