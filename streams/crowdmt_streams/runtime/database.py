"""A SQLite file that threads and processes share."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from crowdmt.errors import CrowdmtError

FORMAT_VERSION = 1
BUSY_SECONDS = 60
LOCK_POLL_SECONDS = 0.001


class StorageError(CrowdmtError):
    """A database could not be read or written. Whatever was being written is absent."""


class Database:
    def __init__(self, path: Path, schema: Sequence[str], *, durable: bool = True) -> None:
        self.path = path
        self._durable = durable
        self._local = threading.local()
        # Before 3.51.3, SQLite can lose a write when two connections write and checkpoint at once.
        self._write_lock = FileLock(path.with_suffix(".lock"))
        [(version,)] = self.query("PRAGMA user_version")
        if version > FORMAT_VERSION:
            raise StorageError(f"{path} was written by a newer crowdmt; upgrade to open it")
        if version < FORMAT_VERSION:
            with self._write_lock:
                self.query("PRAGMA journal_mode = WAL")
            with self.transaction():
                for statement in schema:
                    self.query(statement)
                self.query(f"PRAGMA user_version = {FORMAT_VERSION}")

    @property
    def _connection(self) -> sqlite3.Connection:
        connection = getattr(self._local, "connection", None)
        if connection is None:
            connection = sqlite3.connect(self.path, timeout=BUSY_SECONDS, isolation_level=None)
            connection.execute(f"PRAGMA synchronous = {'FULL' if self._durable else 'NORMAL'}")
            connection.execute("PRAGMA secure_delete = FAST")
            self._local.connection = connection
        return connection

    def query(self, statement: str, parameters: Sequence[object] = ()) -> list[Any]:
        try:
            return self._connection.execute(statement, parameters).fetchall()
        except sqlite3.DatabaseError as error:
            raise StorageError(f"{self.path}: {error}") from error

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._write_lock.acquire(poll_interval=LOCK_POLL_SECONDS):
            self.query("BEGIN IMMEDIATE")
            try:
                yield
                self.query("COMMIT")
            finally:
                if self._connection.in_transaction:
                    self.query("ROLLBACK")
