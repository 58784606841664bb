"""Filling the pool, and choosing from it."""

from collections.abc import Iterable

from crowdmt.errors import InputError
from crowdmt.selection.names import DEFAULT_STRATEGY, STRATEGIES
from crowdmt_streams.events.selection import (
    Selected,
    SelectionRequested,
    SentenceRow,
    Sentences,
    Task,
)
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service.imports import Imported, run_import
from crowdmt_streams.topology import Topic


def add(project: Project, rows: Iterable[SentenceRow], name: str) -> Imported:
    return run_import(project, Sentences, rows, name)


def select(
    project: Project,
    *,
    words: int | None = None,
    sentences: int | None = None,
    strategy: str = DEFAULT_STRATEGY,
) -> list[Task]:
    """Open tasks for the best sentences, up to a number of words or of sentences."""
    if words is None and sentences is None:
        raise InputError("say how much to select, with --words or --sentences")
    if strategy not in STRATEGIES:
        raise InputError(f"there is no strategy {strategy!r}; there are: {', '.join(STRATEGIES)}")
    request = project.perform(SelectionRequested(strategy, words, sentences)).position
    return [
        task
        for entry in project.journal.read([Topic.SELECTED], after=request)
        if isinstance(entry.event, Selected) and entry.event.answers == request
        for task in entry.event.tasks
    ]
