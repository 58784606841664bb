"""The evaluator's jobs, in the order in which they are given out."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import msgspec
from sortedcontainers import SortedList

from crowdmt_streams.events.jobs import Job, Jobs

Place = tuple[float, int, str]


class Posting(msgspec.Struct, array_like=True):
    job: Job
    number: int
    is_open: bool = True
    taken: int = 0
    """Answers, and leases that are open."""

    @property
    def subject(self) -> str:
        return self.job.subject or self.job.job_id

    def has_room(self, promised: int = 0) -> bool:
        quota = self.job.workers
        return self.is_open and (quota is None or self.taken + promised < quota)


class Saved(msgspec.Struct):
    queues: dict[str, dict[str, Posting]] = {}
    verdicts: dict[str, dict[str, bool]] = {}
    flagged: dict[str, dict[str, None]] = {}
    """By worker, the queues in which they have flags."""


class JobBoard:
    def __init__(self, saved: Saved) -> None:
        self.saved = saved
        self._waiting: defaultdict[tuple[str, bool], SortedList[Place]] = defaultdict(SortedList)
        self._open_tests: Counter[str] = Counter()
        for postings in saved.queues.values():
            for posting in postings.values():
                self._list(posting, 1)

    def posting(self, queue: str, job_id: str) -> Posting:
        return self.saved.queues[queue][job_id]

    def verdict(self, queue: str, worker: str) -> bool | None:
        """Whether the worker is admitted, or None while they have a test to take."""
        given = self.saved.verdicts.get(queue, {}).get(worker)
        return True if given is None and not self._open_tests[queue] else given

    def is_flagged(self, worker: str) -> bool:
        return bool(self.saved.flagged.get(worker))

    def waiting(self, queue: str, entry_test: bool) -> Iterator[Posting]:
        places = self._waiting.get((queue, entry_test), ())
        return (self.posting(queue, job_id) for _, _, job_id in places)

    def offers_pay(self) -> bool:
        """Whether the next job of some queue is a paid one."""
        firsts = ((queue, places[0][2]) for (queue, _), places in self._waiting.items() if places)
        return any(self.posting(*first).job.pay for first in firsts)

    def apply(self, decision: Jobs) -> None:
        for job in decision.opened:
            postings = self.saved.queues.setdefault(job.queue, {})
            posting = postings.setdefault(job.job_id, Posting(job, len(postings), is_open=False))
            self._list(posting, -1)
            posting.job, posting.is_open = job, True
            self._list(posting, 1)
        for queue, job_id in decision.closed:
            if closing := self.saved.queues.get(queue, {}).get(job_id):
                self._list(closing, -1)
                closing.is_open = False
        for verdict in decision.verdicts:
            self.saved.verdicts.setdefault(verdict.queue, {})[verdict.worker] = verdict.admitted
        for suspicion in decision.suspicions:
            queues = self.saved.flagged.setdefault(suspicion.worker, {})
            queues.pop(suspicion.queue, None)
            if suspicion.flags:
                queues[suspicion.queue] = None

    def count_taken(self, queue: str, job_id: str, change: int) -> None:
        posting = self.posting(queue, job_id)
        self._list(posting, -1)
        posting.taken += change
        self._list(posting, 1)

    def _list(self, posting: Posting, sign: int) -> None:
        job = posting.job
        self._open_tests[job.queue] += sign * (posting.is_open and job.entry_test)
        if posting.has_room():
            waiting = self._waiting[job.queue, job.entry_test]
            (waiting.add if sign > 0 else waiting.remove)((-job.rank, posting.number, job.job_id))
