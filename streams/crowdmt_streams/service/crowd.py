"""Taking workers' answers, and reporting on the workers."""

from collections.abc import Iterable, Iterator
from typing import Any

from crowdmt.errors import InputError
from crowdmt.text.tokens import normalise
from crowdmt_streams.events.crowd import SubmissionRow, Submissions
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service import settings
from crowdmt_streams.service.imports import Imported, run_import
from crowdmt_streams.topology import AGGREGATOR


def submit(
    project: Project, rows: Iterable[SubmissionRow], name: str, method: str | None = None
) -> Imported:
    """Import collected answers. A method, if given, becomes the project's."""
    imported = run_import(project, Submissions, _with_consistent_ids(project, rows, name), name)
    if method:
        settings.change(project, method=method)
    return imported


def _with_consistent_ids(
    project: Project, rows: Iterable[SubmissionRow], name: str
) -> Iterator[SubmissionRow]:
    with project.reading(AGGREGATOR) as aggregator:
        for row in rows:
            known = row.sentence_id and aggregator.known_source(row.sentence_id)
            if known and normalise(known) != normalise(row.source):
                raise InputError(
                    f"{name}: sentence_id {row.sentence_id!r} is {row.source!r:.80} here, "
                    f"but {known!r:.80} in the project; give this sentence another id"
                )
            yield row


def workers(project: Project) -> list[dict[str, Any]]:
    """Every worker's reliability and standing, the most reliable first."""
    with project.reading(AGGREGATOR) as aggregator:
        reports = aggregator.panel.workers(aggregator.books.settings.method)
    return [report._asdict() for report in reports]
