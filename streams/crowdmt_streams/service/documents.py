"""The documents on the post-edit desk, and what editors have written in them."""

import hashlib
import re
import threading
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple

from crowdmt.errors import InputError
from crowdmt.formats.documents import Document, Segment, open_document
from crowdmt.formats.options import ReadOptions
from crowdmt.formats.storage import reading
from crowdmt.limits import MAX_TEXT_CHARACTERS
from crowdmt_streams.events.base import Entry
from crowdmt_streams.events.documents import (
    ALL_DOCUMENTS,
    DocumentAdded,
    DocumentPart,
    DocumentRemoved,
    SegmentSaved,
    removal_of,
    segments_of,
)
from crowdmt_streams.events.wire import RECORD_BYTES, seal
from crowdmt_streams.runtime.journal import END_OF_TIME, Journal
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service.languages import pair_of
from crowdmt_streams.service.translation import check_text

MAX_BYTES = 20_000_000
MAX_SEGMENTS = 20_000
PART_BYTES = RECORD_BYTES * 3 // 4  # bytes are stored as Base64
TITLE_CHARACTERS = 40

SegmentKey = tuple[str, int]
"""A segment's source, and how many earlier segments have the same."""


class UnknownDocumentError(InputError):
    pass


@dataclass(frozen=True)
class Summary:
    id: int
    name: str
    segments: int
    confirmed: int
    changed: int
    """Milliseconds since 1970."""


class Written(NamedTuple):
    """What people have written for one segment."""

    confirmed: str | None = None
    draft: str | None = None
    edits: tuple[str, ...] = ()
    """The event ids of its confirmations' post-edits, oldest first."""


class Work:
    """A document's saved segments. It reads only what the journal has gained since last time."""

    def __init__(self) -> None:
        self.written: dict[SegmentKey, Written] = {}
        self.confirmed = self.position = self.time = 0
        self._lock = threading.Lock()

    def catch_up(self, journal: Journal, document: int) -> None:
        with self._lock:
            newer, until = [], END_OF_TIME
            while record := journal.latest(segments_of(document), until):
                if record.position <= self.position:
                    break
                newer.append(journal.entry(record))
                until = record.position - 1
            for entry in reversed(newer):
                self._apply(entry)

    def _apply(self, entry: Entry) -> None:
        saved = entry.event
        assert isinstance(saved, SegmentSaved)
        key = saved.source, saved.occurrence
        old = self.written.get(key, Written())
        if saved.edit:
            self.confirmed += old.confirmed is None
            self.written[key] = Written(saved.target, None, (*old.edits, saved.edit))
        else:
            draft = None if saved.target == old.confirmed else saved.target
            self.written[key] = old._replace(draft=draft)
        self.position, self.time = entry.position, entry.time


def add_text(project: Project, text: str, title: str | None = None) -> Summary:
    check_text(text, MAX_BYTES)
    check_text(title or "")
    words = re.sub(r"[\s/\\\x00-\x1f]+", " ", title or text.strip()[:TITLE_CHARACTERS]).strip(" .")
    return add(project, text.encode(), f"{words or 'text'}.txt")


def add_file(project: Project, file: Path, encoding: str = "utf-8") -> Summary:
    with reading(file) as stream:
        data = stream.read(MAX_BYTES + 1)
    return add(project, data, re.sub(r"(?i)(?<=.)\.gz$", "", file.name), encoding)


def add(project: Project, data: bytes, name: str, encoding: str = "utf-8") -> Summary:
    """Save a document. If the same file is on the list already, that one is given."""
    segments = _checked_segments(project, data, name, encoding)
    digest = hashlib.sha256(f"{name}\0{encoding}\0".encode() + data).hexdigest()
    parts = [
        seal(DocumentPart(data[start : start + PART_BYTES]), f"document/{digest}/part/{start}")
        for start in range(0, len(data), PART_BYTES)
    ]
    receipts = project.append(parts)
    if refused := next((each for each in receipts if each.outcome == "rejected"), None):
        raise InputError(refused.reason)
    added = DocumentAdded(name, encoding, [each.position for each in receipts], len(segments))
    ids = (f"document/{digest}/{copy}" for copy in count())
    copies = (
        (project.journal.with_id(each) or project.write(added, each)).position for each in ids
    )
    return summary(project, next(copy for copy in copies if not _is_removed(project, copy)))


def _checked_segments(project: Project, data: bytes, name: str, encoding: str) -> list[Segment]:
    if len(data) > MAX_BYTES:
        raise InputError(f"{name}: the desk takes files of up to {MAX_BYTES:,} bytes")
    segments = _open(project, data, name, encoding).segments
    if not segments:
        raise InputError(f"{name}: there is no text in it to translate")
    if len(segments) > MAX_SEGMENTS:
        raise InputError(
            f"{name} has {len(segments):,} segments; the desk takes {MAX_SEGMENTS:,}. Split it up"
        )
    if long := next((each for each in segments if len(each.source) > MAX_TEXT_CHARACTERS), None):
        raise InputError(
            f"{name}, line {long.line}: a segment is over {MAX_TEXT_CHARACTERS:,} characters long"
        )
    return segments


def listing(project: Project, limit: int = 50, before: int | None = None) -> list[Summary]:
    """The newest first; `before` is a document's id."""
    project.sync()
    ids = reversed(project.journal.positions(ALL_DOCUMENTS))
    listed = (n for n in ids if n < (before or END_OF_TIME) and not _is_removed(project, n))
    return [summary(project, document) for document in islice(listed, limit)]


def summary(project: Project, document: int) -> Summary:
    added, time = _added(project, document)
    done = work(project, document)
    return Summary(document, added.name, added.segments, done.confirmed, max(time, done.time))


def check_listed(project: Project, document: int) -> None:
    project.sync()
    _added(project, document)
    if _is_removed(project, document):
        raise UnknownDocumentError(f"document {document} has been removed")


def remove(project: Project, document: int) -> None:
    """Take it off the list. What was learned from it stays."""
    check_listed(project, document)
    project.write(DocumentRemoved(document))


def opened(project: Project, document: int) -> Document:
    added, _ = _added(project, document)
    entries = (project.journal.read([DocumentPart.TOPIC], at - 1, at) for at in added.parts)
    parts = (entry.event for part in entries for entry in part)
    data = b"".join(part.data for part in parts if isinstance(part, DocumentPart))
    return _open(project, data, added.name, added.encoding)


@lru_cache(maxsize=8)
def segments(project: Project, document: int) -> list[tuple[SegmentKey, Segment]]:
    seen: Counter[str] = Counter()
    keyed = []
    for segment in opened(project, document).segments:
        keyed.append(((segment.source, seen[segment.source]), segment))
        seen[segment.source] += 1
    return keyed


def work(project: Project, document: int) -> Work:
    kept = _kept_work(project, document)
    kept.catch_up(project.journal, document)
    return kept


@lru_cache(maxsize=256)
def _kept_work(_project: Project, _document: int) -> Work:
    return Work()


def _open(project: Project, data: bytes, name: str, encoding: str) -> Document:
    return open_document(data, name, ReadOptions(encoding, *pair_of(project)))


def _added(project: Project, document: int) -> tuple[DocumentAdded, int]:
    record = project.journal.at(document) if 0 < document < END_OF_TIME else None
    if not record or record.reference != ALL_DOCUMENTS:
        raise UnknownDocumentError(f"there is no document {document}")
    added = project.journal.entry(record).event
    assert isinstance(added, DocumentAdded)
    return added, record.time


def _is_removed(project: Project, document: int) -> bool:
    return project.journal.latest(removal_of(document)) is not None
