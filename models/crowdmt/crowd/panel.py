"""The one way in to crowd answers and the workers who gave them."""

from itertools import islice
from typing import Self

from crowdmt.arrays.columns import Record
from crowdmt.crowd import seating
from crowdmt.crowd.agreement import settle, usual
from crowdmt.crowd.evidence import (
    answers_by,
    gather_evidence,
    open_flags,
    rel_scale,
    reliability_history,
    report,
    uncertainty,
)
from crowdmt.crowd.methods import DEFAULT_METHOD, PUBLISHED, check_method
from crowdmt.crowd.picking import pick, scores, shares
from crowdmt.crowd.records import COMPARED, NONE, USUAL_AGREEMENT
from crowdmt.crowd.reliability import WINDOW, standing
from crowdmt.crowd.reports import AnswerReport, AnswerStatus, Choice, Evidence, WorkerReport
from crowdmt.crowd.store import Store, check_texts
from crowdmt.crowd.vote import vote
from crowdmt.errors import InputError
from crowdmt.state import State

_REFRESH_PASSES = 3


class Panel:
    """Answers are numbered from 0 here, and from 1 in the records.

    >>> panel = Panel()
    >>> for worker, text in [("a", "Good day."), ("b", "Good morning."), ("c", "Good morning!")]:
    ...     _ = panel.learn("1", "Buenos días.", worker, text)
    >>> panel.best("1").text
    'Good morning.'
    """

    def __init__(self) -> None:
        self._store = Store()

    def __len__(self) -> int:
        """How many answers were ever learned."""
        return self._store.sizes["answers"] - 1

    def learn(
        self, sentence: str, source: str, worker: str, text: str, seconds: float | None = None
    ) -> int:
        """Take an answer, and give its number. It replaces the worker's earlier one, if any."""
        check_texts(sentence, source, worker, text)
        store = self._store
        task, author = store.ensure_sentence(sentence, source), store.ensure_worker(worker)
        answer, stored = store.add_answer(text)
        duration = -1.0 if seconds is None else float(seconds)
        seating.admit(store.book, answer, task, author, stored, duration)
        return answer - 1

    def forget(self, answer: int) -> None:
        """Take an answer back, with its review. The one that it replaced counts again."""
        record = self._record(answer)
        if not record["forgotten"]:
            self._set_review(record, 0)
            record["forgotten"] = True
            self._store.book.workers[record["worker"]]["answers"] -= 1
            seating.reconsider(self._store.book, answer + 1)

    def review(self, answer: int, approved: bool) -> None:
        """Note the lead's latest verdict. A rejected answer does not count."""
        record = self._record(answer)
        if not record["forgotten"]:
            self._set_review(record, 1 if approved else -1)
            seating.reconsider(self._store.book, answer + 1)

    def set_gold(self, sentence: str, source: str, text: str | None) -> None:
        """Give a sentence a trusted translation to test workers by, or with None take it away."""
        check_texts(sentence, source, text or "")
        task = self._store.ensure_sentence(sentence, source)
        gold = NONE if text is None else self._store.add_text(text)
        self._store.book.sentences[task]["gold"] = gold
        self._remeasure(task)

    def add_machine(self, sentence: str, source: str, text: str) -> None:
        """Note what an MT service, or the project's own translator, makes of a sentence."""
        check_texts(sentence, source, text)
        task, machine = self._store.ensure_sentence(sentence, source), self._store.add_text(text)
        book = self._store.book
        book.texts[machine]["next"] = book.sentences[task]["machine"]
        book.sentences[task]["machine"] = machine
        self._remeasure(task)

    def forget_machine(self, sentence: str, text: str) -> None:
        """Take back one `add_machine` of this text, if there was one."""
        book, task = self._store.book, self._store.sentence(sentence)
        holder, link = book.sentences[task], "machine"
        while (machine := holder[link]) != NONE:
            if self._store.text(machine) == text:
                holder[link] = book.texts[machine]["next"]
                self._remeasure(task)
                return
            holder, link = book.texts[machine], "next"

    def block(self, worker: str) -> list[str]:
        """Take a worker's answers out of every decision, and give the sentences affected."""
        return self._set_blocked(worker, True)

    def unblock(self, worker: str) -> list[str]:
        return self._set_blocked(worker, False)

    def overrule(self, worker: str) -> list[str]:
        """Dismiss a worker's present flags for good, and give the sentences affected."""
        number = self._store.worker(worker)
        record = self._store.book.workers[number]
        record["overruled"] |= record["suspicions"]
        return self._reconsider_worker(number)

    def refresh(self) -> None:
        """Judge old answers by what is known now. It takes time in proportion to their number."""
        for _ in range(_REFRESH_PASSES):
            seating.settle_all(self._store.book, self._store.sizes["sentences"])

    def refresh_sentence(self, sentence: str) -> None:
        """One pass of `refresh` over one sentence, for callers who spread the work over time."""
        settle(self._store.book, self._store.sentence(sentence))

    def best(self, sentence: str, method: str = DEFAULT_METHOD) -> Choice | None:
        check_method(method)
        store, book = self._store, self._store.book
        arguments = (book.answers, book.workers, book.sentences, store.sentence(sentence))
        answer, confidence = (
            vote(*arguments, PUBLISHED.index(method)) if method in PUBLISHED else pick(*arguments)
        )
        if answer == NONE:
            return None
        record = book.answers[answer]
        worker = store.worker_names[record["worker"]]
        return Choice(store.text(record["text"]), worker, confidence, answer - 1)

    def answer_count(self, sentence: str) -> int:
        """How many workers' answers count."""
        return int(self._store.book.sentences[self._store.sentence(sentence)]["count"])

    def answers(self, sentence: str) -> list[AnswerReport]:
        """Every answer that was not forgotten, oldest first."""
        store, book = self._store, self._store.book
        task = book.sentences[store.sentence(sentence)]
        weights = dict(
            zip(task["seats"], shares(scores(book.answers, book.workers, task)), strict=False)
        )
        reports, number = [], int(task["last_answer"])
        while number != NONE:
            record = book.answers[number]
            if not record["forgotten"]:
                worker, text = store.worker_names[record["worker"]], store.text(record["text"])
                seconds = float(record["seconds"]) if record["seconds"] >= 0 else None
                weight, status = float(weights.get(number, 0.0)), self._status(record)
                reports.append(
                    AnswerReport(number - 1, sentence, worker, text, weight, status, seconds)
                )
            number = int(record["before_in_sentence"])
        return reports[::-1]

    def worker(self, name: str, method: str = DEFAULT_METHOD) -> WorkerReport:
        """Someone who has not answered yet is reported as a newcomer."""
        return report(self._store, name, rel_scale(self._store, method))

    def workers(self, method: str = DEFAULT_METHOD) -> list[WorkerReport]:
        """Everyone with an answer or a block, most reliable first."""
        scale = rel_scale(self._store, method)
        reports = [report(self._store, name, scale) for name in self._store.worker_names[1:]]
        listed = [each for each in reports if each.answers or each.status == "blocked"]
        return sorted(listed, key=lambda each: (-each.reliability, each.worker))

    def evidence(self, worker: str) -> list[Evidence]:
        return gather_evidence(self._store, self._store.worker(worker))

    def history(self, worker: str) -> list[tuple[int, float]]:
        """Up to 50 points of (answers given, reliability), before any flag lowers it."""
        return reliability_history(self._store, self._store.worker(worker))

    def is_flagged(self, worker: str) -> bool:
        return self._is_flagged(self._store.worker(worker))

    def has_only_suspects(self, sentence: str) -> bool:
        """Whether every answer that counts is by a flagged worker."""
        book = self._store.book
        task = book.sentences[self._store.sentence(sentence)]
        return all(map(self._is_flagged, book.answers["worker"][task["seats"][: task["seated"]]]))

    def latest_sentences(self, worker: str) -> list[str]:
        """Those of the answers that the worker's flags are judged on."""
        answers = islice(answers_by(self._store, self._store.worker(worker)), WINDOW)
        return [self._sentence_of(answer) for answer in answers]

    def promise(self, worker: str) -> float:
        """A hopeful estimate of the worker's next answer: their standing plus a standard error."""
        record = self._store.book.workers[self._store.worker(worker)]
        return standing(record) + uncertainty(record)

    def is_due_for_check(self, answer: int, interval: int) -> bool:
        """Whether this is its worker's `interval`th answer, with none compared since the last."""
        record = self._record(answer)
        worker = self._store.book.workers[record["worker"]]
        ago = int(worker["clock"] - 1 - record["ordinal"])
        compared = int(worker["marks"][COMPARED]) >> ago & (1 << interval) - 1
        return bool(record["ordinal"] % interval == 0 and not compared)

    @property
    def usual_agreement(self) -> float:
        """The reliability of the crowd's average answer."""
        return usual(self._store.book.norms, USUAL_AGREEMENT)

    def state(self) -> State:
        return self._store.state()

    @classmethod
    def from_state(cls, state: State) -> Self:
        panel = cls()
        panel._store = Store.from_state(state)
        return panel

    def _record(self, answer: int) -> Record:
        if not 0 <= answer < len(self):
            raise InputError(f"There is no answer number {answer}.")
        return self._store.book.answers[answer + 1]

    def _remeasure(self, sentence: int) -> None:
        seating.remeasure(self._store.book, sentence)
        settle(self._store.book, sentence)

    def _set_review(self, record: Record, verdict: int) -> None:
        worker = self._store.book.workers[record["worker"]]
        worker["approved"] += (verdict > 0) - int(record["review"] > 0)
        worker["rejected"] += (verdict < 0) - int(record["review"] < 0)
        record["review"] = verdict

    def _set_blocked(self, worker: str, blocked: bool) -> list[str]:
        check_texts(worker)
        number = self._store.ensure_worker(worker)
        record = self._store.book.workers[number]
        if record["blocked"] == blocked:
            return []
        record["blocked"] = blocked
        return self._reconsider_worker(number)

    def _reconsider_worker(self, worker: int) -> list[str]:
        store, book = self._store, self._store.book
        sentences: dict[str, None] = {}
        for answer in reversed(list(answers_by(store, worker))):
            seating.reconsider(book, answer)
            sentences[self._sentence_of(answer)] = None
        return list(sentences)

    def _sentence_of(self, answer: int) -> str:
        book = self._store.book
        return self._store.text(book.sentences[book.answers[answer]["sentence"]]["name"])

    def _is_flagged(self, number: int) -> bool:
        return bool(open_flags(self._store.book.workers[number]))

    def _status(self, record: Record) -> AnswerStatus:
        if record["counts"]:
            return "counted"
        if record["review"] < 0:
            return "rejected"
        return "blocked" if self._store.book.workers[record["worker"]]["blocked"] else "replaced"
