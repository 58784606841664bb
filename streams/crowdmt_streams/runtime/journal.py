"""One project's events in their one order, in SQLite.

On the embedded runtime this file is the truth. On Kafka it is a local copy of the journal topic.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

from crowdmt.errors import InputError
from crowdmt_streams.events.base import Chunk, Entry, chunks_of
from crowdmt_streams.events.project import ImportCommitted, Undone, commits_of, undoing_of
from crowdmt_streams.events.wire import decode
from crowdmt_streams.runtime.clock import Clock
from crowdmt_streams.runtime.database import Database, StorageError, create, damaged
from crowdmt_streams.topology import Topic

SCHEMA = (
    """CREATE TABLE IF NOT EXISTS entries (
        position INTEGER PRIMARY KEY, time INTEGER NOT NULL, id TEXT NOT NULL UNIQUE,
        topic TEXT NOT NULL, reference TEXT, body BLOB NOT NULL)""",
    "CREATE INDEX IF NOT EXISTS by_topic ON entries (topic)",
    "CREATE INDEX IF NOT EXISTS by_reference ON entries (reference) WHERE reference IS NOT NULL",
)
INSERT = "INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?)"
JOURNAL_FILE = "journal.sqlite"
PAGE_ROWS = 128
END_OF_TIME = 2**62


class Record(NamedTuple):
    """An entry as stored, its event still JSON."""

    position: int
    time: int
    id: str
    topic: str
    reference: str | None
    body: bytes

    @property
    def is_chunk(self) -> bool:
        return (self.reference or "").startswith(chunks_of(""))

    @property
    def is_commit(self) -> bool:
        return (self.reference or "").startswith(commits_of(""))


def create_journal(path: Path, records: Iterable[Record]) -> bool:
    return create(path, SCHEMA, ((INSERT, record) for record in records))


class Journal:
    def __init__(self, path: Path, *, durable: bool = True) -> None:
        self.path = path
        self._database = Database(path, SCHEMA, durable=durable)
        self._clock = Clock()

    def transaction(self) -> AbstractContextManager[None]:
        return self._database.transaction()

    def close(self) -> None:
        self._database.close()

    def insert(self, *records: Record) -> None:
        for record in records:
            self._database.query(INSERT, record)

    def end(self) -> int:
        """The position of the last entry; positions count from 1 and have no gaps."""
        return int(self._database.query("SELECT max(position) FROM entries")[0][0] or 0)

    def now(self) -> int:
        """The time that a new entry would get."""
        rows = self._database.query("SELECT time FROM entries ORDER BY position DESC LIMIT 1")
        return self._clock.now(rows[0][0] if rows else 0)

    def last(self, topic: Topic, until: int = END_OF_TIME) -> int:
        """The position of the topic's last entry, or 0."""
        statement = "SELECT max(position) FROM entries WHERE topic = ? AND position <= ?"
        return int(self._database.query(statement, (topic, until))[0][0] or 0)

    def count(self, topic: Topic, after: int) -> int:
        statement = "SELECT count(*) FROM entries WHERE topic = ? AND position > ?"
        return int(self._database.query(statement, (topic, after))[0][0])

    def at(self, position: int) -> Record | None:
        return self._find("position = ?", position)

    def with_id(self, event_id: str) -> Record | None:
        return self._find("id = ?", event_id)

    def latest(self, reference: str, until: int = END_OF_TIME) -> Record | None:
        return self._find("reference = ? AND position <= ?", reference, until)

    def _find(self, condition: str, *values: object) -> Record | None:
        statement = f"SELECT * FROM entries WHERE {condition} ORDER BY position DESC LIMIT 1"
        rows = self._database.query(statement, values)
        return Record(*rows[0]) if rows else None

    def positions(self, reference: str) -> list[int]:
        statement = "SELECT position FROM entries WHERE reference = ? ORDER BY position"
        return [position for (position,) in self._database.query(statement, (reference,))]

    def commits(self) -> list[int]:
        """The positions of all imports' commits."""
        statement = "SELECT position FROM entries WHERE reference GLOB ? ORDER BY +position"
        return [position for (position,) in self._database.query(statement, (commits_of("*"),))]

    def anchor(self, position: int) -> str | None:
        """Tells this journal from another, so that a cache made from one never serves the other."""
        rows = self._database.query("SELECT id, time FROM entries WHERE position = ?", (position,))
        return f"{rows[0][0]}@{rows[0][1]}" if rows else None

    def faults(self) -> list[str]:
        """What is wrong with the file itself: SQLite's own findings, and gaps."""
        found = [line for (line,) in self._database.query("PRAGMA integrity_check") if line != "ok"]
        [(entries, end)] = self._database.query("SELECT count(*), max(position) FROM entries")
        return found + ([f"{end - entries} entries are missing"] if entries != end else [])

    def standing_import(self, digest: str) -> Record | None:
        """The commit of an import with this content, unless there is none or it was undone."""
        commit = self.latest(commits_of(digest))
        return commit if commit and not self.latest(undoing_of(commit.position)) else None

    def records(
        self, topics: Sequence[Topic] = tuple(Topic), after: int = 0, until: int = END_OF_TIME
    ) -> Iterator[Record]:
        # The plus sign keeps SQLite on the primary key; by topic it would sort for every page.
        statement = f"""SELECT * FROM entries WHERE position > ? AND position <= ?
            AND +topic IN ({", ".join("?" * len(topics))}) ORDER BY position LIMIT {PAGE_ROWS}"""
        while rows := self._database.query(statement, (after, until, *topics)):
            yield from map(Record._make, rows)
            after = rows[-1][0]

    def entry(self, record: Record) -> Entry:
        try:
            return Entry(record.position, record.time, record.id, decode(record.body))
        except InputError as error:
            raise StorageError(
                f"{self.path}: entry {record.position} is damaged, or from a newer crowdmt: {error}"
            ) from None
        except ValueError:
            raise damaged(self.path, f"entry {record.position} is not JSON") from None

    def read(
        self, topics: Sequence[Topic], after: int = 0, until: int = END_OF_TIME
    ) -> Iterator[Entry]:
        """Entries as they take effect: an import's chunks come at its commit, and only then."""
        return (entry for _, entry in self.effects(self.records(topics, after, until)))

    def effects(self, records: Iterable[Record]) -> Iterator[tuple[Record, Entry]]:
        """What `read` gives, each with the record that it was decoded from."""
        for record in records:
            if record.is_chunk:
                continue
            entry = self.entry(record)
            if isinstance(entry.event, Undone):
                for stored, undone in self._contents(self._stored(entry.event.position)):
                    yield stored, entry._replace(undoes=undone)
                continue
            if isinstance(entry.event, ImportCommitted):
                for stored, chunk in self._contents(record):
                    yield stored, chunk._replace(time=entry.time)
            yield record, entry

    def _contents(self, record: Record) -> Iterator[tuple[Record, Entry]]:
        entry = self.entry(record)
        if not isinstance(entry.event, ImportCommitted):
            yield record, entry
            return
        for position in self.positions(chunks_of(entry.event.import_id))[: entry.event.chunks]:
            stored = self._stored(position)
            chunk = self.entry(stored)
            assert isinstance(chunk.event, Chunk)
            yield stored, chunk

    def _stored(self, position: int) -> Record:
        record = self.at(position)
        if record is None:
            raise damaged(self.path, f"entry {position} is missing")
        return record
