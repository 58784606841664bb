"""Events about workers' answers, and what the aggregator makes of them."""

from typing import Annotated, Literal

import msgspec

from crowdmt.crowd.methods import DEFAULT_METHOD, METHODS
from crowdmt_streams.events.base import (
    Chunk,
    Count,
    Decision,
    Event,
    Name,
    Positive,
    Row,
    RowId,
    Settings,
    Text,
)
from crowdmt_streams.topology import Topic

Seconds = Annotated[float, msgspec.Meta(ge=0)]


class Submission(Event, tag="submission"):
    """One worker's translation of one sentence."""

    TOPIC = Topic.SUBMISSIONS
    PUBLIC = True

    source: Text
    worker: Name
    translation: Text
    sentence_id: Name | None = None
    seconds: Seconds | None = None
    """How long it took. With a grant, the journal's own times are used instead."""
    grant: Positive | None = None
    """Only the first answer to a grant, from its worker, is paid."""


class SubmissionRow(Row):
    source: Text
    worker: Name
    translation: Text
    sentence_id: Name | None = None
    seconds: Seconds | None = None


class Submissions(Chunk, tag="submissions"):
    TOPIC = Topic.SUBMISSIONS
    UNDOABLE = True

    rows: list[SubmissionRow]


class ReferenceRow(Row):
    """A translation to compare answers with. It holds for every sentence with this source."""

    source: Text
    translation: Text


class Gold(Chunk, tag="gold"):
    """Trusted translations, to test workers by. The newest of a sentence holds."""

    TOPIC = Topic.CROWD
    UNDOABLE = True

    rows: list[ReferenceRow]


class MachineOutputs(Chunk, tag="machine-outputs"):
    """What MT services make of the project's sentences."""

    TOPIC = Topic.CROWD
    UNDOABLE = True

    rows: list[ReferenceRow]


class OwnOutput(Event, tag="own-output"):
    """What the project's translator made of a sentence before it had learned any answer to it."""

    TOPIC = Topic.SUBMISSIONS

    source: Text
    translation: Text


class Ruling(Event, tag="ruling"):
    """The lead's word on a worker. To overrule is to dismiss their present flags."""

    TOPIC = Topic.CROWD

    worker: Name
    action: Literal["block", "unblock", "overrule"]


class Review(Event, tag="review"):
    """The lead approves or rejects work: translations by their numbers, jobs by their grants."""

    TOPIC = Topic.CROWD

    answers: list[Count]
    grants: list[Positive]
    rejection: Text | None
    """The reason, which the worker sees. None approves."""


class LeadChoice(Event, tag="lead-choice"):
    """The lead settles a sentence, or with None leaves it to the crowd again."""

    TOPIC = Topic.CROWD

    sentence_id: str
    translation: Text | None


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
    more: bool = False
    """The first without it ends a round: all that was due by `answers` has been announced."""
