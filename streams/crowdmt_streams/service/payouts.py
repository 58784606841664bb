"""The record of handing over what is owed, and the lists to pay from."""

from collections import Counter
from collections.abc import Collection, Mapping
from datetime import datetime
from decimal import Decimal
from pathlib import Path

import msgspec

from crowdmt.errors import InputError
from crowdmt.formats.table import write_table
from crowdmt.pay.money import in_coins, parse, places_of, to_decimal
from crowdmt_streams.events.money import Payout
from crowdmt_streams.events.project import Undone
from crowdmt_streams.runtime.base import Registry
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service import platforms
from crowdmt_streams.service.books import (
    NotFoundError,
    await_payments,
    moment,
    reading_books,
    require_worker,
)
from crowdmt_streams.topology import AGGREGATOR


class PaidOut(msgspec.Struct):
    id: int
    time: datetime
    currency: str
    total: Decimal
    amounts: dict[str, Decimal]


def payees(
    registry: Registry,
    project: Project,
    named: Collection[str] | None,
    *,
    platform_only: bool = False,
    skip_suspects: bool = False,
) -> set[str] | None:
    """Whom to pay of those who are named. None is everyone."""
    await_payments(project)
    chosen = None if named is None else set(named)
    with reading_books(project) as books:
        for worker in named or ():
            require_worker(books, worker)
    if platform_only:
        known = set(platforms.ids(registry, project.name))
        if not (chosen := known if chosen is None else chosen & known):
            raise InputError("none of these workers has a platform id")
    if skip_suspects:
        if chosen is None:
            with reading_books(project) as books:
                chosen = set(books.ledger.accounts)
        chosen -= suspects(project).keys()
    return chosen


def pay_out(
    project: Project, workers: Collection[str] | None = None, event_id: str | None = None
) -> PaidOut:
    """Record that what is owed, to all or to these workers, is being handed over.

    It takes whole coins, and the rest stays owed. No later payout holds the same money.
    """
    await_payments(project)
    with reading_books(project) as books:
        places = places_of(books.terms.currency)
        accounts = books.ledger.accounts.items()
        due = [name for name, account in accounts if in_coins(account.owed, places)]
    chosen = None if workers is None else [name for name in due if name in workers]
    if earlier := project.journal.with_id(event_id) if event_id else None:
        position = earlier.position
    elif due if chosen is None else chosen:
        position = project.write(Payout(chosen, places), event_id).position
    else:
        whom = "anyone" if workers is None else "these workers"
        raise InputError(f"nothing is owed to {whom} that makes a whole coin")
    project.await_agent(AGGREGATOR, Payout.TOPIC, position)
    return payout(project, position)


def suspects(project: Project) -> dict[str, str]:
    """Those who are owed money and are blocked, or flagged, with which it is."""
    with reading_books(project) as books:
        owed = (name for name, account in books.ledger.accounts.items() if account.owed)
        blocked = books.leases.saved.blocked
        return {
            name: "blocked" if name in blocked else "flagged"
            for name in owed
            if name in blocked or books.is_flagged(name)
        }


def listing(project: Project) -> list[PaidOut]:
    """Those that stand, the oldest first."""
    with reading_books(project) as books:
        numbers = [number for number, amounts in books.cashier.saved.payouts.items() if amounts]
    return [payout(project, number) for number in numbers]


def payout(project: Project, number: int) -> PaidOut:
    with reading_books(project) as books:
        amounts, currency = dict(books.cashier.saved.payouts.get(number, {})), books.terms.currency
    if not amounts or not (record := project.journal.at(number)):
        raise NotFoundError(f"there is no payout {number}, or it held nothing, or it was undone")
    places = places_of(currency)
    return PaidOut(
        number,
        moment(record.time),
        currency,
        to_decimal(sum(amounts.values()), places),
        {worker: to_decimal(amount, places) for worker, amount in amounts.items()},
    )


def undo(project: Project, number: int) -> None:
    """For a payout that was never made: its amounts are owed again."""
    payout(project, number)
    project.perform(Undone(Payout.TOPIC, number))


def bonus_list(paid: PaidOut, platform_ids: Mapping[str, str]) -> list[str]:
    """Prolific's bulk bonus lines, `id,4.25`, for the payout's workers who have a platform id."""
    totals: Counter[str] = Counter()
    for worker, amount in paid.amounts.items():
        if worker in platform_ids:
            totals[platform_ids[worker]] += parse(amount)
    return [f"{platform_id},{to_decimal(total)}" for platform_id, total in totals.items()]


def write_list(registry: Registry, project: Project, paid: PaidOut, out: Path) -> int:
    """A table to pay from, with each worker's platform id and what they said of how to pay them."""
    from crowdmt_streams.service import members

    ids, contacts = platforms.ids(registry, project.name), members.contacts(registry, project.name)
    columns = ("worker", "platform_id", "amount", "currency", "contact")
    cells = (
        (worker, ids.get(worker), str(amount), paid.currency, contacts.get(worker))
        for worker, amount in paid.amounts.items()
    )
    return write_table(out, columns, (dict(zip(columns, row, strict=True)) for row in cells))
