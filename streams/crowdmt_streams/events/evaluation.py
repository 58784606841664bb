"""Events about campaigns of human evaluation."""

from typing import Annotated, Literal

import msgspec

from crowdmt.evaluation.protocols import (
    MAX_SCORE,
    MAX_SECONDS,
    MAX_SYSTEMS,
    PASS_MARK,
    PROTOCOLS,
    Kind,
)
from crowdmt.limits import MAX_ID_CHARACTERS, MAX_TEXT_CHARACTERS
from crowdmt_streams.events.base import Chunk, Count, Decision, Event, Name, Row, Text
from crowdmt_streams.events.jobs import JobAnswer
from crowdmt_streams.topology import Topic

MAX_ROUNDS = 20

Score = Annotated[float, msgspec.Meta(ge=-MAX_SCORE, le=MAX_SCORE)]
Seconds = Annotated[float, msgspec.Meta(ge=0, le=MAX_SECONDS)]
Share = Annotated[float, msgspec.Meta(ge=0, le=1)]
MaybeBlank = Annotated[str, msgspec.Meta(max_length=MAX_TEXT_CHARACTERS)]
ReadName = Annotated[str, msgspec.Meta(min_length=1, max_length=MAX_ID_CHARACTERS)]
"""A `Name` that a file's reader has stripped. Its pattern would be most of a row's decoding."""

Status = Literal["import-only", "collecting", "settled", "complete", "closed"]
"""A campaign is `import-only` if it has no sentences to show, and only takes outside ratings."""


class Qualification(msgspec.Struct):
    """Translations of one sentence, with a professional's scores."""

    source: Text
    translations: Annotated[list[Text], msgspec.Meta(min_length=3, max_length=50)]
    scores: list[Score]
    pass_mark: Annotated[float, msgspec.Meta(ge=-1, le=1)] = PASS_MARK

    def __post_init__(self) -> None:
        if len(self.scores) != len(self.translations) or len(set(self.scores)) < 2:
            raise ValueError("each translation of the test needs a score, and not all the same")


class CampaignCreated(Event, tag="campaign-created"):
    TOPIC = Topic.CAMPAIGNS

    campaign: Name
    protocol: Name | None = None
    """None for ratings that were collected elsewhere, on any scale."""
    lower_is_better: bool = False
    systems: Annotated[list[Name], msgspec.Meta(max_length=MAX_SYSTEMS)] = []
    pay: Count = 0
    """For each translation rated, in millionths of the project's currency."""
    rounds: Annotated[int, msgspec.Meta(ge=1, le=MAX_ROUNDS)] = 3
    """The most raters that a sentence gets."""
    control_share: Share = 0.25
    adaptive: bool = True
    """Whether settled systems leave the pages, and the campaign stops once all are settled."""
    qualification: Qualification | None = None
    questions: Annotated[list[Text], msgspec.Meta(max_length=20)] = []

    def __post_init__(self) -> None:
        if self.protocol not in PROTOCOLS and (self.protocol or self.systems):
            raise ValueError(f"protocol must be one of {', '.join(PROTOCOLS)}")


class SegmentRow(Row):
    campaign: Name
    segment_id: Name
    source: Text
    outputs: list[MaybeBlank]
    references: list[MaybeBlank]


class Segments(Chunk, tag="segments"):
    """A campaign's sentences. Only its first such import counts."""

    TOPIC = Topic.CAMPAIGNS

    rows: list[SegmentRow]


class CampaignSwitched(Event, tag="campaign-switched"):
    """The lead closes a campaign, or opens it again."""

    TOPIC = Topic.CAMPAIGNS

    campaign: Name
    open: bool


class Rating(Event, tag="rating"):
    """One rater's score of one system's translation of one segment, on any scale."""

    TOPIC = Topic.RATINGS
    PUBLIC = True
    UNDOABLE = True

    campaign: Name
    segment_id: Name
    system: Name
    rater: Name
    score: Score
    kind: Kind = Kind.PLAIN
    seconds: Seconds | None = None


class RatingRow(Row):
    # Named in every row, so that one file imported into two campaigns is not a repeat.
    campaign: ReadName
    segment_id: ReadName
    system: ReadName
    rater: ReadName
    score: Score
    kind: Kind = Kind.PLAIN
    seconds: Seconds | None = None


class Ratings(Chunk, tag="ratings"):
    TOPIC = Topic.RATINGS
    UNDOABLE = True

    rows: list[RatingRow]


class Span(msgspec.Struct):
    """An error, in code points of the translation. An empty one at the end is an omission."""

    start: Count
    end: Count
    severity: Literal["minor", "major"]


class Judgement(msgspec.Struct, omit_defaults=True):
    """The score of one translation on a page, which several systems may have given."""

    segment_id: Name
    systems: list[Name]
    score: Score
    kind: Kind = Kind.PLAIN
    spans: list[Span] = []


class PageRated(JobAnswer, tag="page-rated"):
    """A rater's answer to a job. The lead takes it back by rejecting its grant."""

    campaign: Name
    rater: Name
    job: Count
    judgements: Annotated[list[Judgement], msgspec.Meta(min_length=1)]

    def author(self) -> str:
        return self.rater


class QualificationTaken(JobAnswer, tag="qualification-taken"):
    campaign: Name
    rater: Name
    scores: list[Score]
    """In the order of the test's translations."""
    correlation: float | None
    """With the professional's scores; None if the rater gave all the same score."""
    passed: bool

    def author(self) -> str:
        return self.rater


class SystemStanding(msgspec.Struct):
    system: str
    score: float
    low: float
    high: float
    cluster: int
    ratings: int


class Scores(Decision, tag="scores"):
    """A campaign's systems, best first, after the ratings up to `answers`."""

    TOPIC = Topic.SCORES

    campaign: str
    status: Status
    ratings: int
    can_stop: bool
    systems: list[SystemStanding]
    showing: list[str]
    """The systems that new pages show."""
    planned_at: int
    """How many pages had been rated when `showing` was last considered."""


def ratings_in(event: Event) -> list[RatingRow]:
    """The single ratings that an event brings."""
    match event:
        case Rating():
            return [RatingRow(*msgspec.structs.astuple(event))]
        case Ratings(rows=rows):
            return rows
        case PageRated(campaign=campaign, rater=rater, judgements=judgements):
            return [
                RatingRow(campaign, given.segment_id, system, rater, given.score, given.kind)
                for given in judgements
                for system in given.systems
            ]
    return []
