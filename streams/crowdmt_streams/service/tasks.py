"""The lead's view of the tasks, and the means to hold or close them."""

import time
from collections.abc import Sequence
from datetime import datetime
from itertools import islice
from typing import get_args

import msgspec

from crowdmt_streams.events.tasks import Cancel, Closing
from crowdmt_streams.events.wire import pack
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service import settings
from crowdmt_streams.service.books import NotFoundError, moment, reading_books

MINUTE_SECONDS = 60
HOUR_MINUTES = 60


class Overview(msgspec.Struct):
    paused: bool
    tasks: dict[str, int]
    """How many are open, done, cancelled, expired and reported."""
    leases: int
    gold: int
    reports: int
    answers_last_hour: int
    answers_by_minute: list[int]
    """Answers to grants in each of the last 60 minutes, the oldest first."""


class OpenTask(msgspec.Struct):
    sentence_id: str
    source: str
    opened: datetime
    answers: int
    wanted: int
    """Answers still to buy for now, with those under lease."""
    leased: int


class Report(msgspec.Struct):
    time: datetime
    worker: str
    queue: str | None
    id: str
    """Of the sentence, or of the job in `queue`."""
    source: str | None
    report: str


def overview(project: Project) -> Overview:
    now = int(time.time()) // MINUTE_SECONDS
    with reading_books(project) as books:
        statuses = dict.fromkeys(("open", *get_args(Closing)), 0) | books.tasks.saved.statuses
        recent = [books.desk.minutes.get(now - ago, 0) for ago in reversed(range(HOUR_MINUTES))]
        return Overview(
            books.terms.tasks.paused,
            statuses,
            len(books.leases),
            len(books.sentences.gold_ids),
            len(books.desk.reports),
            sum(recent),
            recent,
        )


def open_tasks(project: Project, limit: int = 100) -> list[OpenTask]:
    """The oldest first."""
    with reading_books(project) as books:
        return [
            OpenTask(
                task.sentence_id,
                books.sentences.by_id[task.sentence_id].source,
                moment(task.opened),
                books.panel.answer_count(task.sentence_id),
                task.wanted,
                task.wanted - books.tasks.places(task),
            )
            for task in islice(books.tasks.open(), limit)
        ]


def reports(project: Project, limit: int = 100) -> list[Report]:
    """What workers have said is wrong with tasks, the newest first."""
    with reading_books(project) as books:
        return [
            Report(
                moment(report.time),
                report.worker,
                report.queue or None,
                report.item,
                None if report.queue else books.sentences.by_id[report.item].source,
                report.report,
            )
            for report in islice(reversed(books.desk.reports), limit)
        ]


def pause(project: Project, paused: bool = True) -> None:
    """Refuse new claims, or take them again. Tasks that are held can still be answered."""
    settings.change(project, paused=paused)


def cancel(project: Project, sentence_ids: Sequence[str] | None = None) -> int:
    """Close these tasks, or all that are open, and say how many there were."""
    with reading_books(project) as books:
        known = {name: books.tasks.of(name) for name in sentence_ids or ()}
        if unknown := [name for name, task in known.items() if task is None]:
            raise NotFoundError(f"there is no task for sentence {unknown[0]!r:.80}")
        closing = [name for name, task in known.items() if task and task.status == "open"]
        if sentence_ids is None:
            closing = books.tasks.open_ids()
    # In parts, so that claims are answered in between.
    for part in pack(closing):
        project.perform(Cancel(part))
    return len(closing)
