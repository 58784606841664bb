"""Filling the pool, and choosing from it."""

import uuid
from collections.abc import Iterable, Sequence
from typing import Any

from crowdmt.errors import InputError
from crowdmt.selection.names import DEFAULT_STRATEGY, PASSED_OVER, STRATEGIES
from crowdmt.text.sentences import split_sentences
from crowdmt_streams.events.selection import (
    Asked,
    HeldOut,
    Selected,
    SelectionRequested,
    SelectionSettings,
    SentenceRow,
    Sentences,
    Task,
    WantedText,
)
from crowdmt_streams.events.wire import pack, seal
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service import settings
from crowdmt_streams.service.imports import Imported, run_import
from crowdmt_streams.topology import SELECTOR, Topic

FORECAST_WORDS = 10_000
MAX_WANTED_CHARACTERS = 50_000_000


def add(project: Project, rows: Iterable[SentenceRow], name: str) -> Imported:
    return run_import(project, Sentences, rows, name)


def select(
    project: Project,
    *,
    words: int | None = None,
    sentences: int | None = None,
    strategy: str | None = None,
    wanted: Sequence[str] | None = None,
    held_out: HeldOut | None = None,
) -> list[Task]:
    """Open tasks for the best sentences, up to a number of words or of sentences.

    `wanted` is the text that the translator is for. `held_out` draws a dev or test set instead.
    """
    if words is None and sentences is None:
        raise InputError("say how much to select, with --words or --sentences")
    if held_out and (wanted is not None or strategy not in (None, "random")):
        raise InputError("a dev or test set is drawn at random: leave out --strategy and --for")
    project.sync()
    strategy = strategy or settings.current(project, SelectionSettings).strategy
    if strategy not in STRATEGIES:
        raise InputError(f"there is no strategy {strategy!r}; there are: {', '.join(STRATEGIES)}")
    name = None if wanted is None else _send_wanted(project, wanted, strategy)
    event = SelectionRequested(strategy, words, sentences, name, held_out)
    request, tasks = project.perform(event).position, []
    for entry in project.journal.read([Topic.SELECTED], after=request):
        if isinstance(entry.event, Selected) and entry.event.answers == request:
            tasks += entry.event.tasks
            if entry.event.last:
                break
    return tasks


def _send_wanted(project: Project, wanted: Sequence[str], strategy: str) -> str:
    if strategy != DEFAULT_STRATEGY:
        raise InputError(f"the strategy {strategy} cannot select for a text")
    lines = [line for line in wanted if line.strip()]
    if not lines:
        raise InputError("the text to select for is empty")
    if sum(map(len, lines)) > MAX_WANTED_CHARACTERS:
        raise InputError(
            f"the text to select for has over {MAX_WANTED_CHARACTERS:,} characters; give a sample"
        )
    name = uuid.uuid4().hex
    for rows in pack(lines):
        project.write(WantedText(name, rows))
    return name


def note_translated(project: Project, sources: Sequence[str]) -> None:
    """Tell the selector what people have had translated, if the project keeps such text."""
    if settings.current(project, SelectionSettings).requests == "ignore":
        return
    sentences = (
        sentence
        for source in sources
        for sentence in split_sentences(source).sentences
        if sentence.strip()
    )
    if batches := list(pack(sentences)):
        project.append([seal(Asked(rows)) for rows in batches])


def passed_over(project: Project) -> dict[str, int]:
    """How many of the pool's sentences will not be paid for, by cause."""
    with project.reading(SELECTOR) as selector:
        counts = selector.pool.counts()
    return {cause: counts[cause] for cause in PASSED_OVER}


def report(project: Project, words: int = FORECAST_WORDS) -> dict[str, Any]:
    """What became of the pool, how much of it is covered, and what more words would add."""
    # Picking counts each pick for a moment, which other readers of the live agent must not see.
    selector = project.private_copy(SELECTOR)
    pool, quota = selector.pool, selector.quota
    counts, coverage = pool.counts(), pool.coverage()
    picks = pool.select(quota.settings.strategy, words=words, seed=quota.selected)
    return {
        **counts,
        "open_tasks": quota.open,
        "held_out": quota.held_out,
        "coverage": coverage._asdict(),
        "forecast": {
            "words": words,
            "sentences": len(picks),
            "coverage": pool.coverage()._asdict(),
        },
    }
