"""Gathers what many callers ask of a project, so that one thread does it in batches."""

import logging
import threading
import time
from collections.abc import Callable
from queue import Empty, SimpleQueue
from typing import Generic, TypeVar

from crowdmt.errors import CrowdmtError
from crowdmt_streams.runtime.project import Project

Item = TypeVar("Item")

IDLE_SECONDS = 5.0

log = logging.getLogger(__name__)


class Batcher(Generic[Item]):
    """Batches start at most once a beat, so an item that comes after a lull waits for nothing.

    Each project has a thread for as long as its items keep coming.
    """

    def __init__(self, handle: Callable[[Project, list[Item]], None], beat: float) -> None:
        self._handle = handle
        self._beat = beat
        self._queues: dict[Project, SimpleQueue[Item]] = {}
        self._lock = threading.Lock()

    def add(self, project: Project, item: Item) -> None:
        with self._lock:
            if project not in self._queues:
                queue: SimpleQueue[Item] = SimpleQueue()
                threading.Thread(target=self._work, args=(project, queue), daemon=True).start()
                self._queues[project] = queue
            self._queues[project].put(item)

    def _work(self, project: Project, queue: SimpleQueue[Item]) -> None:
        while batch := self._next_batch(project, queue):
            started = time.monotonic()
            try:
                self._handle(project, batch)
            except Exception as error:
                expected = isinstance(error, CrowdmtError)
                log.error("Work for %s was dropped: %s", project.name, error, exc_info=not expected)
            time.sleep(max(0.0, started + self._beat - time.monotonic()))

    def _next_batch(self, project: Project, queue: SimpleQueue[Item]) -> list[Item]:
        while True:
            try:
                return [
                    queue.get(timeout=IDLE_SECONDS),
                    *(queue.get() for _ in range(queue.qsize())),
                ]
            except Empty:
                with self._lock:
                    if queue.empty():
                        del self._queues[project]
                        return []
