"""What the service layer needs from a runtime."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Protocol, Self

from crowdmt.errors import InputError
from crowdmt_streams.runtime.changes import Changes
from crowdmt_streams.runtime.database import StorageError
from crowdmt_streams.runtime.journal import Record
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.topology import ROLES, Role

PRIVATE = 0o700


class UnknownProjectError(InputError):
    pass


class Registry(Protocol):
    """Whatever must be erasable, and so stays out of the journal: key hashes, personal details.

    Values are JSON objects. One that belongs to a project names it under `project`, so that a
    backup of that project takes it along.
    """

    def get(self, key: str) -> bytes | None: ...

    def items(self, prefix: str = "") -> dict[str, bytes]: ...

    def put(self, key: str, value: bytes | None) -> None:
        """Store durably; None erases."""


class Runtime(ABC):
    """Many projects, and one registry."""

    registry: Registry

    def __init__(self, data: Path) -> None:
        self.data = data
        self.changes = Changes()
        self._projects: dict[str, Project] = {}
        self._opening = threading.RLock()
        self._is_serving = False

    @abstractmethod
    def names(self) -> list[str]: ...

    @abstractmethod
    def create(self, name: str, records: Iterable[Record]) -> None:
        """Start a project whose journal begins with these records, whole or not at all."""

    @abstractmethod
    def _open(self, name: str) -> Project: ...

    def project(self, name: str) -> Project:
        if project := self._projects.get(name):
            return project
        with self._opening:
            if name not in self._projects:
                if name not in (names := self.names()):
                    known = ", ".join(names) or "none"
                    raise UnknownProjectError(f"there is no project {name!r}; there are: {known}")
                project = self._open(name)
                project.is_serving = self._is_serving
                self._projects[name] = project
            return self._projects[name]

    def projects(self) -> list[Project]:
        """Those that can be opened, so that one damaged journal stops no other project."""
        found = []
        for name in self.names():
            with suppress(StorageError):
                found.append(self.project(name))
        return found

    def start_serving(self) -> None:
        """From now on leave bulk work to other processes, so that requests stay quick."""
        with self._opening:
            self._is_serving = True
            for project in self.opened():
                project.is_serving = True
                for role in ROLES.values():
                    project.drop_replica(role)

    def opened(self) -> list[Project]:
        return list(self._projects.values())

    def owned(self, role: Role) -> list[str]:
        """The projects for which this process may run the agent."""
        return self.names()

    def check(self) -> None:
        """Raise if journals cannot be reached."""
        self.names()

    def close(self) -> None:
        for project in self.opened():
            project.save_snapshots(closing=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
