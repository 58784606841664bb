"""Figures that are costly in a large project, kept so that a live page need not wait for them."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from typing import Generic, TypeVar
from weakref import WeakKeyDictionary

from crowdmt_streams.runtime.project import Project
from crowdmt_streams.topology import Role

Figure = TypeVar("Figure")

PATIENCE_SECONDS = 0.1
# A figure then takes about a twentieth of one core, at any size of project.
REST_FACTOR = 20
CHEAP_SECONDS = 0.02


@dataclass
class _Kept(Generic[Figure]):
    figure: Figure | None = None
    version: int = -1
    rested: float = 0.0
    working: Future[Figure] | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)


class Lagging(Generic[Figure]):
    """A figure that is read from one agent, and worked out in a thread of its own."""

    def __init__(self, role: Role, compute: Callable[[Project], Figure]) -> None:
        self._role = role
        self.exact = compute
        self._kept: WeakKeyDictionary[Project, _Kept[Figure]] = WeakKeyDictionary()

    def latest(self, project: Project) -> Figure | None:
        """The present figure if it comes quickly, or else the last one; None before the first."""
        kept = self._kept.setdefault(project, _Kept())
        version = max(map(project.journal.last, self._role.reads))
        with kept.lock:
            is_idle = kept.working is None or kept.working.done()
            if is_idle and version != kept.version and time.monotonic() >= kept.rested:
                kept.working = Future()
                arguments = (project, kept, version, kept.working)
                threading.Thread(target=self._work, args=arguments, daemon=True).start()
                if wait([kept.working], PATIENCE_SECONDS).done:
                    return kept.working.result()
        return kept.figure

    def _work(
        self, project: Project, kept: _Kept[Figure], version: int, result: Future[Figure]
    ) -> None:
        started = time.thread_time()
        try:
            figure = self.exact(project)
        except Exception as error:
            result.set_exception(error)
            return
        # The first time also loads the agent, which says nothing about the next.
        cost = time.thread_time() - started if kept.version >= 0 else 0.0
        kept.rested = time.monotonic() + REST_FACTOR * (cost - CHEAP_SECONDS)
        kept.figure, kept.version = figure, version
        result.set_result(figure)
