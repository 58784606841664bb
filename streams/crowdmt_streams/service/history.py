"""What people have taught a project, and taking it back."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from crowdmt.errors import InputError
from crowdmt_streams.agents.pairs import pairs_in
from crowdmt_streams.events.base import Chunk, Decision, Entry, Event, chunks_of
from crowdmt_streams.events.project import ImportCommitted, Undone, undoing_of
from crowdmt_streams.events.translation import (
    AlignmentCorrected,
    Pairs,
    PostEdit,
    TermRemoved,
    TermSet,
)
from crowdmt_streams.events.tuning import HeldPairs, WeightsSet
from crowdmt_streams.runtime.journal import Journal
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service.ids import format_id, parse_id
from crowdmt_streams.topology import Topic

EDITORS_TOPICS = (Topic.POST_EDITS, Topic.CORRECTIONS)
"""What an editor may undo; the rest takes an admin."""


@dataclass(frozen=True)
class Change:
    id: str
    time: int
    """Milliseconds since 1970."""
    kind: str
    summary: str
    undone: bool


@dataclass(frozen=True)
class Undoing:
    id: str
    kind: str
    summary: str
    repeat: bool
    """Whether it had been undone before, so that nothing changed."""
    position: int


def history(project: Project, limit: int = 50, before: int | None = None) -> list[Change]:
    """Imports, edits, corrections, glossary changes and tunings, newest first."""
    journal = project.journal
    end = journal.end() if before is None else min(before - 1, journal.end())
    commits = (_entry(journal, at) for at in reversed(journal.commits()) if at <= end)
    singles = [_singles(journal, topic, end) for topic in (*EDITORS_TOPICS, Topic.ENGINE)]
    newest = heapq.merge(commits, *singles, key=lambda entry: -entry.position)
    return [
        Change(
            str(entry.position),
            entry.time,
            *_describe(journal, entry.event),
            undone=journal.latest(undoing_of(entry.position)) is not None,
        )
        for entry in islice(newest, limit)
    ]


def _singles(journal: Journal, topic: Topic, end: int) -> Iterator[Entry]:
    while end := journal.last(topic, end):
        entry = _entry(journal, end)
        if entry.event.UNDOABLE and not isinstance(entry.event, Chunk | ImportCommitted):
            yield entry
        end -= 1


def topic_of(project: Project, change_id: str | int) -> Topic:
    project.sync()
    return _entry(project.journal, parse_id(change_id)[0]).event.filed_under()


def undo(project: Project, change_id: str | int) -> Undoing:
    """Take back an import, one of its pairs, or any other change that `history` lists."""
    project.sync()
    journal = project.journal
    position, row = parse_id(change_id)
    event = _entry(journal, position).event
    if isinstance(event, PostEdit) and row == 0:
        row = None
    earlier = None
    if row is None:
        _check_whole(journal, position, event)
        kind, summary = _describe(journal, event)
    else:
        event = _holder_of_row(position, row, event)
        kind, summary = "pair", event.rows[row].source
        earlier = journal.latest(undoing_of(_commit_of(journal, position, event)))
    if earlier:
        return Undoing(str(change_id), kind, summary, repeat=True, position=earlier.position)
    receipt = project.perform(Undone(event.filed_under(), position, row))
    return Undoing(str(change_id), kind, summary, receipt.outcome == "repeat", receipt.position)


def _check_whole(journal: Journal, position: int, event: Event) -> None:
    if isinstance(event, Chunk):
        commit = _commit_of(journal, position, event)
        raise InputError(
            f"{position} is only a part of import {commit}: undo {commit} for all of it, "
            f"or give one pair's whole id, such as {position}.0"
        )
    if isinstance(event, ImportCommitted) and not (chunk := _first_chunk(journal, event)).UNDOABLE:
        raise InputError(f"an import of {chunk.type_name()} cannot be undone")
    if not event.UNDOABLE:
        raise InputError(
            f"{position} ({event.type_name()}) cannot be undone; `crowdmt history` lists what can"
        )


def _holder_of_row(position: int, row: int, event: Event) -> Pairs | HeldPairs:
    if isinstance(event, Pairs | HeldPairs) and row < len(event.rows):
        return event
    if isinstance(event, Decision) and (picks := pairs_in(event)) and row < len(picks.sources):
        raise InputError(
            f"{position}.{row} was picked from the crowd's answers, and would be picked again: "
            "edit the sentence, reject the answer or block its worker"
        )
    raise InputError(f"no pair has the id {position}.{row}")


def _describe(journal: Journal, event: Event) -> tuple[str, str]:
    match event:
        case ImportCommitted(name=name, rows=rows):
            content = _first_chunk(journal, event).type_name().replace("-", " ")
            return "import", f"{name} ({content}: {rows:,})"
        case PostEdit(source=source, target=target):
            return "edit", f"{source} -> {target}"
        case AlignmentCorrected(pair=pair, source=source):
            return "correction", f"pair {format_id(pair)}: {source}"
        case TermSet(source=source, target=target):
            return "term", f"{source} -> {target or '(do not translate)'}"
        case TermRemoved(source=source):
            return "term removal", source
        case WeightsSet():
            return "tuning", "new weights"
    return event.type_name(), ""


def _entry(journal: Journal, position: int) -> Entry:
    if not (record := journal.at(position)):
        raise InputError(f"nothing has the id {position}; see `crowdmt history`")
    return journal.entry(record)


def _first_chunk(journal: Journal, commit: ImportCommitted) -> Event:
    return _entry(journal, journal.positions(chunks_of(commit.import_id))[0]).event


def _commit_of(journal: Journal, position: int, chunk: Chunk) -> int:
    if not (commit := journal.with_id(f"{chunk.import_id}/commit")):
        raise InputError(f"{position} is part of an import that never took effect")
    return commit.position
