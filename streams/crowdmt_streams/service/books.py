"""How services read the aggregator, and show its money."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from decimal import Decimal
from typing import TYPE_CHECKING

from crowdmt.errors import InputError
from crowdmt.pay.money import to_decimal
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.topology import AGGREGATOR

if TYPE_CHECKING:
    from crowdmt_streams.agents.collection.books import Books

HOUR = 3_600_000


class NotFoundError(InputError):
    """There is no such worker, task, sentence, answer or payout, or it is somebody else's."""


@contextmanager
def reading_books(project: Project) -> Iterator["Books"]:
    """Claims wait while this is held, so hold it briefly, and write nothing inside it."""
    with project.reading(AGGREGATOR) as aggregator:
        yield aggregator.books


def await_payments(project: Project) -> None:
    """Wait until the work that has come in so far is in the ledger."""
    with reading_books(project) as books:
        latest = {request.topic: request.position for request in books.cashier.saved.requests}
    for topic, position in latest.items():
        project.await_agent(AGGREGATOR, topic, position)


def require_worker(books: "Books", worker: str) -> None:
    if worker not in books.leases.saved.seats and worker not in books.leases.saved.blocked:
        raise NotFoundError(f"there is no worker {worker!r:.80} in this project")


def moment(milliseconds: int) -> datetime:
    return datetime.fromtimestamp(milliseconds / 1000, UTC)


def hourly(amount: int, milliseconds: int) -> Decimal | None:
    return round(to_decimal(amount * HOUR // milliseconds), 2) if milliseconds else None
