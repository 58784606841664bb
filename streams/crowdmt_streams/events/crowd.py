"""Events about workers' answers, and what the aggregator makes of them."""

import msgspec

from crowdmt.crowd.methods import DEFAULT_METHOD, METHODS
from crowdmt_streams.events.base import Chunk, Decision, Event, Name, Row, RowId, Settings, Text
from crowdmt_streams.topology import Topic


class Submission(Event, tag="submission"):
    """One worker's translation of one sentence."""

    TOPIC = Topic.SUBMISSIONS
    PUBLIC = True

    source: Text
    worker: Name
    translation: Text
    sentence_id: Name | None = None


class SubmissionRow(Row):
    source: Text
    worker: Name
    translation: Text
    sentence_id: Name | None = None


class Submissions(Chunk, tag="submissions"):
    TOPIC = Topic.SUBMISSIONS

    rows: list[SubmissionRow]


class CrowdSettings(Settings, tag="crowd-settings"):
    TOPIC = Topic.CROWD

    method: Name = DEFAULT_METHOD

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise ValueError(f"method must be one of {', '.join(METHODS)}")


class Translation(msgspec.Struct):
    """The best answer so far for a sentence."""

    sentence_id: str
    source: str
    translation: str
    worker: str
    confidence: float
    replaces: RowId | None
    """The earlier pick that no longer holds: its event's position, and its row there."""


class Translations(Decision, tag="translations"):
    """New or changed picks."""

    TOPIC = Topic.TRANSLATIONS

    rows: list[Translation]


class Worker(msgspec.Struct):
    worker: str
    answers: int
    reliability: float
    status: str


class Workers(Decision, tag="workers"):
    """The standing of the workers who have answered since the last such event."""

    TOPIC = Topic.WORKERS

    workers: list[Worker]
