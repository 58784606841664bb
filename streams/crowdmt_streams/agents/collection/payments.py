"""Requests for money, and the ledger lines that settle them in their order."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

import msgspec

from crowdmt.pay.ledger import Ledger, spending
from crowdmt.pay.money import in_coins
from crowdmt_streams.agents.collection.leases import Lease, Leases
from crowdmt_streams.events.base import Entry
from crowdmt_streams.events.money import Bonus, Line, Payments, Payout
from crowdmt_streams.events.wire import pack
from crowdmt_streams.topology import Topic


class Pay(msgspec.Struct, tag=True):
    grants: list[int]


class Reverse(msgspec.Struct, tag=True):
    grants: list[int]
    reason: str


class UndoPayout(msgspec.Struct, tag=True):
    payout: int


class Request(msgspec.Struct, array_like=True):
    position: int
    topic: Topic
    demand: Pay | Reverse | UndoPayout | Bonus | Payout


class Saved(msgspec.Struct):
    requests: list[Request] = []
    payouts: dict[int, dict[str, int]] = {}
    """What each payout handed to each worker, unless it was undone."""
    spent_on_jobs: int = 0


class Cashier:
    def __init__(self, ledger: Ledger, leases: Leases, saved: Saved) -> None:
        self.saved = saved
        self.ledger = ledger
        self.leases = leases

    def ask(self, entry: Entry, demand: Pay | Reverse | UndoPayout | Bonus | Payout) -> None:
        self.saved.requests.append(Request(entry.position, entry.event.filed_under(), demand))

    def decide(self, budget: int) -> tuple[list[Payments], int]:
        """The decisions, and what will be left of the budget after them."""
        draft, requests = _Draft(self, self.ledger.available(budget)), self.saved.requests
        if not requests:
            return [], draft.available
        parts = list(pack(line for request in requests for line in draft.settle(request))) or [[]]
        # A request that is cut off with its owner stays open, and gives only its missing lines.
        decisions = [Payments(part, answers=rest[0].request - 1) for part, rest in pairwise(parts)]
        return [*decisions, Payments(parts[-1], answers=requests[-1].position)], draft.available

    def apply(self, decision: Payments) -> None:
        for line in decision.lines:
            self.ledger.post(line.worker, line.kind, line.amount)
            if line.grant:
                lease, change = self.leases.by_grant[line.grant], spending(line.kind, line.amount)
                self.leases.release(lease)
                lease.paid += change
                self.saved.spent_on_jobs += change if lease.queue else 0
                self.leases.seat(lease.worker, lease.queue).earned += change
            if line.payout:
                amounts = self.saved.payouts.setdefault(line.payout, {})
                change = line.amount if line.kind == "payout" else -line.amount
                if total := amounts.pop(line.worker, 0) + change:
                    amounts[line.worker] = total
        requests = self.saved.requests
        self.saved.requests = [each for each in requests if each.position > decision.answers]


class _Draft:
    """The balances as they will be once the lines drafted so far are in the journal."""

    def __init__(self, cashier: Cashier, available: int) -> None:
        self.available = available
        self._cashier = cashier
        self._owed: Counter[str] = Counter()
        self._paid: dict[int, int] = {}
        self._payouts: dict[int, Counter[str]] = {}

    def settle(self, request: Request) -> Iterator[Line]:
        position, leases = request.position, self._cashier.leases.by_grant
        match request.demand:
            case Pay(grants=grants):
                for grant in grants:
                    yield from self._pay(position, leases[grant])
            case Reverse(grants=grants, reason=reason):
                for grant in grants:
                    yield from self._reverse(position, leases[grant], reason)
            case Bonus(worker=worker, amount=amount, reason=reason):
                yield self._spend(Line(position, worker, "bonus", amount, note=reason))
            case Payout(workers=workers, places=places):
                everyone = {**self._cashier.ledger.accounts, **self._owed}
                for worker in everyone if workers is None else workers:
                    if amount := in_coins(self._owed_to(worker), places):
                        self._owed[worker] -= amount
                        self._payout(position)[worker] += amount
                        yield Line(position, worker, "payout", amount, payout=position)
            case UndoPayout(payout=payout):
                for worker, amount in self._payout(payout).items():
                    self._owed[worker] += amount
                    yield Line(position, worker, "payout-undone", amount, payout=payout)

    def _pay(self, position: int, lease: Lease) -> Iterator[Line]:
        paid = self._paid.get(lease.grant, lease.paid)
        if paid < lease.pay:
            line = Line(position, lease.worker, "task", lease.pay - paid, lease.grant)
            if lease.is_reserved and lease.grant not in self._paid:
                self._owed[lease.worker] += line.amount
            else:
                line = self._spend(line)
            self._paid[lease.grant] = paid + spending(line.kind, line.amount)
            yield line

    def _reverse(self, position: int, lease: Lease, reason: str) -> Iterator[Line]:
        paid = self._paid.get(lease.grant, lease.paid)
        # What has been handed over is never taken back, so no worker is ever in debt.
        if amount := min(paid, self._owed_to(lease.worker)):
            self._paid[lease.grant] = paid - amount
            self._owed[lease.worker] -= amount
            self.available += amount
            yield Line(position, lease.worker, "reversal", amount, lease.grant, note=reason)

    def _spend(self, line: Line) -> Line:
        if line.amount > self.available:
            return msgspec.structs.replace(line, kind="declined")
        self.available -= line.amount
        self._owed[line.worker] += line.amount
        return line

    def _owed_to(self, worker: str) -> int:
        return self._cashier.ledger.account(worker).owed + self._owed[worker]

    def _payout(self, payout: int) -> Counter[str]:
        if payout not in self._payouts:
            self._payouts[payout] = Counter(self._cashier.saved.payouts.get(payout, {}))
        return self._payouts[payout]
