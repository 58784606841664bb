"""What a worker can do. Nothing here shows another's answer, or whether a sentence is gold."""

from datetime import datetime
from decimal import Decimal
from typing import TYPE_CHECKING

import msgspec

from crowdmt.errors import InputError
from crowdmt.pay.money import to_decimal
from crowdmt_streams.events.crowd import Submission
from crowdmt_streams.events.tasks import Claim, Reason, Skip
from crowdmt_streams.events.wire import seal
from crowdmt_streams.runtime import errands
from crowdmt_streams.runtime.errands import Errand, Write
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service import money, own_outputs
from crowdmt_streams.service.books import NotFoundError, moment, reading_books
from crowdmt_streams.topology import AGGREGATOR, Topic

if TYPE_CHECKING:
    from crowdmt_streams.agents.collection.books import Books
    from crowdmt_streams.agents.collection.leases import Lease

MESSAGES: dict[Reason, str] = {
    "paused": "The project is paused. Please come back later.",
    "no-tasks": "There is no task for you just now. Please come back later.",
    "others-first": "Others are working on the open tasks just now. Please come back later.",
    "no-budget": "The project has no budget yet. Please come back later.",
    "budget-spent": "The project's budget is used up for now.",
    "task-limit": "You have done all the tasks that one person may do. Thank you.",
    "test-unfinished": "There is no entry task left for you just now.",
    "failed-test": "Your entry tasks did not reach the level that this project needs.",
    "low-approval": "Too few of your answers were approved for you to get more tasks.",
    "unreliable": "There are no more tasks for you in this project.",
    "flagged": "Your answers are being reviewed. Your pay so far is not affected.",
    "blocked": "The project's lead has closed your access to tasks.",
}


class Assignment(msgspec.Struct):
    grant: int
    source: str | None
    """The sentence to translate, unless this is a job."""
    queue: str | None
    job_id: str | None
    pay: Decimal
    currency: str
    expires: datetime
    status: str
    """One of open, answered, expired, skipped and revoked."""


class Refused(msgspec.Struct):
    reason: Reason
    message: str


class Answered(msgspec.Struct):
    repeat: bool
    """The task had its answer already, and that one stands."""
    late: bool
    """It is kept all the same, and paid if the budget allows."""
    unpaid: bool = False
    """The lead had blocked the worker, which took the task from them."""


class Rejection(msgspec.Struct):
    grant: int
    source: str | None
    reason: str


class Earnings(msgspec.Struct):
    currency: str
    tasks: int
    earned: Decimal
    """With bonuses."""
    bonuses: Decimal
    paid_out: Decimal
    owed: Decimal
    hourly: Decimal | None
    rejections: list[Rejection]


def claim(
    project: Project, worker: str, queue: str | None = None, limit: int | None = None
) -> Assignment | Refused:
    """A task, or the one that the worker holds already. `limit` caps their tasks in the queue."""
    given = errands.run(project, claiming(project, worker, queue, limit))
    if isinstance(given, Assignment) and given.source:
        own_outputs.note(project, [given.grant])
    return given


def claiming(
    project: Project, worker: str, queue: str | None = None, limit: int | None = None
) -> Errand[Assignment | Refused]:
    while True:
        yield Write(seal(Claim(worker, queue, limit)), answered_by=AGGREGATOR)
        with reading_books(project) as books:
            seat = books.leases.seats_of(worker)[queue or ""]
            if seat.refusal:
                return Refused(seat.refusal, MESSAGES[seat.refusal])
            # There is none if the worker finished the task on another page in this very moment.
            if seat.lease:
                return _assignment(books, books.leases.by_grant[seat.lease])


def assignment(project: Project, worker: str, grant: int) -> Assignment:
    """One of the worker's tasks, past or present."""
    if task := _held(project, worker, grant):
        return task
    if grant >= project.journal.last(Topic.GRANTS):
        project.sync()
    if task := _held(project, worker, grant):
        return task
    raise NotFoundError(f"you have no task {grant}")


def answer(project: Project, worker: str, grant: int, translation: str) -> Answered:
    """Returns once the answer is durable. It is safe to send again, with any text."""
    return errands.run(project, answering(project, worker, grant, translation))


def answering(project: Project, worker: str, grant: int, translation: str) -> Errand[Answered]:
    task = assignment(project, worker, grant)
    if task.source is None:
        raise InputError(f"task {grant} is not a translation")
    if task.status == "skipped":
        raise InputError(f"you skipped task {grant}, so it takes no answer")
    if not translation.strip():
        raise InputError("the translation is empty")
    submission = Submission(task.source, worker, translation.strip(), grant=grant)
    event_id = answer_id(grant)
    receipt = yield Write(seal(submission, event_id))
    record = project.journal.with_id(event_id)
    if record is None:
        raise InputError(receipt.reason)
    return Answered(
        repeat=receipt.outcome != "accepted",
        late=moment(record.time) >= task.expires,
        unpaid=task.status == "revoked",
    )


def answer_id(grant: int) -> str:
    """The event id of a grant's answer, so that the journal takes only one."""
    return f"answer/{grant}"


def skip(project: Project, worker: str, grant: int, problem: str | None = None) -> None:
    """Hand a task back for good, and perhaps tell the lead what is wrong with it."""
    if problem is not None and not (problem := problem.strip()):
        raise InputError("say what is wrong with the task")
    if assignment(project, worker, grant).status in ("open", "expired"):
        project.write(Skip(worker, grant, problem))


def earnings(project: Project, worker: str) -> Earnings:
    pay = money.pay_of(project, worker)
    with reading_books(project) as books:
        currency, seats = books.terms.currency, books.leases.seats_of(worker).values()
        rejected = (books.leases.by_grant[grant] for seat in seats for grant in seat.rejected)
        rejections = [
            Rejection(lease.grant, _assignment(books, lease).source, lease.rejection)
            for lease in rejected
            if lease.rejection
        ]
    amounts = pay.earned, pay.bonuses, pay.paid_out, pay.owed, pay.hourly
    return Earnings(currency, pay.tasks, *amounts, rejections)


def _held(project: Project, worker: str, grant: int) -> Assignment | None:
    with reading_books(project) as books:
        lease = books.leases.held_by(worker, grant)
        return _assignment(books, lease) if lease else None


def _assignment(books: "Books", lease: "Lease") -> Assignment:
    return Assignment(
        lease.grant,
        None if lease.queue else books.sentences.by_id[lease.item].source,
        lease.queue or None,
        lease.item if lease.queue else None,
        to_decimal(lease.pay),
        books.terms.currency,
        moment(lease.expires),
        lease.status,
    )
