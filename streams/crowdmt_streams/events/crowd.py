"""Events about workers' answers, and what the aggregator makes of them."""

from typing import Literal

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
    by_lead: bool = False
    """Whether these are the lead's own choices or gold, whose `worker` is empty."""


class Alternative(msgspec.Struct):
    sentence_id: str
    source: str
    translation: str


class Alternatives(Decision, tag="alternatives"):
    """Under the method "all", answers to learn beside the pick. A weighty one comes repeatedly."""

    TOPIC = Topic.TRANSLATIONS

    rows: list[Alternative]


class Withdrawal(msgspec.Struct):
    sentence_id: str
    source: str
    pair: RowId


class Withdrawals(Decision, tag="withdrawals"):
    """Picks or alternatives that no longer hold, and have nothing in their place."""

    TOPIC = Topic.TRANSLATIONS

    rows: list[Withdrawal]


class HeldOutPick(msgspec.Struct):
    sentence_id: str
    part: Literal["dev", "test"]
    source: str
    translation: str | None
    """It replaces the sentence's earlier one. None takes the sentence out of the set."""


class HeldOutPicks(Decision, tag="held-out-picks"):
    """Translations that were bought to tune or test on. No model learns them."""

    TOPIC = Topic.TRANSLATIONS

    rows: list[HeldOutPick]


class Worker(msgspec.Struct):
    worker: str
    answers: int
    reliability: float
    status: str


class Workers(Decision, tag="workers"):
    """The standing of the workers who have answered since the last such event."""

    TOPIC = Topic.WORKERS

    workers: list[Worker]
