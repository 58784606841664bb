"""What the panel says about sentences and workers."""

from typing import Literal, NamedTuple

Status = Literal["active", "flagged", "blocked"]


class Choice(NamedTuple):
    text: str
    worker: str
    confidence: float


class WorkerReport(NamedTuple):
    worker: str
    answers: int
    reliability: float
    status: Status
