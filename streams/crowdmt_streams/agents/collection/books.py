"""All that the aggregator knows, part by part."""

import msgspec

from crowdmt.crowd.panel import Panel
from crowdmt.pay.ledger import Ledger
from crowdmt.state import State
from crowdmt_streams.agents.collection import (
    answers,
    jobs,
    leases,
    payments,
    picks,
    sentences,
    tasks,
    terms,
)
from crowdmt_streams.events.tasks import Room
from crowdmt_streams.topology import Topic

MINUTES_KEPT = 60
TRANSLATORS_KEPT = 16


class WaitingClaim(msgspec.Struct, array_like=True):
    worker: str
    queue: str
    limit: int | None
    time: int
    draw: int
    """32 random bits, from the event's id, which the worker never sees."""


class Report(msgspec.Struct):
    """A worker's word that something is wrong with a sentence or a job."""

    time: int
    worker: str
    queue: str
    item: str
    report: str


class Desk(msgspec.Struct):
    """Work in hand, and running totals."""

    claims: dict[int, WaitingClaim] = {}
    stale: dict[str, bool] = {}
    """Sentences to reconsider, each with whether its task may reopen."""
    refresh_is_due: bool = False
    next_refresh: int = 0
    swept: int = 0
    untold_workers: dict[str, int] = {}
    flagged: dict[str, bool] = {}
    """As of each one's latest answer to a grant."""
    unannounced: dict[Topic, int] = {}
    """For each topic, the oldest input whose round has not ended."""
    latest_input: int = 0
    latest_selection: int = 0
    room: Room | None = None
    reports: list[Report] = []
    accepted_words: int = 0
    at_work: dict[str, int] = {}
    """The latest workers to answer a grant of a sentence, each with the time."""
    minutes: dict[int, int] = {}
    """Answers to grants in each of the latest minutes that had any."""


class Saved(msgspec.Struct):
    desk: Desk
    ledger: Ledger
    terms: terms.Saved
    sentences: sentences.Saved
    answers: answers.Saved
    picks: picks.Saved
    tasks: tasks.Saved
    jobs: jobs.Saved
    leases: leases.Saved
    payments: payments.Saved


class Books:
    """Each part keeps its facts in a `Saved`, and builds its indexes from that."""

    def __init__(self, state: State | None = None) -> None:
        if state:
            saved = msgspec.msgpack.decode(state["books"], type=Saved)
        else:
            saved = Saved(*(part.type() for part in msgspec.structs.fields(Saved)))
        self._saved = saved
        self.panel = Panel.from_state(state["panel"]) if state else Panel()
        self.desk = saved.desk
        self.ledger = saved.ledger
        self.terms = terms.Terms(saved.terms)
        self.sentences = sentences.Sentences(self.panel, saved.sentences)
        self.answers = answers.AnswerLog(saved.answers, state["answers"] if state else None)
        self.picks = picks.Picks(self.panel, self.sentences, saved.picks)
        self.tasks = tasks.Tasks(saved.tasks)
        self.jobs = jobs.JobBoard(saved.jobs)
        self.leases = leases.Leases(self.tasks, self.jobs, self.ledger, saved.leases)
        self.cashier = payments.Cashier(self.ledger, self.leases, saved.payments)

    def is_flagged(self, worker: str) -> bool:
        """As a translator, or as a rater."""
        return self.jobs.is_flagged(worker) or self.panel.is_flagged(worker)

    def count_work(self, lease: leases.Lease, now: int) -> None:
        minutes, minute = self.desk.minutes, now // terms.MINUTE
        minutes[minute] = minutes.get(minute, 0) + 1
        if len(minutes) > MINUTES_KEPT:
            del minutes[next(iter(minutes))]
        if not lease.queue:
            at_work = self.desk.at_work
            at_work.pop(lease.worker, None)
            at_work[lease.worker] = now
            if len(at_work) > TRANSLATORS_KEPT:
                del at_work[next(iter(at_work))]

    def state(self) -> State:
        return {
            "panel": self.panel.state(),
            "answers": self.answers.state(),
            "books": msgspec.msgpack.encode(self._saved),
        }
