"""Every grant and what became of it, and each worker's record in each queue."""

from typing import Literal

import msgspec
from sortedcontainers import SortedList

from crowdmt.pay.ledger import Ledger
from crowdmt_streams.agents.collection.jobs import JobBoard
from crowdmt_streams.agents.collection.tasks import Tasks
from crowdmt_streams.events.tasks import Grant, Reason

TRANSLATION = ""
"""The queue of sentences to translate. No queue of jobs can have this name."""

Ending = Literal["answered", "expired", "skipped", "revoked"]


class Lease(msgspec.Struct, array_like=True, gc=False):
    grant: int
    worker: str
    queue: str
    item: str
    pay: int
    granted: int
    expires: int
    status: Ending | Literal["open"] = "open"
    is_reserved: bool = True
    is_payable: bool = False
    paid: int = 0
    answer: int | None = None
    rejection: str | None = None


class Seat(msgspec.Struct, array_like=True):
    """One worker in one queue."""

    seen: dict[str, None] = {}
    """The sentences or subjects that they have been given, or have answered unasked."""
    cursors: list[int] = msgspec.field(default_factory=lambda: [0, 0])
    lease: int | None = None
    refusal: Reason | None = None
    """Of their latest claim."""
    taken: int = 0
    """Grants that they did not hand back."""
    answered: int = 0
    milliseconds: int = 0
    earned: int = 0
    rejected: dict[int, None] = {}
    """Grants that were ever rejected."""


class Saved(msgspec.Struct):
    leases: dict[int, Lease] = {}
    seats: dict[str, dict[str, Seat]] = {}
    """By worker, then queue."""
    blocked: dict[str, None] = {}


class Leases:
    def __init__(self, tasks: Tasks, jobs: JobBoard, ledger: Ledger, saved: Saved) -> None:
        self.saved = saved
        self.by_grant = saved.leases
        self._tasks = tasks
        self._jobs = jobs
        self._ledger = ledger
        held = (seat.lease for seats in saved.seats.values() for seat in seats.values())
        self._by_expiry = SortedList((self.by_grant[n].expires, n) for n in held if n)

    def __len__(self) -> int:
        """How many are open."""
        return len(self._by_expiry)

    def seat(self, worker: str, queue: str) -> Seat:
        """It adds the seat if it is new, so a query must use `seats_of` instead."""
        try:
            return self.saved.seats[worker][queue]
        except KeyError:
            return self.saved.seats.setdefault(worker, {}).setdefault(queue, Seat())

    def seats_of(self, worker: str) -> dict[str, Seat]:
        return self.saved.seats.get(worker, {})

    def held_by(self, worker: str, grant: int | None) -> Lease | None:
        lease = self.by_grant.get(grant) if grant else None
        return lease if lease and lease.worker == worker else None

    def next_expiry(self) -> int | None:
        return self._by_expiry[0][0] if self._by_expiry else None

    def grant(self, grant: Grant, now: int) -> None:
        queue, item = grant.queue or TRANSLATION, grant.item
        lease = Lease(grant.claim, grant.worker, queue, item, grant.pay, now, grant.expires)
        self.by_grant[lease.grant] = lease
        self._by_expiry.add((lease.expires, lease.grant))
        self._ledger.reserved += lease.pay
        self._count(lease, 1)
        seat = self.seat(lease.worker, queue)
        seat.seen[self._jobs.posting(queue, item).subject if queue else item] = None
        seat.lease, seat.refusal = lease.grant, None
        seat.taken += 1
        # The block came while the grant was on its way to the journal.
        if lease.worker in self.saved.blocked:
            self.end(lease, "revoked")
            seat.refusal = "blocked"

    def expire(self, now: int) -> None:
        while self._by_expiry and self._by_expiry[0][0] <= now:
            self.end(self.by_grant[self._by_expiry[0][1]], "expired")

    def set_blocked(self, worker: str, blocked: bool) -> None:
        if not blocked:
            self.saved.blocked.pop(worker, None)
            return
        self.saved.blocked[worker] = None
        for seat in self.seats_of(worker).values():
            if seat.lease:
                self.end(self.by_grant[seat.lease], "revoked")

    def answer(self, lease: Lease, now: int) -> float | None:
        """Note the answer to a lease, and give the seconds that it took, unless it is late."""
        on_time = lease.status == "open"
        lease.is_payable = lease.worker not in self.saved.blocked
        self.end(lease, "answered")
        if lease.queue:
            self._count(lease, 1)
        seat = self.seat(lease.worker, lease.queue)
        seat.answered += 1
        seat.milliseconds += max(0, min(now, lease.expires) - lease.granted)
        return (now - lease.granted) / 1000 if on_time else None

    def end(self, lease: Lease, status: Ending) -> None:
        seat = self.seat(lease.worker, lease.queue)
        if lease.status == "open":
            self._by_expiry.remove((lease.expires, lease.grant))
            self._count(lease, -1)
            seat.lease = None
            # An answer keeps its reservation until its payment is decided.
            if status != "answered":
                self.release(lease)
        seat.taken -= status == "skipped"
        lease.status = status

    def release(self, lease: Lease) -> None:
        if lease.is_reserved:
            lease.is_reserved = False
            self._ledger.reserved -= lease.pay

    def _count(self, lease: Lease, change: int) -> None:
        if lease.queue:
            self._jobs.count_taken(lease.queue, lease.item, change)
        else:
            self._tasks.count_lease(lease.item, change)
