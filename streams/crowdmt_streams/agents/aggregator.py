"""Turns workers' answers into one translation for each sentence, and a standing for each worker."""

import msgspec

from crowdmt.crowd.panel import Panel
from crowdmt.state import State
from crowdmt.text.tokens import normalise
from crowdmt_streams.agents.base import Agent
from crowdmt_streams.events.base import Decision, Entry, RowId
from crowdmt_streams.events.crowd import (
    CrowdSettings,
    Submission,
    SubmissionRow,
    Submissions,
    Translation,
    Translations,
    Worker,
    Workers,
)
from crowdmt_streams.events.project import ImportCommitted, ProjectCreated
from crowdmt_streams.events.selection import Selected, sentence_id_for
from crowdmt_streams.events.wire import pack
from crowdmt_streams.topology import Topic

REPICK_GROWTH = 1.25
"""Every pick is reconsidered when the answers have grown by this factor."""


class Pick(msgspec.Struct, array_like=True):
    text: str
    worker: str
    confidence: float
    due: int
    """The position of the input that made it."""


class Sentence(msgspec.Struct, array_like=True):
    source: str
    translation: str | None = None
    translation_id: RowId | None = None


class Books(msgspec.Struct):
    """All that the aggregator knows, apart from its model of the crowd."""

    settings: CrowdSettings = msgspec.field(default_factory=CrowdSettings)
    sentences: dict[str, Sentence] = {}
    task_ids: dict[str, str] = {}
    """Selected sentences' given ids, by the id that an answer without one would get."""
    unannounced_picks: dict[str, Pick] = {}
    unannounced_workers: dict[str, int] = {}
    unanswered: dict[Topic, int] = {}
    latest_input: int = 0
    answers: int = 0
    next_repick: int = 0
    translated: int = 0
    workers: dict[str, None] = {}


class Aggregator(Agent):
    """Picks are made in `apply`, so they never depend on how many entries arrive at once."""

    def __init__(self, _: ProjectCreated) -> None:
        self.panel = Panel()
        self.books = Books()

    def apply(self, entry: Entry) -> None:
        books = self.books
        match entry.event:
            case Selected(tasks=tasks):
                for task in tasks:
                    sentence_id = self._identify(task.text, task.sentence_id)
                    books.task_ids[sentence_id_for(task.text)] = sentence_id
            case Submission() as answer:
                self._expect_decision(entry)
                sentence_id = self._learn(answer, entry.position)
                if books.answers >= books.next_repick:
                    self._repick_all(entry.position)
                else:
                    self._repick(sentence_id, entry.position)
            case Submissions(rows=rows):
                for row in rows:
                    self._learn(row, entry.position)
            case ImportCommitted():
                self._expect_decision(entry)
                self._repick_all(entry.position)
            case CrowdSettings() as settings:
                books.settings = settings
                self._expect_decision(entry)
                self._repick_all(entry.position)
            case Translations(rows=picks):
                for row_number, pick in enumerate(picks):
                    sentence = books.sentences[pick.sentence_id]
                    books.translated += sentence.translation is None
                    sentence.translation = pick.translation
                    sentence.translation_id = (entry.position, row_number)
            case Workers(answers=position):
                self._close_round(position)

    def known_source(self, sentence_id: str) -> str | None:
        sentence = self.books.sentences.get(sentence_id)
        return sentence.source if sentence else None

    def _identify(self, source: str, given_id: str | None) -> str:
        by_text = sentence_id_for(source)
        sentence_id = given_id or self.books.task_ids.get(by_text, by_text)
        known = self.known_source(sentence_id)
        if known is not None and known != source and normalise(known) != normalise(source):
            # An id reused for another text must not pair one sentence with another's translation.
            sentence_id = f"{sentence_id}~{by_text}"
        self.books.sentences.setdefault(sentence_id, Sentence(source))
        return sentence_id

    def _learn(self, answer: Submission | SubmissionRow, position: int) -> str:
        sentence_id = self._identify(answer.source, answer.sentence_id)
        self.panel.learn(sentence_id, answer.source, answer.worker, answer.translation)
        self.books.answers += 1
        self.books.workers[answer.worker] = None
        self.books.unannounced_workers[answer.worker] = position
        return sentence_id

    def _expect_decision(self, entry: Entry) -> None:
        self.books.latest_input = entry.position
        self.books.unanswered.setdefault(entry.event.filed_under(), entry.position)

    def _repick_all(self, position: int) -> None:
        self.books.next_repick = int(self.books.answers * REPICK_GROWTH) + 1
        self.panel.refresh()
        for sentence_id in self.books.sentences:
            self._repick(sentence_id, position)

    def _repick(self, sentence_id: str, position: int) -> None:
        choice = self.panel.best(sentence_id, self.books.settings.method)
        if choice is None:
            return
        picks = self.books.unannounced_picks
        # An unannounced pick may be on its way to the journal, so it is replaced, never dropped.
        if sentence_id in picks or choice.text != self.books.sentences[sentence_id].translation:
            picks[sentence_id] = Pick(choice.text, choice.worker, choice.confidence, position)

    def _close_round(self, position: int) -> None:
        books = self.books
        books.unannounced_picks = {
            name: pick for name, pick in books.unannounced_picks.items() if pick.due > position
        }
        books.unannounced_workers = {
            name: due for name, due in books.unannounced_workers.items() if due > position
        }
        waiting = books.unanswered if books.latest_input > position else {}
        books.unanswered = {topic: max(due, position + 1) for topic, due in waiting.items()}

    def decide(self) -> list[Decision]:
        books = self.books
        rows = [
            Translation(
                name,
                sentence.source,
                pick.text,
                pick.worker,
                pick.confidence,
                sentence.translation_id,
            )
            for name, pick in books.unannounced_picks.items()
            if pick.text != (sentence := books.sentences[name]).translation
        ]
        reports = (self.panel.worker(name) for name in books.unannounced_workers)
        workers = [Worker(r.worker, r.answers, r.reliability, r.status) for r in reports]
        return [
            *(Translations(part, answers=books.latest_input) for part in pack(rows)),
            *(Workers(part, answers=books.latest_input) for part in list(pack(workers)) or [[]]),
        ]

    def unanswered(self) -> dict[Topic, int]:
        return dict(self.books.unanswered)

    def backlog(self) -> int:
        return len(self.books.unannounced_picks)

    def counts(self) -> dict[str, int]:
        books = self.books
        return {
            "answers": books.answers,
            "workers": len(books.workers),
            "translated": books.translated,
        }

    def state(self) -> State:
        return {"panel": self.panel.state(), "books": msgspec.msgpack.encode(self.books)}

    def restore(self, state: State) -> None:
        self.panel = Panel.from_state(state["panel"])
        self.books = msgspec.msgpack.decode(state["books"], type=Books)
