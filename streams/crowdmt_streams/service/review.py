"""The lead reads answers, and settles doubtful sentences."""

from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from typing import TYPE_CHECKING

import msgspec

from crowdmt_streams.events.crowd import LeadChoice
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service.books import NotFoundError, moment, reading_books, require_worker
from crowdmt_streams.service.translation import check_text

if TYPE_CHECKING:
    from crowdmt_streams.agents.collection.books import Books

SENTENCES_PER_READ = 200


class Answer(msgspec.Struct):
    answer: int
    sentence_id: str
    source: str
    translation: str
    worker: str
    time: datetime
    seconds: float | None
    weight: float
    """Its share of its sentence; those that count add up to 1."""
    status: str
    """One of counted, replaced, rejected and blocked."""
    picked: bool
    gold: bool
    """Whether the sentence has a gold translation."""
    rejection: str | None


class Sentence(msgspec.Struct):
    sentence_id: str
    source: str
    translation: str | None
    confidence: float | None
    by_lead: bool
    gold: str | None
    held_out: str | None
    task: str | None
    """The status of its task, if it was selected."""
    answers: list[Answer]


def sentence(project: Project, sentence_id: str) -> Sentence:
    with reading_books(project) as books:
        if sentence_id not in books.sentences.by_id:
            raise NotFoundError(f"there is no sentence {sentence_id!r:.80} among the crowd's")
        return _sentence(books, sentence_id)


def doubtful(project: Project, limit: int = 20, below: float | None = None) -> list[Sentence]:
    """The least certain translations for which no more answers are being bought."""
    import numpy as np

    with reading_books(project) as books:
        threshold = books.terms.rule.confidence if below is None else below
        confidences = np.array(books.sentences.confidences)
    doubts = np.flatnonzero(confidences < threshold)
    doubts = doubts[np.argsort(confidences[doubts], kind="stable")]
    found: list[Sentence] = []
    for start in range(0, len(doubts), SENTENCES_PER_READ):
        with reading_books(project) as books:
            page = (books.sentences.ids[n] for n in doubts[start : start + SENTENCES_PER_READ])
            wanted = (name for name in page if _is_left_in_doubt(books, name))
            found += (_sentence(books, name) for name in islice(wanted, limit - len(found)))
        if len(found) == limit:
            break
    return found


def _is_left_in_doubt(books: "Books", sentence_id: str) -> bool:
    known, task = books.sentences.by_id[sentence_id], books.tasks.of(sentence_id)
    is_buying = task is not None and task.status == "open"
    if task and is_buying and books.terms.is_paid:
        is_buying = books.terms.price(task.words) <= books.ledger.available(books.terms.budget or 0)
    return known.confidence is not None and not known.trusted and not is_buying


def every_answer(project: Project) -> Iterator[Answer]:
    """Sentence by sentence, a page at a time, so that collection goes on meanwhile."""
    start = 0
    while True:
        with reading_books(project) as books:
            page = books.sentences.ids[start : start + SENTENCES_PER_READ]
            answers = [answer for sentence_id in page for answer in _answers(books, sentence_id)]
        if not page:
            return
        yield from answers
        start += len(page)


def answers_by(project: Project, worker: str, limit: int = 100) -> list[Answer]:
    """A worker's latest answers, the newest first."""
    with reading_books(project) as books:
        require_worker(books, worker)
        return [_answer(books, number) for number in books.answers.by(worker)[::-1][:limit]]


def pages_by(project: Project, worker: str) -> list[int]:
    """The grants of the rating pages that a worker has finished."""
    with reading_books(project) as books:
        has_rated = any(books.leases.seats_of(worker))
        leases = list(books.leases.by_grant.values()) if has_rated else []
    own = (lease for lease in leases if lease.worker == worker)
    return [lease.grant for lease in own if lease.queue and lease.status == "answered"]


def choose(project: Project, sentence_id: str, choice: str | int | None) -> Sentence:
    """Settle a sentence with a text or an answer's number; None gives it back to the crowd."""
    answers = {answer.answer: answer for answer in sentence(project, sentence_id).answers}
    if isinstance(choice, int):
        if choice not in answers:
            raise NotFoundError(f"sentence {sentence_id!r:.80} has no answer {choice}")
        choice = answers[choice].translation
    check_text(choice or "")
    project.perform(LeadChoice(sentence_id, choice))
    return sentence(project, sentence_id)


def _sentence(books: "Books", sentence_id: str) -> Sentence:
    known, task = books.sentences.by_id[sentence_id], books.tasks.of(sentence_id)
    return Sentence(
        sentence_id,
        known.source,
        books.picks.translation(sentence_id),
        known.confidence,
        known.lead_choice is not None,
        known.gold,
        known.held_out,
        task.status if task else None,
        _answers(books, sentence_id),
    )


def _answer(books: "Books", number: int) -> Answer:
    sentence_id = books.sentences.ids[books.answers[number].sentence]
    return next(answer for answer in _answers(books, sentence_id) if answer.answer == number)


def _answers(books: "Books", sentence_id: str) -> list[Answer]:
    known, translation = books.sentences.by_id[sentence_id], books.picks.translation(sentence_id)
    return [
        Answer(
            report.answer,
            sentence_id,
            known.source,
            report.text,
            report.worker,
            moment(books.answers[report.answer].time),
            report.seconds,
            report.weight,
            report.status,
            report.status == "counted" and report.text == translation,
            known.gold is not None,
            books.answers.saved.rejections.get(report.answer),
        )
        for report in books.panel.answers(sentence_id)
    ]
