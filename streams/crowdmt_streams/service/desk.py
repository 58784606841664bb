"""Post-editing a saved document. Only what an editor confirms is learned."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import PurePath
from typing import Literal

from crowdmt.errors import InputError
from crowdmt.formats.documents import Segment, suggest
from crowdmt.formats.tags import repaired
from crowdmt.mt.glossary import Term
from crowdmt_streams.events.documents import SegmentSaved
from crowdmt_streams.events.project import Undone, undoing_of
from crowdmt_streams.events.translation import PostEdit
from crowdmt_streams.events.wire import seal
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service import assistance, documents, glossary
from crowdmt_streams.service.documents import SegmentKey, Written
from crowdmt_streams.service.translation import (
    MAX_SEGMENT_CHARACTERS,
    check_text,
    translate_privately,
)
from crowdmt_streams.topology import Topic

DOUBTFUL_BELOW = 0.5
SEGMENTS_PER_TURN = 100
"""A download lets go of the translator this often, so that other people's edits get in."""

Status = Literal["machine", "existing", "draft", "confirmed"]


@dataclass(frozen=True)
class Row:
    number: int
    """From 1."""
    source: str
    """With inline markup as numbered tags, which `target` should hold too."""
    plain: str
    target: str
    status: Status
    """`existing` is a translation that came in the file."""
    doubtful: list[tuple[int, int]] = field(default_factory=list)
    """The start and end of each doubtful word of machine output, in code points."""


@dataclass(frozen=True)
class Saved:
    segment: Row
    confirmed: int
    """How many of the document's segments are."""
    broken_terms: list[Term]
    position: int


@dataclass(frozen=True)
class Stray:
    """An edit of a segment that this release does not cut from the document."""

    source: str
    target: str


def rows(project: Project, document: int, start: int, count: int) -> list[Row]:
    """Segments from number `start`. Untouched ones are translated with all that is known now."""
    written = documents.work(project, document).written
    chosen = documents.segments(project, document)[start - 1 : start - 1 + count]
    return [
        _row(project, number, segment, written.get(key, Written()))
        for number, (key, segment) in enumerate(chosen, start)
    ]


def _row(project: Project, number: int, segment: Segment, written: Written) -> Row:
    row = partial(Row, number, segment.source, segment.plain)
    if written.draft is not None:
        return row(written.draft, "draft")
    if written.confirmed is not None:
        return row(written.confirmed, "confirmed")
    if segment.existing:
        return row(segment.existing, "existing")
    if len(segment.plain) > MAX_SEGMENT_CHARACTERS:
        [target] = suggest([segment], partial(translate_privately, project))
        return row(target, "machine")
    # One search gives both the wording and its confidences.
    [best] = assistance.alternatives(project, segment.plain, 1)

    def translate(texts: Sequence[str]) -> list[str]:
        return [
            best.text if text == segment.plain else translate_privately(project, [text])[0]
            for text in texts
        ]

    [target] = suggest([segment], translate)
    return row(target, "machine", _doubtful(best.words, target))


def _doubtful(words: list[assistance.Word], target: str) -> list[tuple[int, int]]:
    spans, end = [], 0
    for word in words:
        # Tags have moved the words along.
        if (start := target.find(word.text, end)) >= 0:
            end = start + len(word.text)
            if word.confidence < DOUBTFUL_BELOW:
                spans.append((start, end))
    return spans


def first_unconfirmed(project: Project, document: int) -> int | None:
    written = documents.work(project, document).written
    for number, (key, _) in enumerate(documents.segments(project, document), 1):
        if (own := written.get(key, Written())).confirmed is None or own.draft is not None:
            return number
    return None


def draft_count(project: Project, document: int) -> int:
    written = documents.work(project, document).written.copy()
    return sum(bool(each.draft and each.draft.strip()) for each in written.values())


def strays(project: Project, document: int) -> list[Stray]:
    present = {key for key, _ in documents.segments(project, document)}
    return [
        Stray(key[0], target)
        for key, written in documents.work(project, document).written.copy().items()
        if key not in present and (target := written.draft or written.confirmed)
    ]


def save_draft(project: Project, document: int, number: int, target: str | None) -> Saved:
    """Keep typing without learning it. None discards the draft."""
    check_text(target or "")
    key, _ = _segment(project, document, number)
    position = project.write(SegmentSaved(document, *key, target)).position
    return _saved(project, document, number, [], position)


def confirm(
    project: Project, document: int, number: int, target: str, event_id: str | None = None
) -> Saved:
    """Learn a segment, in place of any earlier confirmation of it."""
    check_text(target)
    key, segment = _segment(project, document, number)
    if not (plain := segment.without_tags(target)).strip():
        raise InputError("write a translation before you confirm it")
    if segment.tags:
        target = repaired(target, segment.source, segment.tags)
    event_id = event_id or uuid.uuid4().hex
    edit = seal(PostEdit(segment.plain, plain), f"desk-edit/{event_id}")
    saved = seal(SegmentSaved(document, *key, target, edit.id), f"desk-segment/{event_id}")
    receipts = project.append([edit, saved])
    if any(receipt.outcome == "rejected" for receipt in receipts):
        raise InputError(f"the id {event_id!r} was used for a different confirmation")
    _undo_replaced(project, documents.work(project, document).written[key])
    position = project.journal.last(Topic.POST_EDITS)
    project.settle(Topic.POST_EDITS, position)
    broken = glossary.broken_by(project, segment.plain, plain)
    return _saved(project, document, number, broken, project.journal.end())


def _undo_replaced(project: Project, written: Written) -> None:
    """By the journal's order, so that a late retry or a second editor leaves just the newest."""
    for edit in filter(None, map(project.journal.with_id, written.edits[:-1])):
        if not project.journal.latest(undoing_of(edit.position)):
            project.write(Undone(Topic.POST_EDITS, edit.position))


def _segment(project: Project, document: int, number: int) -> tuple[SegmentKey, Segment]:
    segments = documents.segments(project, document)
    if not 1 <= number <= len(segments):
        raise InputError(f"the document's segments are numbered 1 to {len(segments):,}")
    return segments[number - 1]


def _saved(project: Project, document: int, number: int, terms: list[Term], position: int) -> Saved:
    [row] = rows(project, document, number, 1)
    return Saved(row, documents.work(project, document).confirmed, terms, position)


def translated(project: Project, document: int) -> tuple[str, bytes]:
    """A name and a file in the document's own format, with each segment as the desk shows it."""
    written, segments = (
        documents.work(project, document).written,
        documents.segments(project, document),
    )
    own = [written.get(key, Written()) for key, _ in segments]
    # An emptied draft must not drop a sentence from the file.
    texts = [each.draft if (each.draft or "").strip() else each.confirmed for each in own]
    edited = [n for n, text in enumerate(texts) if text is not None and text == own[n].confirmed]
    missing = [n for n, text in enumerate(texts) if text is None and not segments[n][1].existing]
    for start in range(0, len(missing), SEGMENTS_PER_TURN):
        turn = missing[start : start + SEGMENTS_PER_TURN]
        found = suggest([segments[n][1] for n in turn], partial(translate_privately, project))
        for index, text in zip(turn, found, strict=True):
            texts[index] = text
    name = _translated_name(project, documents.summary(project, document).name)
    return name, documents.opened(project, document).render(texts, edited)


def _translated_name(project: Project, name: str) -> str:
    path, source = PurePath(name), f".{project.created.source_language}"
    ending = {source: "", ".pot": ".po"}.get(path.suffix, path.suffix)
    return f"{path.stem.removesuffix(source)}.{project.created.target_language}{ending}"
