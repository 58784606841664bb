"""Events about tasks: who may work on what, and when a sentence has had enough answers."""

from typing import Annotated, Literal

import msgspec

from crowdmt_streams.events.base import Decision, Event, Name, Positive, RowId, Settings, Text
from crowdmt_streams.topology import Topic

Share = Annotated[float, msgspec.Meta(ge=0, le=1)]
Answers = Annotated[int, msgspec.Meta(ge=1, le=8)]

Closing = Literal["done", "cancelled", "expired", "reported"]
Reason = Literal[
    "paused",
    "no-tasks",
    "others-first",
    "no-budget",
    "budget-spent",
    "task-limit",
    "test-unfinished",
    "failed-test",
    "low-approval",
    "unreliable",
    "flagged",
    "blocked",
]


class TaskSettings(Settings, tag="task-settings"):
    TOPIC = Topic.CROWD

    paused: bool = False
    fewest_answers: Answers = 1
    most_answers: Answers = 4
    stop_confidence: Share | None = None
    """None leaves it to the library's buying rule."""
    reliable_first_minutes: Annotated[float, msgspec.Meta(ge=0, le=10_080)] = 5.0
    held_out_answers: Answers = 4
    gold_share: Share = 0.1
    entry_answers: Annotated[int, msgspec.Meta(ge=0, le=100)] = 0
    entry_score: Share = 0.2
    approval_floor: Share = 0.85
    lease_minutes: Annotated[float, msgspec.Meta(gt=0, le=525_600)] = 30.0
    task_days: Annotated[float, msgspec.Meta(gt=0, le=3_650)] | None = None
    tasks_per_worker: Positive | None = None
    reports_to_close: Positive = 3
    own_mt_evidence: bool = True

    def __post_init__(self) -> None:
        if self.fewest_answers > self.most_answers:
            raise ValueError("fewest_answers cannot be more than most_answers")


class Claim(Event, tag="claim"):
    """A worker asks for a task. If it is granted, the claim's position is the grant's id."""

    TOPIC = Topic.CLAIMS

    worker: Name
    queue: Name | None = None
    """A queue of jobs, or None for a sentence to translate."""
    limit: Positive | None = None
    """A cap on this worker's tasks in the queue, such as their invitation's."""


class Skip(Event, tag="skip"):
    """A worker hands a task back, and perhaps says what is wrong with it."""

    TOPIC = Topic.SUBMISSIONS

    worker: Name
    grant: Positive
    report: Text | None = None


class Cancel(Event, tag="cancel"):
    """Closes tasks. Leases that are open on them are still honoured."""

    TOPIC = Topic.CROWD

    sentence_ids: list[str]


class Grant(msgspec.Struct, omit_defaults=True):
    claim: int
    worker: str
    item: str
    """The id of the sentence, or of the job in `queue`."""
    pay: int
    """Reserved from the budget, in millionths of the currency."""
    expires: int
    queue: str | None = None


class Resumed(msgspec.Struct):
    """The worker holds a lease already, and gets it back."""

    claim: int
    grant: int


class Refusal(msgspec.Struct):
    claim: int
    reason: Reason


class Grants(Decision, tag="grants"):
    """The answers to claims."""

    TOPIC = Topic.GRANTS

    granted: list[Grant] = msgspec.field(default_factory=list)
    resumed: list[Resumed] = msgspec.field(default_factory=list)
    refused: list[Refusal] = msgspec.field(default_factory=list)


class TaskChange(msgspec.Struct):
    sentence_id: str
    pool_row: RowId
    status: Closing | Literal["open"]
    """A task is open from its selection, so "open" says that a task that was done is no longer."""


class TaskChanges(Decision, tag="task-changes"):
    """Tasks that closed or reopened. For any one task the two alternate."""

    TOPIC = Topic.TASKS

    rows: list[TaskChange]


class Room(Decision, tag="room"):
    """How much more the budget can pay for, after the tasks selected up to `answers`.

    A new task of n source words fits while `per_task + n * per_word` can be taken from `money`.
    Both prices allow for the answers that a task is expected to need, and for gold.
    """

    TOPIC = Topic.TASKS

    money: int | None
    """In millionths of the currency. None, as before any such event, means that work is unpaid."""
    per_word: int = 0
    per_task: int = 0
    held_out_factor: float = 1.0
    """How many times dearer a dev or test sentence is."""
