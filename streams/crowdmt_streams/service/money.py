"""The budget, the ledger and bonuses. Amounts are exact decimals."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import msgspec

from crowdmt.errors import InputError
from crowdmt.formats.table import write_table
from crowdmt.pay.ledger import Kind, Ledger
from crowdmt.pay.money import parse, to_decimal
from crowdmt_streams.events.money import Bonus, Line, Payments
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service.books import (
    await_payments,
    hourly,
    moment,
    reading_books,
    require_worker,
)
from crowdmt_streams.topology import Topic

if TYPE_CHECKING:
    from crowdmt_streams.agents.collection.books import Books

WORKERS_PER_READ = 100
NEARLY_SPENT = Decimal("0.05")


class Summary(msgspec.Struct):
    currency: str
    paid_work: bool
    """Whether translation has a rate."""
    budget: Decimal | None
    spent: Decimal
    reserved: Decimal
    available: Decimal | None
    paid_out: Decimal
    owed: Decimal
    accepted_words: int
    """Source words of the bought sentences that have a translation."""
    cost_per_accepted_word: Decimal | None
    """All that was spent, apart from jobs such as rating."""
    to_finish: Decimal
    """What the open tasks are likely to cost yet, beyond what is reserved."""
    paid_rating: bool
    """Whether a campaign is offering paid pages."""

    def shortfall(self) -> Literal["unset", "used-up", "too-small"] | None:
        """What the lead should be told of the budget."""
        if not (self.paid_work or self.paid_rating):
            return None
        if self.budget is None or self.available is None:
            return "unset"
        if self.available <= self.budget * NEARLY_SPENT:
            return "used-up"
        return "too-small" if self.to_finish > self.available else None


class Pay(msgspec.Struct):
    worker: str
    tasks: int
    seconds: float
    earned: Decimal
    """With bonuses."""
    bonuses: Decimal
    paid_out: Decimal
    owed: Decimal
    hourly: Decimal | None


class Cost(msgspec.Struct):
    worker: str
    tasks: int
    seconds: float
    earned: Decimal


class LedgerLine(msgspec.Struct):
    time: datetime
    worker: str
    kind: Kind
    amount: Decimal
    grant: int | None
    payout: int | None
    note: str
    change: Decimal
    """To what the worker is owed. `amount` is always positive, and this has the sign."""
    owed: Decimal
    """To the worker, after this line."""


def summary(project: Project) -> Summary:
    with reading_books(project) as books:
        ledger, budget, words = books.ledger, books.terms.budget, books.desk.accepted_words
        on_translation = ledger.spent - books.cashier.saved.spent_on_jobs
        return Summary(
            books.terms.currency,
            books.terms.is_paid,
            None if budget is None else to_decimal(budget),
            to_decimal(ledger.spent),
            to_decimal(ledger.reserved),
            None if budget is None else to_decimal(ledger.available(budget)),
            to_decimal(ledger.paid_out),
            to_decimal(ledger.spent - ledger.paid_out),
            words,
            to_decimal(on_translation // words) if words else None,
            to_decimal(
                books.terms.price(books.tasks.saved.unleased_words, books.tasks.saved.unleased)
            ),
            books.jobs.offers_pay(),
        )


def report(project: Project) -> list[Pay]:
    """Everyone who has done a task or had a bonus, those who are owed most first."""
    await_payments(project)
    with reading_books(project) as books:
        workers = list(books.leases.saved.seats)
    rows: list[Pay] = []
    # A few at a time, so that claims are answered in between.
    for start in range(0, len(workers), WORKERS_PER_READ):
        with reading_books(project) as books:
            rows += (_pay(books, worker) for worker in workers[start : start + WORKERS_PER_READ])
    paid = (row for row in rows if row.tasks or row.earned)
    return sorted(paid, key=lambda row: (-row.owed, row.worker))


def write_report(project: Project, out: Path, contacts: Mapping[str, str]) -> int:
    rows = (
        msgspec.to_builtins(row) | {"contact": contacts.get(row.worker)} for row in report(project)
    )
    return write_table(out, (*Pay.__struct_fields__, "contact"), rows)


def pay_of(project: Project, worker: str) -> Pay:
    await_payments(project)
    with reading_books(project) as books:
        return _pay(books, worker)


def _pay(books: "Books", worker: str) -> Pay:
    account, seats = books.ledger.account(worker), books.leases.seats_of(worker).values()
    milliseconds = sum(seat.milliseconds for seat in seats)
    return Pay(
        worker,
        sum(seat.answered for seat in seats),
        milliseconds / 1000,
        to_decimal(account.earned),
        to_decimal(account.bonuses),
        to_decimal(account.paid_out),
        to_decimal(account.owed),
        hourly(account.earned, milliseconds),
    )


def queue_costs(project: Project, queue: str) -> list[Cost]:
    """What each worker has done and earned in one queue of jobs."""
    await_payments(project)
    with reading_books(project) as books:
        return [
            Cost(worker, seat.answered, seat.milliseconds / 1000, to_decimal(seat.earned))
            for worker, seats in books.leases.saved.seats.items()
            if (seat := seats.get(queue)) and seat.answered
        ]


def ledger(project: Project, worker: str | None = None) -> Iterator[LedgerLine]:
    """Every line, or one worker's, the oldest first."""
    await_payments(project)
    balances = Ledger()
    for time, line in _lines(project, after=0):
        if worker in (None, line.worker):
            before = balances.account(line.worker).owed
            balances.post(line.worker, line.kind, line.amount)
            owed = balances.account(line.worker).owed
            yield LedgerLine(
                moment(time),
                line.worker,
                line.kind,
                to_decimal(line.amount),
                line.grant,
                line.payout,
                line.note,
                to_decimal(owed - before),
                to_decimal(owed),
            )


def write_ledger(project: Project, out: Path, worker: str | None = None) -> int:
    # As text, a negative amount would be taken for a formula and disarmed.
    rows = (
        msgspec.to_builtins(line) | {"change": line.change, "owed": line.owed}
        for line in ledger(project, worker)
    )
    return write_table(out, LedgerLine.__struct_fields__, rows)


def _lines(project: Project, after: int) -> Iterator[tuple[int, Line]]:
    for entry in project.journal.read([Topic.GRANTS], after):
        if isinstance(entry.event, Payments):
            yield from ((entry.time, line) for line in entry.event.lines)


def bonus(
    project: Project, worker: str, amount: str | Decimal, reason: str, event_id: str | None = None
) -> None:
    """Add to what a worker is owed, out of the budget. A retry with one `event_id` pays once."""
    if not (units := parse(amount)):
        raise InputError("a bonus must be more than 0")
    if not reason.strip():
        raise InputError("a bonus needs a reason")
    with reading_books(project) as books:
        require_worker(books, worker)
    position = project.perform(Bonus(worker, units, reason.strip()), event_id).position
    answer = next(line for _, line in _lines(project, position) if line.request == position)
    if answer.kind == "declined":
        left = summary(project).available
        state = "there is no budget" if left is None else f"the budget has {left} left"
        raise InputError(f"no bonus was given: {state}; raise the `budget` setting")
