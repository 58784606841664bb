"""Keeps each sentence's pick and task in step with what is known, a bounded amount at a time."""

from collections.abc import Iterable
from itertools import islice

from crowdmt_streams.agents.collection.books import Books
from crowdmt_streams.events.base import Entry

FIRST_REFRESH = 20
REFRESH_GROWTH = 1.25
SMALL_PROJECT_ANSWERS = 5_000
"""Up to here all is judged again each time the answers grow by a quarter, and at each import."""
ANSWERS_PER_SWEPT_SENTENCE = 2
"""Past that size, new answers drive a sweep that goes round the sentences for ever."""
SENTENCES_PER_STEP = 2_000


def reconsider(
    books: Books, sentence_id: str, entry: Entry, *, reopen: bool = False, gently: bool = False
) -> None:
    sentence, terms = books.sentences.by_id[sentence_id], books.terms
    task, count = books.tasks.of(sentence_id), books.panel.answer_count(sentence_id)
    is_unfinished = task is not None and task.status != "done"
    if task and (task.status == "open" or (reopen and task.status == "done")):
        wanted = 0
        if not sentence.trusted:
            fewest = terms.tasks.held_out_answers if sentence.held_out else 0
            wanted = max(fewest - count, terms.rule.wanted(books.panel, sentence_id))
        books.tasks.want(task, wanted, terms.expected_answers - count, entry.position, entry.time)
        is_unfinished = wanted > 0
    had_pick = sentence.confidence is not None
    books.picks.reconsider(
        sentence_id, terms.method, entry.position, gently=gently, is_unfinished=is_unfinished
    )
    books.desk.accepted_words += (
        (sentence.confidence is not None) - had_pick
    ) * sentence.bought_words


def follow_flags(books: Books, worker: str) -> None:
    """When a worker gains or loses a flag, their latest answers are judged again."""
    flagged, is_flagged = books.desk.flagged, books.panel.is_flagged(worker)
    if is_flagged == (worker in flagged):
        return
    if is_flagged:
        flagged[worker] = True
    else:
        del flagged[worker]
    mark_stale(books, books.panel.latest_sentences(worker))


def mark_stale(books: Books, sentence_ids: Iterable[str], *, reopen: bool = False) -> None:
    stale = books.desk.stale
    for sentence_id in sentence_ids:
        stale[sentence_id] = reopen or stale.get(sentence_id, False)


def after_answer(books: Books, entry: Entry) -> None:
    answers = len(books.panel)
    if answers <= SMALL_PROJECT_ANSWERS:
        if answers >= max(FIRST_REFRESH, books.desk.next_refresh):
            _refresh(books, entry)
            for sentence_id in books.sentences.ids:
                if books.sentences.by_id[sentence_id].confidence is not None:
                    reconsider(books, sentence_id, entry, gently=True)
    elif answers % ANSWERS_PER_SWEPT_SENTENCE == 0:
        _sweep(books, entry, 1)


def after_bulk(books: Books, entry: Entry, rows: int) -> None:
    """After an import or its undoing, at a cost in proportion to its size."""
    answers = len(books.panel)
    if answers <= SMALL_PROJECT_ANSWERS or rows >= answers * (1 - 1 / REFRESH_GROWTH):
        books.desk.refresh_is_due = True
    else:
        _sweep(books, entry, rows // ANSWERS_PER_SWEPT_SENTENCE)


def is_behind(books: Books) -> bool:
    return bool(books.desk.stale) or books.desk.refresh_is_due


def catch_up(books: Books, entry: Entry) -> None:
    """Take one step through the stale sentences, so that claims are answered in between."""
    desk = books.desk
    if desk.refresh_is_due:
        desk.refresh_is_due = False
        _refresh(books, entry)
        mark_stale(books, books.sentences.ids)
    for sentence_id in list(islice(desk.stale, SENTENCES_PER_STEP)):
        reconsider(books, sentence_id, entry, reopen=desk.stale.pop(sentence_id))


def _refresh(books: Books, entry: Entry) -> None:
    books.desk.next_refresh = int(len(books.panel) * REFRESH_GROWTH) + 1
    books.panel.refresh()
    books.desk.untold_workers.update(dict.fromkeys(books.answers.worker_names, entry.position))


def _sweep(books: Books, entry: Entry, count: int) -> None:
    desk, sentences = books.desk, books.sentences
    for _ in range(count):
        desk.swept = (desk.swept + 1) % len(sentences.ids)
        sentence_id = sentences.ids[desk.swept]
        if sentences.by_id[sentence_id].confidence is not None:
            books.panel.refresh_sentence(sentence_id)
            reconsider(books, sentence_id, entry, gently=True)
