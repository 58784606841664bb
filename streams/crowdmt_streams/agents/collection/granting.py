"""Answers claims. It changes nothing: what it has promised within a round is its own to keep."""

import dataclasses
import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from crowdmt.crowd.buying import Admission
from crowdmt.text.tokens import count_words
from crowdmt_streams.agents.collection.books import Books, WaitingClaim
from crowdmt_streams.agents.collection.leases import TRANSLATION, Seat
from crowdmt_streams.agents.collection.tasks import FRESH, STARTED, Task
from crowdmt_streams.events.tasks import Grant, Grants, Reason, Refusal, Resumed, Room
from crowdmt_streams.events.wire import pack

DRAWS = 2**32
MOST_GOLD_PLANNED = 0.9


class Offer(NamedTuple):
    item: str
    pay: int


class Granting:
    def __init__(self, books: Books, available: int) -> None:
        self._books = books
        self._available = available
        self._promised: Counter[tuple[str, str]] = Counter()
        self._holders: dict[tuple[str, str], int] = {}
        self._full_until = [0, 0]
        """In each lane, the ticket up to which this round has filled every place."""

    def decide(self) -> Iterator[Grants]:
        claims = self._books.desk.claims.items()
        for rows in pack(self._answer(position, claim) for position, claim in claims):
            yield Grants(
                [row for row in rows if isinstance(row, Grant)],
                [row for row in rows if isinstance(row, Resumed)],
                [row for row in rows if isinstance(row, Refusal)],
                answers=rows[-1].claim,
            )

    def _answer(self, position: int, claim: WaitingClaim) -> Grant | Resumed | Refusal:
        seat = self._books.leases.seats_of(claim.worker)[claim.queue]
        if held := seat.lease or self._holders.get((claim.worker, claim.queue)):
            return Resumed(position, held)
        offer = self._offer(claim, seat)
        if not isinstance(offer, Offer):
            return Refusal(position, offer)
        self._available -= offer.pay
        self._promised[claim.queue, offer.item] += 1
        self._holders[claim.worker, claim.queue] = position
        expires = claim.time + self._books.terms.lease_length
        return Grant(position, claim.worker, *offer, expires, claim.queue or None)

    def _offer(self, claim: WaitingClaim, seat: Seat) -> Offer | Reason:
        terms = self._books.terms
        if claim.worker in self._books.leases.saved.blocked:
            return "blocked"
        if terms.tasks.paused:
            return "paused"
        if any(cap and seat.taken >= cap for cap in (claim.limit, terms.tasks.tasks_per_worker)):
            return "task-limit"
        offer = self._job(claim, seat) if claim.queue else self._sentence(claim, seat)
        if isinstance(offer, Offer) and offer.pay:
            if terms.budget is None:
                return "no-budget"
            if offer.pay > self._available:
                return "budget-spent"
        return offer

    def _job(self, claim: WaitingClaim, seat: Seat) -> Offer | Reason:
        jobs = self._books.jobs
        verdict = jobs.verdict(claim.queue, claim.worker)
        if verdict is False:
            return "failed-test"
        for posting in jobs.waiting(claim.queue, entry_test=verdict is None):
            job = posting.job
            # An entry test that was handed back unanswered is still the worker's one try.
            if posting.subject in seat.seen and (seat.taken or not job.entry_test):
                continue
            if posting.has_room(self._promised[job.queue, job.job_id]):
                is_barred = job.pay and self._books.is_flagged(claim.worker)
                return "flagged" if is_barred else Offer(job.job_id, job.pay)
        return "no-tasks" if verdict else "test-unfinished"

    def _sentence(self, claim: WaitingClaim, seat: Seat) -> Offer | Reason:
        books, terms = self._books, self._books.terms
        standing = admission(books, claim.worker)
        if standing != "admitted" and standing != "testing":
            return standing
        # Gold is bought only while there is real work, which also keeps it from standing out.
        is_preferred = self._is_preferred(claim.worker)
        if not (task := self._task(seat, is_preferred)):
            return "no-tasks"
        offer = Offer(task.sentence_id, terms.price(task.words))
        if not is_preferred and standing == "admitted" and self._are_better_at_work(claim):
            # Nobody is told to wait for a task that cannot be paid for.
            return offer if offer.pay > self._available else "others-first"
        is_due = standing == "testing" or claim.draw < terms.tasks.gold_share * DRAWS
        if is_due and (gold := self._gold(claim, seat)):
            return Offer(gold, terms.price(count_words(books.sentences.by_id[gold].source)))
        return "test-unfinished" if standing == "testing" else offer

    def _is_preferred(self, worker: str) -> bool:
        """Whether their next answer may well be as good as the crowd's average, which is at 0."""
        return self._books.terms.rule.priority(self._books.panel, worker) >= 0

    def _are_better_at_work(self, claim: WaitingClaim) -> bool:
        books = self._books
        since = claim.time - books.terms.head_start
        return since < claim.time and any(
            time > since and self._is_preferred(worker) and admission(books, worker) == "admitted"
            for worker, time in reversed(books.desk.at_work.items())
        )

    def _task(self, seat: Seat, is_preferred: bool) -> Task | None:
        tasks = self._books.tasks
        # A sentence in doubt is settled by a reliable worker, and tells the most about a new one.
        for lane in (STARTED, FRESH) if is_preferred else (FRESH, STARTED):
            from_front = seat.cursors[lane] <= self._full_until[lane]
            for task in tasks.waiting(lane, max(seat.cursors[lane], self._full_until[lane])):
                if tasks.places(task) > self._promised[TRANSLATION, task.sentence_id]:
                    if task.sentence_id not in seat.seen:
                        return task
                    from_front = False
                elif from_front:
                    self._full_until[lane] = task.ticket
        return None

    def _gold(self, claim: WaitingClaim, seat: Seat) -> str | None:
        ids = self._books.sentences.gold_ids
        in_turn = (ids[(claim.draw + step) % len(ids)] for step in range(len(ids)))
        return next((gold for gold in in_turn if gold not in seat.seen), None)


def admission(books: Books, worker: str) -> Admission:
    """The buying rule's verdict, with an entry test no longer than the gold allows."""
    rule, gold = books.terms.rule, len(books.sentences.gold_ids)
    if rule.entry_answers > gold:
        rule = dataclasses.replace(rule, entry_answers=gold)
    standing = rule.admission(books.panel, worker)
    # Statistics alone turn no volunteer away; they only lower the weight of what they send.
    is_statistical = standing in ("flagged", "unreliable")
    return "admitted" if is_statistical and not books.terms.is_paid else standing


def room(books: Books, available: int, answers: int) -> Room:
    """What is left for new tasks once the open ones have had the answers that they expect."""
    terms, tasks = books.terms, books.tasks.saved
    if not terms.is_paid:
        return Room(None, answers=answers)
    gold_share = min(terms.tasks.gold_share, MOST_GOLD_PLANNED) if books.sentences.gold_ids else 0
    with_gold = 1 / (1 - gold_share)
    promised = math.ceil(terms.price(tasks.unleased_words, tasks.unleased) * with_gold)
    return Room(
        max(0, available - promised),
        math.ceil(terms.per_word * terms.expected_answers * with_gold),
        math.ceil(terms.per_task * terms.expected_answers * with_gold),
        max(1.0, terms.tasks.held_out_answers / terms.expected_answers),
        answers=answers,
    )
