"""What the panel says about sentences and workers."""

from typing import Literal, NamedTuple

Status = Literal["active", "flagged", "blocked"]
AnswerStatus = Literal["counted", "replaced", "rejected", "blocked"]


class Choice(NamedTuple):
    text: str
    worker: str
    confidence: float
    answer: int


class AnswerReport(NamedTuple):
    """`weight` is the answer's share of its sentence: those that count add up to 1."""

    answer: int
    sentence: str
    worker: str
    text: str
    weight: float
    status: AnswerStatus
    seconds: float | None


class WorkerReport(NamedTuple):
    """`reliability` give or take `uncertainty` (a standard error); `flags` name kinds of gaming."""

    worker: str
    answers: int
    reliability: float
    status: Status
    uncertainty: float
    flags: tuple[str, ...]
    compared: int
    gold_answers: int
    gold_score: float | None
    approved: int
    rejected: int


class Example(NamedTuple):
    answer: int
    sentence: str
    source: str
    text: str


class Evidence(NamedTuple):
    """Why a worker is flagged, in a sentence for the lead, with the answers that show it."""

    flag: str
    summary: str
    examples: tuple[Example, ...]
    overruled: bool
