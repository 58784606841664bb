"""What workers send: claims, answers, skips and reports, one at a time or in files."""

import zlib

from crowdmt.text.tokens import count_words
from crowdmt_streams.agents.collection import judging
from crowdmt_streams.agents.collection.answers import NO_GRANT
from crowdmt_streams.agents.collection.books import Books, Report, WaitingClaim
from crowdmt_streams.agents.collection.leases import TRANSLATION, Lease
from crowdmt_streams.agents.collection.payments import Pay
from crowdmt_streams.agents.collection.sentences import is_same
from crowdmt_streams.events.base import Entry
from crowdmt_streams.events.crowd import Submission, SubmissionRow
from crowdmt_streams.events.jobs import JobAnswer
from crowdmt_streams.events.tasks import Claim, Skip


def claim(books: Books, entry: Entry, event: Claim) -> None:
    queue = event.queue or TRANSLATION
    seat = books.leases.seat(event.worker, queue)
    if not queue:
        books.tasks.advance(seat.cursors, seat.seen)
    draw = zlib.crc32(entry.id.encode())
    waiting = WaitingClaim(event.worker, queue, event.limit, entry.time, draw)
    books.desk.claims[entry.position] = waiting


def skip(books: Books, entry: Entry, event: Skip) -> None:
    lease = books.leases.held_by(event.worker, event.grant)
    if lease is None or lease.status not in ("open", "expired"):
        return
    books.leases.end(lease, "skipped")
    if event.report is None:
        return
    books.desk.reports.append(
        Report(entry.time, lease.worker, lease.queue, lease.item, event.report)
    )
    if not lease.queue and (task := books.tasks.of(lease.item)):
        task.reports += 1
        if task.reports >= books.terms.tasks.reports_to_close:
            books.tasks.close(lease.item, "reported", entry.position)


def submission(books: Books, entry: Entry, event: Submission) -> None:
    lease = books.leases.held_by(event.worker, event.grant)
    if (
        lease is None
        or lease.queue
        or lease.status == "skipped"
        or not is_same(books.sentences.by_id[lease.item].source, event.source)
    ):
        sentence_id = _take_unasked(books, entry, event)
    elif lease.status == "answered":
        return
    else:
        sentence_id = lease.item
        seconds = _complete(books, entry, lease)
        lease.answer = _learn(books, entry, sentence_id, event, seconds, lease.grant)
        _note_purchase(books, sentence_id)
        judging.follow_flags(books, event.worker)
    judging.reconsider(books, sentence_id, entry)
    judging.after_answer(books, entry)


def job_answer(books: Books, entry: Entry, event: JobAnswer) -> None:
    lease = books.leases.held_by(event.author(), event.grant) if event.grant else None
    if lease and lease.queue and lease.status not in ("answered", "skipped"):
        _complete(books, entry, lease)


def imported(books: Books, entry: Entry, rows: list[SubmissionRow]) -> None:
    books.answers.saved.first_of_chunk[entry.position] = len(books.answers)
    # A chunk takes effect at its commit, after every round that is under way.
    entry = entry._replace(position=books.desk.latest_input + 1)
    judging.mark_stale(books, [_take_unasked(books, entry, row) for row in rows])


def forget_imported(books: Books, entry: Entry, chunk: int, rows: range) -> None:
    log = books.answers
    first = log.saved.first_of_chunk.get(chunk)
    if first is None:
        return
    for answer in filter(log.stands, (first + row for row in rows)):
        origin = log[answer]
        books.panel.forget(answer)
        log.forget(answer)
        books.desk.untold_workers[log.worker_names[origin.worker]] = entry.position
        judging.mark_stale(books, [books.sentences.ids[origin.sentence]], reopen=True)


def _take_unasked(books: Books, entry: Entry, answer: Submission | SubmissionRow) -> str:
    """An answer under no grant counts like any other, and creates no debt."""
    sentence_id = books.sentences.identify(answer.source, answer.sentence_id)
    books.sentences.by_id[sentence_id].needs_pick = True
    books.leases.seat(answer.worker, TRANSLATION).seen[sentence_id] = None
    _learn(books, entry, sentence_id, answer, answer.seconds, NO_GRANT)
    return sentence_id


def _learn(
    books: Books,
    entry: Entry,
    sentence_id: str,
    answer: Submission | SubmissionRow,
    seconds: float | None,
    grant: int,
) -> int:
    sentence = books.sentences.by_id[sentence_id]
    books.answers.add(sentence.number, answer.worker, entry.time, grant)
    books.desk.untold_workers[answer.worker] = entry.position
    return books.panel.learn(
        sentence_id, sentence.source, answer.worker, answer.translation, seconds
    )


def _complete(books: Books, entry: Entry, lease: Lease) -> float | None:
    seconds = books.leases.answer(lease, entry.time)
    books.count_work(lease, entry.time)
    if lease.pay and lease.is_payable:
        books.cashier.ask(entry, Pay([lease.grant]))
    return seconds


def _note_purchase(books: Books, sentence_id: str) -> None:
    sentence = books.sentences.by_id[sentence_id]
    if not sentence.bought_words and not sentence.gold:
        task = books.tasks.of(sentence_id)
        sentence.bought_words = task.words if task else count_words(sentence.source)
        if sentence.confidence is not None:
            books.desk.accepted_words += sentence.bought_words
