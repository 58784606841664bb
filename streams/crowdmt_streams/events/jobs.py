"""Work other than translation, such as rating, which is granted and paid in the same way."""

import msgspec

from crowdmt_streams.events.base import Count, Decision, Event, Name, Positive
from crowdmt_streams.topology import Topic


class Job(msgspec.Struct, omit_defaults=True):
    """Something for workers to do. Sending its id again changes it, or reopens it."""

    job_id: Name
    """Unique in its queue."""
    queue: Name
    """What a worker names in a claim."""
    workers: Count | None
    """How many are to do it in all, counting those who have; None is everyone who comes."""
    rank: float = 0.0
    """The highest is given out first, and the oldest among equals."""
    pay: Count = 0
    """In millionths of the project's currency."""
    subject: Name | None = None
    """A worker gets one job of a subject at most. By default each job is its own subject."""
    entry_test: bool = False
    """While a queue has such jobs, a worker who has no verdict there gets those alone."""


class Verdict(msgspec.Struct):
    queue: Name
    worker: Name
    admitted: bool


class Suspicion(msgspec.Struct):
    """A worker's present flags in one queue. While they have any, no paid job is theirs."""

    queue: Name
    worker: Name
    flags: list[str]


class Jobs(Decision, tag="jobs"):
    TOPIC = Topic.JOBS

    opened: list[Job] = msgspec.field(default_factory=list)
    closed: list[tuple[Name, Name]] = msgspec.field(default_factory=list)
    """Each is a queue and a job's id. Leases that are open on it are still honoured."""
    verdicts: list[Verdict] = msgspec.field(default_factory=list)
    suspicions: list[Suspicion] = msgspec.field(default_factory=list)


class JobAnswer(Event, kw_only=True):
    """The base of events that finish a job. The first to name a grant, from its worker, is paid."""

    TOPIC = Topic.RATINGS

    grant: Positive | None = None

    def author(self) -> str:
        """The worker who answered."""
        raise NotImplementedError
