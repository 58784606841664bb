"""A SQLite file that threads and processes share."""

import shutil
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from crowdmt.errors import CrowdmtError
from crowdmt.formats.storage import drafting
from crowdmt_streams.runtime.locks import locked

FORMAT_VERSION = 1
BUSY_SECONDS = 60
NEARLY_FULL_BYTES = 1024 * 1024

Statement = tuple[str, Sequence[object]]


class StorageError(CrowdmtError):
    """A database could not be read or written. Whatever was being written is absent."""


def damaged(path: Path, cause: object) -> StorageError:
    return StorageError(f"{path} is damaged ({cause}); keep it, and restore a backup elsewhere")


def _explained(path: Path, error: Exception) -> StorageError:
    name = getattr(error, "sqlite_errorname", "SQLITE_CORRUPT")
    if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        return damaged(path, error)
    # Even reading needs a little room, and SQLite calls the lack of it an I/O error.
    if name == "SQLITE_FULL" or shutil.disk_usage(path.parent).free < NEARLY_FULL_BYTES:
        return StorageError(f"{path}: the disk is full; make room, and try again")
    return StorageError(f"{path}: {error}")


def create(path: Path, schema: Sequence[str], contents: Iterable[Statement] = ()) -> bool:
    """Make a database whole or not at all, so that an empty one is always a damaged one.

    It says whether it did, since one that exists is left alone.
    """
    with locked(path.with_suffix(".lock")):
        if path.exists():
            return False
        # The log of a deleted database would be taken for the new one's.
        for ending in ("-wal", "-shm"):
            path.with_name(path.name + ending).unlink(missing_ok=True)
        with drafting(path, alone=True, durable=True) as draft:
            try:
                with closing(sqlite3.connect(draft)) as connection:
                    connection.execute("PRAGMA journal_mode = MEMORY")
                    for statement in (*schema, f"PRAGMA user_version = {FORMAT_VERSION}"):
                        connection.execute(statement)
                    with connection:
                        for statement, parameters in contents:
                            connection.execute(statement, parameters)
                    connection.execute("PRAGMA journal_mode = WAL")
            except sqlite3.OperationalError as error:
                raise _explained(path, error) from error
    return True


class Database:
    def __init__(self, path: Path, schema: Sequence[str], *, durable: bool = True) -> None:
        self.path = path
        self._durable = durable
        self._local = threading.local()
        self._lock_path = path.with_suffix(".lock")
        if not path.exists():
            create(path, schema)
        [(version,)] = self.query("PRAGMA user_version")
        if version > FORMAT_VERSION:
            raise StorageError(f"{path} was written by a newer crowdmt; upgrade to open it")
        if version < FORMAT_VERSION:
            raise damaged(path, "it is empty")

    @property
    def _connection(self) -> sqlite3.Connection:
        connection = getattr(self._local, "connection", None)
        if connection is None:
            connection = sqlite3.connect(self.path, timeout=BUSY_SECONDS, isolation_level=None)
            connection.execute(f"PRAGMA synchronous = {'FULL' if self._durable else 'NORMAL'}")
            connection.execute("PRAGMA secure_delete = FAST")
            self._local.connection = connection
        return connection

    def close(self) -> None:
        """This thread's connection. The last one to close folds the log into the file."""
        if connection := vars(self._local).pop("connection", None):
            connection.close()

    def query(self, statement: str, parameters: Sequence[object] = ()) -> list[Any]:
        try:
            return self._connection.execute(statement, parameters).fetchall()
        except sqlite3.DatabaseError as error:
            raise _explained(self.path, error) from error

    @contextmanager
    def transaction(self) -> Iterator[None]:
        # Before 3.51.3, SQLite can lose a write when two connections write and checkpoint at once.
        with locked(self._lock_path):
            try:
                self.query("BEGIN IMMEDIATE")
                yield
                self.query("COMMIT")
            finally:
                if self._connection.in_transaction:
                    self.query("ROLLBACK")
