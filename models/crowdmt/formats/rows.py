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


class TermRow(NamedTuple):
    source: str
    target: str | None = None
    """None means do not translate."""


MACHINE_OUTPUT = "machine output"
UNFINISHED = "unfinished"


class Unit(NamedTuple):
    """An entry of a bilingual file, in the project's direction."""

    line: int
    source: str
    target: str
    status: str | None = None
    """Why the translation is not to be learned."""
    sentence_id: str | None = None
    reverse: bool = False
    """Whether the file has it the other way round, so that `status` is about the source."""

    def turned(self) -> "Unit":
        return self._replace(source=self.target, target=self.source, reverse=True)
