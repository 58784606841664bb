"""A local copy of one partition of the journal topic: a SQLite journal for each project on it."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import groupby
from pathlib import Path

import msgspec
import xxhash
from aiokafka import ConsumerRecord, TopicPartition

from crowdmt.errors import CrowdmtError
from crowdmt.formats.storage import drafting
from crowdmt_streams.runtime.database import FORMAT_VERSION, StorageError
from crowdmt_streams.runtime.journal import JOURNAL_FILE, Journal
from crowdmt_streams.runtime.kafka.cluster import JOURNAL, MARKS
from crowdmt_streams.runtime.kafka.connection import Connection
from crowdmt_streams.runtime.kafka.follower import Follower
from crowdmt_streams.runtime.kafka.records import Frame
from crowdmt_streams.runtime.project import Mark, UnreachableError
from crowdmt_streams.runtime.sequencer import Receipt

SAVE_SECONDS = 2.0

log = logging.getLogger(__name__)
_frames = msgspec.json.Decoder(Frame)


class Bookmark(msgspec.Struct):
    """How far the copy has got. It may lag the journals, since copying twice changes nothing."""

    frame_offset: int = -1
    frame_digest: str = ""
    marks_offset: int = 0
    marks: dict[str, tuple[int, Mark]] = {}
    inputs: dict[str, int] = {}
    ends: dict[str, int] = {}


class PartitionCopy(Follower):
    def __init__(
        self, connection: Connection, number: int, directory: Path, on_change: Callable[[], None]
    ) -> None:
        self._journal_topic = TopicPartition(connection.cluster.topic(JOURNAL), number)
        self._marks_topic = TopicPartition(connection.cluster.topic(MARKS), number)
        super().__init__(connection, [self._journal_topic, self._marks_topic])
        self.number = number
        self.directory = directory
        self.bookmark = Bookmark()
        self.awaited: dict[str, list[Receipt] | None] = {}
        """The receipts of this process's requests, once they have come."""
        self._on_change = on_change
        self._journals: dict[str, Journal] = {}
        self._opening = threading.Lock()
        self._saved = time.monotonic()

    def open(self) -> None:
        with suppress(OSError, msgspec.DecodeError):
            stored = (self.directory / "bookmark.json").read_bytes()
            self.bookmark = msgspec.json.decode(stored, type=Bookmark)
        with suppress(UnreachableError):
            if not self.connection.run(self._is_same_journal()):
                aside = self.directory.with_suffix(f".replaced-{time.time_ns()}")
                log.warning("The broker holds another journal now; its old copy is in %s", aside)
                self.directory.rename(aside)
                self.bookmark = Bookmark()
        # The copies are not flushed, so a power cut may have left them behind the bookmark.
        if any(self.journal(key).end() < end for key, end in self.bookmark.ends.items()):
            self.bookmark = Bookmark()
        self.offsets[self._journal_topic] = self.bookmark.frame_offset + 1
        self.offsets[self._marks_topic] = self.bookmark.marks_offset
        self.connection.loop.call_soon_threadsafe(self.start)

    async def _is_same_journal(self) -> bool:
        offset = self.bookmark.frame_offset
        if offset < 0:
            return True
        if (await self.connection.ends([self._journal_topic]))[self._journal_topic] <= offset:
            return False
        async with self.connection.promptly():
            records = await self.connection.read(self._journal_topic, offset, offset + 1)
        return [_digest(record) for record in records] == [self.bookmark.frame_digest]

    def journal(self, key: str) -> Journal:
        with self._opening:
            if key not in self._journals:
                (self.directory / key).mkdir(parents=True, exist_ok=True)
                self._journals[key] = Journal(self.directory / key / JOURNAL_FILE, durable=False)
            return self._journals[key]

    async def take(self, records: list[ConsumerRecord]) -> None:
        stored = [record for record in records if record.topic == self._journal_topic.topic]
        if stored:
            frames = [self._decode(record) for record in stored]
            self.bookmark.ends |= await asyncio.to_thread(self._copy, frames)
            for frame in frames:
                self.note_inputs(frame.inputs)
                for request in frame.receipts.keys() & self.awaited.keys():
                    self.awaited[request] = frame.receipts[request]
            self.bookmark.frame_offset = stored[-1].offset
            self.bookmark.frame_digest = _digest(stored[-1])
        marks = [record for record in records if record.topic == self._marks_topic.topic]
        for record in {record.key: record for record in marks}.values():
            mark = msgspec.json.decode(record.value, type=Mark)
            self.note_mark(record.key.decode(), record.offset, mark)
        if marks:
            self.bookmark.marks_offset = marks[-1].offset + 1
        self._on_change()
        if time.monotonic() > self._saved + SAVE_SECONDS:
            self.save()

    def _decode(self, record: ConsumerRecord) -> Frame:
        where = f"{record.topic}, partition {record.partition}, offset {record.offset}"
        try:
            frame = _frames.decode(record.value or b"")
        except msgspec.DecodeError as error:
            raise CrowdmtError(f"{where} is not a journal record: {error}") from None
        if frame.format > FORMAT_VERSION:
            raise CrowdmtError(f"{where} was written by a newer crowdmt; upgrade to read it")
        return frame

    def _copy(self, frames: list[Frame]) -> dict[str, int]:
        ends = {}
        ordered = sorted((f for f in frames if f.project), key=lambda frame: frame.project or "")
        for key, own in groupby(ordered, lambda frame: frame.project or ""):
            journal, project_frames = self.journal(key), list(own)
            ends[key] = project_frames[-1].entries[-1][0]
            if journal.end() >= ends[key]:
                continue
            with journal.transaction():
                end = journal.end()
                records = [r for f in project_frames for r in f.records() if r.position > end]
                if records and records[0].position != end + 1:
                    raise StorageError(
                        f"{journal.path} ends at {end}, and the broker goes on later"
                    )
                journal.insert(*records)
        return ends

    def note_inputs(self, offsets: dict[str, int]) -> None:
        inputs = self.bookmark.inputs
        inputs |= {topic: max(offset, inputs.get(topic, 0)) for topic, offset in offsets.items()}

    def note_mark(self, key: str, offset: int, mark: Mark) -> None:
        if offset >= self.bookmark.marks.get(key, (0,))[0]:
            self.bookmark.marks[key] = (offset, mark)

    def save(self) -> None:
        self._saved = time.monotonic()
        with suppress(OSError), drafting(self.directory / "bookmark.json") as draft:
            draft.write_bytes(msgspec.json.encode(self.bookmark))


def _digest(record: ConsumerRecord) -> str:
    return xxhash.xxh3_64_hexdigest(f"{record.timestamp}".encode() + record.value)
