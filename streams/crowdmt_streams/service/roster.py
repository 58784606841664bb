"""Every worker's standing, for pages that are read while thousands of people claim tasks.

Reading all workers holds claims up, so it is done once. After that only those whom the aggregator
announces are read again, and a few others in turn, since one worker's answer moves others a little.
"""

import heapq
import threading
from collections import Counter, deque
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal
from weakref import WeakKeyDictionary

import msgspec

from crowdmt.crowd.reports import Status, WorkerReport
from crowdmt_streams.events.crowd import Workers
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service import crowd, raters
from crowdmt_streams.service.books import reading_books
from crowdmt_streams.service.lagging import Lagging
from crowdmt_streams.topology import EVALUATOR, Topic

WORKERS_PER_READ = 100
MOST_ENTRIES_FOLLOWED = 2000
BINS = 10
TREND_GROWTH = 1.1

Order = Literal["most-reliable", "least-reliable", "most-answers", "name"]
_ORDERS: dict[Order, Callable[[WorkerReport], Any]] = {
    "most-reliable": lambda report: (-report.reliability, report.worker),
    "least-reliable": lambda report: (report.reliability, report.worker),
    "most-answers": lambda report: (-report.answers, report.worker),
    "name": lambda report: report.worker,
}


class Standing(msgspec.Struct):
    worker: str
    answers: int
    ratings: int
    reliability: float
    uncertainty: float
    """A standard error."""
    status: Status
    flags: list[str]
    evidence: list[str]
    trend: list[float]
    """Reliability from their first answers to their latest, before any flag lowers it."""


class Listing(msgspec.Struct):
    total: int
    """How many match, on all pages."""
    workers: list[Standing]


class Crowd(msgspec.Struct):
    statuses: dict[str, int]
    by_reliability: list[int]
    """How many of those who are not blocked are in each tenth, from 0 to 1."""
    attention: list[Standing]
    """Some who are flagged, and some who are blocked."""
    busiest: list[Standing]


class _Roster:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._reports: dict[str, WorkerReport] = {}
        self._turns: deque[str] = deque()
        self._position = 0
        self._method: str | None = None
        self._trends: dict[str, tuple[int, list[float]]] = {}

    def reports(self, project: Project) -> dict[str, WorkerReport]:
        with self._lock:
            end = project.journal.end()
            with reading_books(project) as books:
                method, due = books.terms.method, set(books.desk.untold_workers)
            if method != self._method or (
                project.journal.count(Topic.WORKERS, after=self._position) > MOST_ENTRIES_FOLLOWED
            ):
                with reading_books(project) as books:
                    self._reports = {each.worker: each for each in books.panel.workers(method)}
                self._turns.clear()
            else:
                for entry in project.journal.read([Topic.WORKERS], self._position):
                    if isinstance(entry.event, Workers):
                        due.update(each.worker for each in entry.event.workers)
                self._read(project, [*due.union(self._next_in_turn())], method)
            self._position, self._method = end, method
            return self._reports.copy()

    def _next_in_turn(self) -> list[str]:
        if not self._turns:
            self._turns.extend(self._reports)
        return [self._turns.popleft() for _ in range(min(WORKERS_PER_READ, len(self._turns)))]

    def _read(self, project: Project, names: list[str], method: str) -> None:
        for start in range(0, len(names), WORKERS_PER_READ):
            with reading_books(project) as books:
                part = names[start : start + WORKERS_PER_READ]
                reports = [books.panel.worker(name, method) for name in part]
            for report in reports:
                if report.answers or report.status == "blocked":
                    self._reports[report.worker] = report
                else:
                    self._reports.pop(report.worker, None)

    def standing(self, project: Project, name: str, rater: raters.RaterStanding | None) -> Standing:
        with reading_books(project) as books:
            report = crowd.as_rater(books.panel.worker(name, books.terms.method), rater)
            found = books.panel.evidence(name) if report.flags else []
            # A trend reads all of the worker's answers, so it is kept until they have grown.
            drawn_at, trend = self._trends.get(name, (0, []))
            if not drawn_at <= report.answers <= drawn_at * TREND_GROWTH:
                trend = [round(point[1], 3) for point in books.panel.history(name)]
                self._trends[name] = (report.answers, trend)
        return Standing(
            name,
            report.answers,
            rater.ratings if rater else 0,
            report.reliability,
            report.uncertainty,
            report.status,
            list(report.flags),
            [each.summary for each in found if not each.overruled]
            + [raters.FLAGS[flag] for flag in (rater.flags if rater else ())],
            trend,
        )


_rosters: WeakKeyDictionary[Project, _Roster] = WeakKeyDictionary()
RATERS = Lagging(EVALUATOR, raters.reliabilities)


def search(
    project: Project,
    text: str = "",
    status: Status | None = None,
    order: Order = "most-reliable",
    offset: int = 0,
    limit: int = 50,
    contacts: Mapping[str, str] | None = None,
) -> Listing:
    """A page of the workers whose names, or what they gave as their contact, hold `text`."""
    rating, wanted = RATERS.exact(project), text.strip().casefold()
    known = {name for name, contact in (contacts or {}).items() if wanted in contact.casefold()}
    found = [
        report
        for report in _everyone(project, rating)
        if status in (None, report.status)
        and (report.worker in known or wanted in report.worker.casefold())
    ]
    return Listing(len(found), _first(project, found, rating, order, limit, offset))


def overview(project: Project, rating: Mapping[str, raters.RaterStanding], shown: int) -> Crowd:
    by_status: dict[str, list[WorkerReport]] = {"active": [], "flagged": [], "blocked": []}
    for report in _everyone(project, rating):
        by_status[report.status].append(report)
    active, flagged, blocked = by_status.values()
    bins = Counter(min(BINS - 1, int(each.reliability * BINS)) for each in active + flagged)
    return Crowd(
        {status: len(reports) for status, reports in by_status.items()},
        [bins[number] for number in range(BINS)],
        _first(project, flagged, rating, "most-answers", shown)
        + _first(project, blocked, rating, "most-answers", shown // 2),
        _first(project, active, rating, "most-answers", shown),
    )


def _everyone(
    project: Project, rating: Mapping[str, raters.RaterStanding]
) -> Iterable[WorkerReport]:
    reports = _rosters.setdefault(project, _Roster()).reports(project)
    if rating:
        with reading_books(project) as books:
            newcomer = books.panel.worker("")
        for name, rater in rating.items():
            reports[name] = crowd.as_rater(
                reports.get(name) or newcomer._replace(worker=name), rater
            )
    return reports.values()


def _first(
    project: Project,
    reports: list[WorkerReport],
    rating: Mapping[str, raters.RaterStanding],
    order: Order,
    limit: int,
    offset: int = 0,
) -> list[Standing]:
    chosen = heapq.nsmallest(offset + limit, reports, key=_ORDERS[order])[offset:]
    roster = _rosters[project]
    return [roster.standing(project, each.worker, rating.get(each.worker)) for each in chosen]
