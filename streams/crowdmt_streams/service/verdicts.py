"""The lead approves or rejects work, and is told what that did to pay and to flags."""

from collections.abc import Sequence
from decimal import Decimal

import msgspec

from crowdmt.errors import InputError
from crowdmt.pay.money import to_decimal
from crowdmt_streams.events.crowd import Review
from crowdmt_streams.events.wire import pack
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service.books import (
    NotFoundError,
    await_payments,
    reading_books,
    require_worker,
)
from crowdmt_streams.service.review import pages_by


class Reviewed(msgspec.Struct):
    reviewed: int
    """How many answers and rating pages."""
    moved: Decimal
    """The pay that an approval gave, or a rejection took back."""
    unmoved: Decimal
    """The pay that the budget could not cover, or that was paid out before the rejection."""
    readmitted: list[str]
    """Workers whose flags rested on the rejected work, and who can take paid tasks again."""
    summary: str


def approve(
    project: Project,
    answers: Sequence[int] = (),
    *,
    worker: str | None = None,
    grants: Sequence[int] = (),
    rater: str | None = None,
) -> Reviewed:
    """Approve these answers, a worker's, pages by their grants, or a rater's.

    Work is paid without it. It lifts a rejection, and pays late work if the budget now allows.
    """
    return _review(project, *_named(project, answers, worker, grants, rater), None)


def reject(
    project: Project,
    reason: str,
    answers: Sequence[int] = (),
    *,
    worker: str | None = None,
    grants: Sequence[int] = (),
    rater: str | None = None,
) -> Reviewed:
    """Reject work: it stops counting, and its pay is taken back unless that was paid out."""
    if not reason.strip():
        raise InputError("a rejection needs a reason, which the worker will see")
    return _review(project, *_named(project, answers, worker, grants, rater), reason.strip())


def _named(
    project: Project,
    answers: Sequence[int],
    worker: str | None,
    grants: Sequence[int],
    rater: str | None,
) -> tuple[list[int], list[int]]:
    """The answers and the grants, each once."""
    if not (answers or grants) and worker is None and rater is None:
        raise InputError("name some answers, or a worker")
    with reading_books(project) as books:
        if unknown := [number for number in answers if not books.answers.stands(number)]:
            raise NotFoundError(f"there is no answer {unknown[0]}")
        for grant in grants:
            lease = books.leases.by_grant.get(grant)
            if not (lease and lease.queue and lease.status == "answered"):
                raise NotFoundError(f"no job was finished under grant {grant}")
        if worker is not None:
            require_worker(books, worker)
            answers = [*answers, *books.answers.by(worker)]
        if rater is not None:
            require_worker(books, rater)
    if rater is not None:
        grants = [*grants, *pages_by(project, rater)]
    return list(dict.fromkeys(answers)), list(dict.fromkeys(grants))


def _review(
    project: Project, answers: list[int], grants: list[int], rejection: str | None
) -> Reviewed:
    from crowdmt_streams.agents.collection.granting import admission

    await_payments(project)
    with reading_books(project) as books:
        origins = [books.answers[number] for number in answers]
        leases = books.leases.by_grant
        leased = {*grants, *(origin.grant for origin in origins)} & leases.keys()
        paid_before = sum(leases[grant].paid for grant in leased)
        workers = {leases[grant].worker for grant in leased}
        flagged = sorted(worker for worker in workers if rejection and books.is_flagged(worker))
    for part in pack(answers):
        project.perform(Review(part, [], rejection))
    for part in pack(grants):
        project.perform(Review([], part, rejection))
    await_payments(project)
    with reading_books(project) as books:
        after = [books.leases.by_grant[grant] for grant in leased]
        paid, currency = sum(lease.paid for lease in after), books.terms.currency
        due = sum(lease.pay for lease in after if lease.status == "answered")
        readmitted = [
            worker
            for worker in flagged
            if not books.is_flagged(worker) and admission(books, worker) == "admitted"
        ]
    moved = to_decimal(abs(paid - paid_before))
    unmoved = to_decimal(paid if rejection else due - paid)
    said = [f"{'Rejected' if rejection else 'Approved'} {_counted(answers, grants)}."]
    if moved:
        said.append(f"{moved} {currency} is {'taken back' if rejection else 'added to their pay'}.")
    if unmoved and rejection:
        said.append(f"{unmoved} {currency} was paid out already, and stays theirs.")
    elif unmoved:
        said.append(f"The budget cannot cover {unmoved} {currency}: raise it, and approve again.")
    said += (f"{name} is no longer flagged; block them to keep them out." for name in readmitted)
    return Reviewed(len(answers) + len(grants), moved, unmoved, readmitted, " ".join(said))


def _counted(answers: list[int], grants: list[int]) -> str:
    counts = {"answer": len(answers), "page": len(grants)}
    named = (f"{count:,} {noun}{'s' * (count != 1)}" for noun, count in counts.items() if count)
    return " and ".join(named) or "nothing"
