"""Taking workers' answers and the means to check them, and reporting and ruling on workers."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal

from crowdmt.crowd.reports import WorkerReport
from crowdmt.errors import InputError
from crowdmt.text.tokens import normalise
from crowdmt_streams.events.crowd import (
    Gold,
    MachineOutputs,
    ReferenceRow,
    Ruling,
    SubmissionRow,
    Submissions,
)
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service import raters, settings
from crowdmt_streams.service.books import reading_books, require_worker
from crowdmt_streams.service.imports import Imported, run_import
from crowdmt_streams.topology import TRANSLATOR


def submit(
    project: Project, rows: Iterable[SubmissionRow], name: str, method: str | None = None
) -> Imported:
    """Import collected answers. A method, if given, becomes the project's."""
    checked = _with_consistent_ids(project, rows, name)
    imported = run_import(project, Submissions, checked, name, followed_by=TRANSLATOR)
    if method:
        settings.change(project, method=method)
    return imported


def _with_consistent_ids(
    project: Project, rows: Iterable[SubmissionRow], name: str
) -> Iterator[SubmissionRow]:
    # Sentences are only ever added, and keep their source, so they can be read with no lock.
    with reading_books(project) as books:
        sentences = books.sentences.by_id
    for row in rows:
        known = sentences.get(row.sentence_id) if row.sentence_id else None
        if known and normalise(known.source) != normalise(row.source):
            raise InputError(
                f"{name}: sentence_id {row.sentence_id!r} is {row.source!r:.80} here, "
                f"but {known.source!r:.80} in the project; give this sentence another id"
            )
        yield row


def add_gold(project: Project, rows: Iterable[ReferenceRow], name: str) -> Imported:
    return run_import(project, Gold, rows, name)


def add_machine_outputs(project: Project, rows: Iterable[ReferenceRow], name: str) -> Imported:
    return run_import(project, MachineOutputs, rows, name)


def workers(project: Project) -> list[dict[str, Any]]:
    """Every worker's reliability and standing, the most reliable first."""
    rating = raters.reliabilities(project)
    with reading_books(project) as books:
        reports = {report.worker: report for report in books.panel.workers(books.terms.method)}
        reports |= {name: books.panel.worker(name) for name in rating if name not in reports}
    rows = [_row(report, rating.get(name)) for name, report in reports.items()]
    return sorted(rows, key=lambda row: (-row["reliability"], row["worker"]))


def as_rater(report: WorkerReport, rater: raters.RaterStanding | None) -> WorkerReport:
    """Flags from rating join the others, and someone who only rates is judged by their ratings."""
    if not rater:
        return report
    if not report.answers:
        report = report._replace(reliability=rater.reliability, uncertainty=rater.uncertainty)
    return report._replace(
        flags=(*report.flags, *rater.flags),
        status="flagged" if rater.flags and report.status == "active" else report.status,
    )


def _row(report: WorkerReport, rater: raters.RaterStanding | None) -> dict[str, Any]:
    return as_rater(report, rater)._asdict() | {
        "ratings": rater.ratings if rater else 0,
        "rater_reliability": rater.reliability if rater else None,
    }


def worker(project: Project, name: str, *, has_joined: bool = False) -> dict[str, Any]:
    """A worker's row of `workers`, with their admission, the evidence for flags, and history."""
    from crowdmt_streams.agents.collection.granting import admission

    rater = raters.reliabilities(project).get(name)
    with reading_books(project) as books:
        if rater is None and not has_joined:
            require_worker(books, name)
        return _row(books.panel.worker(name, books.terms.method), rater) | {
            "admission": admission(books, name),
            "evidence": [
                found._asdict() | {"examples": [example._asdict() for example in found.examples]}
                for found in books.panel.evidence(name)
            ]
            + [
                {"flag": flag, "summary": raters.FLAGS[flag], "examples": [], "overruled": False}
                for flag in (rater.flags if rater else ())
            ],
            "history": [
                {"answers": answers, "reliability": reliability}
                for answers, reliability in books.panel.history(name)
            ],
        }


def rule(project: Project, name: str, action: Literal["block", "unblock", "overrule"]) -> None:
    """Block a worker, unblock them, or dismiss their flags; it returns once the models follow."""
    if name not in raters.reliabilities(project):
        with reading_books(project) as books:
            require_worker(books, name)
    project.perform(Ruling(name, action))
