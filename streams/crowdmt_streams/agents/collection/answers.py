"""Where each of the panel's answers came from, and when."""

from array import array

import msgspec
import numpy as np

from crowdmt.state import State

NO_GRANT = 0
_WIDTH = 4


class Origin(msgspec.Struct):
    sentence: int
    worker: int
    time: int
    grant: int


class Saved(msgspec.Struct):
    workers: dict[str, int] = {}
    """Each one's number, in order of their first answer."""
    counts: list[int] = []
    first_of_chunk: dict[int, int] = {}
    rejections: dict[int, str] = {}
    forgotten: dict[int, None] = {}
    active_workers: int = 0


class AnswerLog:
    """Answers are numbered as the panel numbers them."""

    def __init__(self, saved: Saved, state: State | None = None) -> None:
        self.saved = saved
        self.worker_names = list(saved.workers)
        self._rows = array("q", state["rows"].tobytes() if state else b"")

    def __len__(self) -> int:
        return len(self._rows) // _WIDTH

    def __getitem__(self, answer: int) -> Origin:
        return Origin(*self._rows[answer * _WIDTH : (answer + 1) * _WIDTH])

    def stands(self, answer: int) -> bool:
        return 0 <= answer < len(self) and answer not in self.saved.forgotten

    def by(self, worker: str) -> list[int]:
        authors = np.array(self._rows[1::_WIDTH], np.int64)
        numbers = np.flatnonzero(authors == self.saved.workers.get(worker, -1)).tolist()
        return list(filter(self.stands, numbers))

    def add(self, sentence: int, worker: str, time: int, grant: int) -> None:
        saved = self.saved
        number = saved.workers.setdefault(worker, len(saved.workers))
        if number == len(saved.counts):
            saved.counts.append(0)
            self.worker_names.append(worker)
        saved.active_workers += not saved.counts[number]
        saved.counts[number] += 1
        self._rows.extend((sentence, number, time, grant))

    def forget(self, answer: int) -> None:
        saved, worker = self.saved, self[answer].worker
        saved.forgotten[answer] = None
        saved.counts[worker] -= 1
        saved.active_workers -= not saved.counts[worker]

    def state(self) -> State:
        return {"rows": np.array(self._rows, np.int64)}
