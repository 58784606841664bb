"""The runtime that needs only a directory: the sequencer is an insert, and ownership a lock."""

import os
import threading
import zlib
from collections.abc import Iterable, Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager, suppress
from functools import cached_property
from pathlib import Path

import msgspec

from crowdmt.errors import InputError
from crowdmt_streams.events.wire import Envelope
from crowdmt_streams.runtime.base import PRIVATE, Runtime
from crowdmt_streams.runtime.changes import Changes
from crowdmt_streams.runtime.database import Database, damaged
from crowdmt_streams.runtime.journal import JOURNAL_FILE, Journal, Record, create_journal
from crowdmt_streams.runtime.locks import locked
from crowdmt_streams.runtime.project import Mark, Project
from crowdmt_streams.runtime.release import release
from crowdmt_streams.runtime.sequencer import Receipt, sequence
from crowdmt_streams.topology import Role

REGISTRY_SCHEMA = ("CREATE TABLE IF NOT EXISTS items (key TEXT PRIMARY KEY, value BLOB NOT NULL)",)
MARK_READS = 3


class EmbeddedProject(Project):
    DELEGATES_ROUNDS = True

    def __init__(self, name: str, directory: Path, changes: Changes) -> None:
        super().__init__(name, directory, Journal(directory / JOURNAL_FILE), changes)
        self._queue: list[tuple[Sequence[Envelope], Future[list[Receipt]]]] = []
        self._committing = threading.Lock()
        self._marks: dict[str, tuple[bytes, Mark]] = {}
        if not self.journal.end():
            raise damaged(self.journal.path, "it is empty")

    def append(self, envelopes: Sequence[Envelope]) -> list[Receipt]:
        receipts: Future[list[Receipt]] = Future()
        self._queue.append((envelopes, receipts))
        with self._committing:
            if not receipts.done():
                self._commit_queue()
        return receipts.result()

    def _commit_queue(self) -> None:
        """Whoever gets the lock writes for all who queued meanwhile, so they share one flush."""
        writers = self._queue[:]
        del self._queue[: len(writers)]
        try:
            with self.journal.transaction():
                results = [sequence(self.journal, envelopes) for envelopes, _ in writers]
        except BaseException as error:
            for _, receipts in writers:
                receipts.set_exception(error)
        else:
            for (_, receipts), result in zip(writers, results, strict=True):
                receipts.set_result(result)
            self.changes.announce()

    def sync(self) -> None:
        """The journal file is shared, so it is never behind."""

    def check_on(self, role: Role, waited: float) -> None:
        """An owner that dies drops its lock, and the waiter takes over."""

    def mark(self, role: Role) -> Mark:
        """The file's first line is a checksum and the mark. A read can cross a write, and fail."""
        for _ in range(MARK_READS):
            with suppress(OSError):
                line = (self.cache / f"{role.name}.mark").read_bytes().partition(b"\n")[0]
                known = self._marks.get(role.name)
                if known and known[0] == line:
                    return known[1]
                if line == _checksummed(stored := line.partition(b" ")[2]):
                    self._marks[role.name] = known = (line, self._decoded(stored))
                    return known[1]
        return Mark()

    def _decoded(self, stored: bytes) -> Mark:
        with suppress(msgspec.DecodeError):
            stamp, mark = msgspec.json.decode(stored, type=tuple[str, Mark])
            if stamp == self._stamp(mark):
                return mark
        return Mark()

    def publish(self, role: Role, mark: Mark) -> None:
        """In place: ext4 flushes a file that replaces another, or that was truncated."""
        line = _checksummed(msgspec.json.encode((self._stamp(mark), mark)))
        path = self.cache / f"{role.name}.mark"
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT, 0o666), "wb") as file:
            file.write(line + b"\n")
        self.changes.announce()

    def _stamp(self, mark: Mark) -> str:
        return f"{release()}/{self.journal.anchor(mark.applied)}"

    def owning(self, role: Role) -> AbstractContextManager[bool]:
        return locked(self.cache / f"{role.name}.owner", wait=False)


def _checksummed(content: bytes) -> bytes:
    return b"%x %b" % (zlib.crc32(content), content)


class TableRegistry:
    def __init__(self, path: Path) -> None:
        self._path = path

    @cached_property
    def _database(self) -> Database:
        self._path.parent.mkdir(PRIVATE, parents=True, exist_ok=True)
        return Database(self._path, REGISTRY_SCHEMA)

    def close(self) -> None:
        if "_database" in vars(self):
            self._database.close()

    def get(self, key: str) -> bytes | None:
        rows = self._database.query("SELECT value FROM items WHERE key = ?", (key,))
        return rows[0][0] if rows else None

    def items(self, prefix: str = "") -> dict[str, bytes]:
        statement = "SELECT * FROM items WHERE key >= ? AND key < ? ORDER BY key"
        return dict(self._database.query(statement, (prefix, prefix + "\U0010ffff")))

    def put(self, key: str, value: bytes | None) -> None:
        with self._database.transaction():
            if value is None:
                self._database.query("DELETE FROM items WHERE key = ?", (key,))
            else:
                self._database.query("INSERT OR REPLACE INTO items VALUES (?, ?)", (key, value))


class EmbeddedRuntime(Runtime):
    registry: TableRegistry

    def __init__(self, data: Path) -> None:
        super().__init__(data)
        self.registry = TableRegistry(data / "registry.sqlite")

    def __str__(self) -> str:
        return str(self.data)

    def names(self) -> list[str]:
        paths = (self.data / "projects").glob(f"*/{JOURNAL_FILE}")
        return sorted(path.parent.name for path in paths)

    def create(self, name: str, records: Iterable[Record]) -> None:
        self.data.mkdir(PRIVATE, parents=True, exist_ok=True)
        directory = self.data / "projects" / name
        directory.mkdir(PRIVATE, parents=True, exist_ok=True)
        if not create_journal(directory / JOURNAL_FILE, records):
            raise InputError(f"a project named {name!r} exists already in {self.data}")

    def _open(self, name: str) -> Project:
        return EmbeddedProject(name, self.data / "projects" / name, self.changes)

    def close(self) -> None:
        super().close()
        self.registry.close()
        for project in self.opened():
            project.journal.close()
