"""Drives the aggregator alone, on a journal in memory whose clock the test sets."""

from decimal import Decimal

from crowdmt_streams.agents.aggregator import Aggregator
from crowdmt_streams.agents.pairs import PairBook, pairs_in
from crowdmt_streams.events.base import Entry
from crowdmt_streams.events.crowd import Submission
from crowdmt_streams.events.money import Payments, PaySettings
from crowdmt_streams.events.project import ProjectCreated, Tick
from crowdmt_streams.events.selection import Selected, Task
from crowdmt_streams.events.tasks import Claim, Grants, TaskSettings
from crowdmt_streams.events.wire import seal

MINUTE = 60_000


def new_aggregator():
    return Aggregator(ProjectCreated("es", "en"))


class Desk:
    def __init__(self, sources=(), *, per_task=0, budget=None, **task_settings):
        self.agent = new_aggregator()
        self.entries = []
        self.now = 1_000_000
        self.set_pay(per_task, budget)
        self.perform(TaskSettings(**task_settings))
        self.select(sources)

    @property
    def books(self):
        return self.agent.books

    def set_pay(self, per_task, budget):
        amount = None if budget is None else Decimal(budget)
        self.perform(PaySettings(rate_per_task=Decimal(per_task), budget=amount))

    def write(self, event, undoes=None):
        position = len(self.entries) + 1
        entry = Entry(position, self.now, f"event-{position}", seal(event).event, undoes)
        self.entries.append(entry)
        self.agent.apply(entry)
        return position

    def settle(self):
        while self.agent.unanswered():
            for decision in self.agent.decide():
                self.write(decision)

    def perform(self, event, undoes=None):
        position = self.write(event, undoes)
        self.settle()
        return position

    def select(self, sources, held_out=None):
        """Each sentence's id is its text."""
        position = len(self.entries) + 1
        tasks = [
            Task(text, text, (position, row), "", held_out) for row, text in enumerate(sources)
        ]
        self.perform(Selected(tasks, True, answers=0))

    def claim(self, worker, queue=None, limit=None):
        """The grant, or the reason for the refusal."""
        position = self.perform(Claim(worker, queue, limit))
        return self.outcome(position)

    def outcome(self, claim):
        for grants in self.events(Grants):
            for row in (*grants.granted, *grants.refused, *grants.resumed):
                if row.claim == claim:
                    if row in grants.resumed:
                        return self.outcome(row.grant)
                    return row.reason if row in grants.refused else row
        raise AssertionError("the claim was not answered")

    def submission(self, grant, text):
        source = self.books.sentences.by_id[grant.item].source
        return Submission(source, grant.worker, text, grant=grant.claim)

    def answer(self, grant, text="an answer"):
        self.perform(self.submission(grant, text))

    def work(self, worker, text="an answer"):
        grant = self.claim(worker)
        self.answer(grant, text)
        return grant

    def wait(self, minutes):
        self.now += round(minutes * MINUTE)
        deadline = self.agent.deadline()
        while deadline is not None and deadline <= self.now:
            self.perform(Tick())
            deadline = self.agent.deadline()

    def events(self, kind):
        return [entry.event for entry in self.entries if isinstance(entry.event, kind)]

    def rows(self, kind):
        return [row for event in self.events(kind) for row in event.rows]

    def lines(self):
        return [line for payments in self.events(Payments) for line in payments.lines]

    def learned(self):
        """The pairs that a model which follows the journal holds, with their origins."""
        book, pairs = PairBook(), []
        for entry in self.entries:
            book.apply(entry)
            if brought := pairs_in(entry.event):
                sides = zip(brought.sources, brought.targets, strict=True)
                pairs += [(source, target, brought.origin.name) for source, target in sides]
        return sorted(pair for pair, stands in zip(pairs, book.standing, strict=True) if stands)
