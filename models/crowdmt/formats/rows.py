"""The records that every format is read into."""

from typing import NamedTuple


class SentenceRow(NamedTuple):
    text: str
    sentence_id: str | None = None


class PairRow(NamedTuple):
    source: str
    target: str
    sentence_id: str | None = None


class AnswerRow(NamedTuple):
    source: str
    worker: str
    translation: str
    sentence_id: str | None = None
    seconds: float | None = None
    """The time spent on this answer, where the file records it."""
