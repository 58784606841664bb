"""The project's dev and test pairs, its weights, and its quality so far."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import partial

from crowdmt.errors import InputError
from crowdmt.pay.money import to_decimal
from crowdmt_streams.events.tuning import (
    Checkpoint,
    HeldPairs,
    HeldRow,
    Quality,
    Trial,
    TuningRequested,
    Use,
    WeightsSet,
)
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service.imports import Imported, run_import
from crowdmt_streams.service.translation import check_text
from crowdmt_streams.topology import TRANSLATOR, TUNER, Topic

MAX_HELD_PAIRS = 20_000
"""In each set. Every checkpoint translates them, and far fewer give a steady score."""


@dataclass(frozen=True)
class HeldPair:
    id: str
    source: str
    references: list[str]


@dataclass(frozen=True)
class Tuned:
    id: int | None
    """For `undo`; None if no better weights were found."""
    sentences: int
    left_out: int
    """Pairs that were in the training data."""
    bleu_before: float
    bleu_after: float


@dataclass(frozen=True)
class Point:
    """One checkpoint."""

    position: int
    time: int
    pairs: int
    spent: Decimal
    trial: Trial | None
    quality: Quality | None


def hold(project: Project, use: Use, rows: Iterable[Sequence[str]], name: str) -> Imported:
    """Add to a held set. Each row is a source, and then its references."""
    project.sync()
    room = MAX_HELD_PAIRS - len(held(project, use))
    kept: list[HeldRow] = []
    for source, *references in rows:
        if len(kept) >= room:
            raise InputError(f"{name}: a {use} set holds at most {MAX_HELD_PAIRS:,} pairs")
        for text in (source, *references):
            check_text(text)
        kept.append(HeldRow(use, source, references))
    return run_import(project, HeldPairs, kept, name)


def held(project: Project, use: Use) -> list[HeldPair]:
    # A copy, since the live tuner is locked for as long as it tunes.
    rows = project.private_copy(TUNER).held(use)
    return [HeldPair(row_id, row.source, row.references) for row_id, row in rows.items()]


def tune(project: Project, rows: Iterable[Sequence[str]]) -> Tuned:
    """Fit weights to all these rows, which are not stored, and keep them if BLEU there rises."""
    from crowdmt_streams.agents.trials import bleu_on, unlearned

    given = [HeldRow("dev", source, references) for source, *references in rows]
    translator = project.private_copy(TRANSLATOR).translator
    if not len(translator):
        raise InputError("there is nothing to tune yet: learn some pairs first")
    weights = translator.tune(
        [row.source for row in given],
        [row.references for row in given],
        progress=partial(project.progress, "Tuning"),
    )
    dev = unlearned(translator, given)
    before = bleu_on(translator, dev)
    translator.weights = weights
    after = bleu_on(translator, dev)
    change = project.perform(WeightsSet(weights)).position if after > before else None
    return Tuned(change, len(dev), len(given) - len(dev), before, max(before, after))


def request_checkpoint(project: Project) -> int:
    """Ask the tuner to tune and test now. Returns the request's position, without waiting."""
    project.sync()
    if not (held(project, "dev") or held(project, "test")):
        raise InputError("the project holds no dev or test pairs; add some with `crowdmt hold`")
    if not project.journal.last(Topic.ALIGNMENTS):
        raise InputError("there is nothing to tune yet: learn some pairs first")
    return project.write(TuningRequested()).position


def tune_on_held_pairs(project: Project) -> Trial:
    position = request_checkpoint(project)
    project.await_agent(TUNER, Topic.TUNING, position)
    trials = [p.trial for p in curve(project) if p.position > position and p.trial]
    if not trials:
        raise InputError(
            "the project holds too few dev pairs that it has not learned; it needs about 100"
        )
    return trials[-1]


def finish_checkpoints(project: Project) -> None:
    """Wait for whatever tuning and testing is due, and do it if nobody else will."""
    for topic in TUNER.wakes_on:
        project.await_agent(TUNER, topic, project.journal.last(topic))


def curve(project: Project) -> list[Point]:
    """Every checkpoint, oldest first. It reads a few entries, and never waits for the tuner."""
    journal, points = project.journal, []
    position = journal.last(Topic.WEIGHTS)
    while record := journal.at(position):
        if isinstance(event := journal.entry(record).event, Checkpoint):
            points.append(
                Point(
                    position,
                    record.time,
                    event.pairs,
                    to_decimal(event.spent),
                    event.trial,
                    event.quality,
                )
            )
        position = journal.last(Topic.WEIGHTS, position - 1)
    return points[::-1]
