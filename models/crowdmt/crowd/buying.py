"""Whom to ask, and how many answers to buy."""

from dataclasses import dataclass
from typing import Literal

from crowdmt.crowd.panel import Panel
from crowdmt.errors import InputError

Admission = Literal[
    "admitted", "testing", "failed-test", "low-approval", "unreliable", "flagged", "blocked"
]

NEWCOMER_ANSWERS = 10
"""Nobody is judged unreliable before this many of their answers have been compared."""

_ERRORS_OF_DOUBT = 2.0
_UNRELIABLE_SHARE = 0.75
_FEWEST_REVIEWS, _FEWEST_REJECTIONS = 10, 3
_MOST_UNCHECKED = 10


@dataclass(frozen=True)
class BuyingRule:
    """With `fewest` equal to `most`, every sentence gets that fixed number of answers.

    The entry test is a worker's first `entry_answers` gold sentences, on which they must come
    within a mean similarity of `entry_score`. Set it only if there is gold.
    """

    fewest: int = 1
    most: int = 4
    confidence: float = 0.55
    entry_answers: int = 0
    entry_score: float = 0.2
    approval_floor: float = 0.85

    def __post_init__(self) -> None:
        if not 1 <= self.fewest <= self.most:
            raise InputError("Answers for each sentence: the fewest must be from 1 to the most.")
        if self.entry_answers < 0:
            raise InputError("The entry test cannot have fewer than 0 sentences.")
        for name in ("confidence", "entry_score", "approval_floor"):
            if not 0 <= getattr(self, name) <= 1:
                raise InputError(f"The {name.replace('_', ' ')} must be from 0 to 1.")

    def wanted(self, panel: Panel, sentence: str) -> int:
        """How many more answers to buy now. Past `fewest`, they are bought one at a time."""
        count = panel.answer_count(sentence)
        if not self.fewest <= count < self.most:
            return max(0, self.fewest - count)
        choice = panel.best(sentence)
        if choice is None or choice.confidence < self.confidence:
            return 1
        # A trusted worker is still checked now and then, or a turn for the bad would go unseen.
        return int(count == 1 and panel.is_due_for_check(choice.answer, _MOST_UNCHECKED))

    def admission(self, panel: Panel, worker: str) -> Admission:
        """Paid tasks are for "admitted" workers, and gold sentences alone for "testing" ones."""
        report = panel.worker(worker)
        if report.status != "active":
            return report.status
        # Work needs no approval, so all that was not rejected stands. Rejected answers also leave
        # the record that flags rest on, which must not let a cheat back in.
        standing = report.answers - report.rejected
        is_reviewed = report.approved + report.rejected >= _FEWEST_REVIEWS
        is_mostly_rejected = report.rejected >= max(_FEWEST_REJECTIONS, standing + 1)
        if (is_reviewed or is_mostly_rejected) and standing < self.approval_floor * report.answers:
            return "low-approval"
        if report.gold_answers < self.entry_answers:
            return "testing"
        if self.entry_answers and (report.gold_score or 0.0) < self.entry_score:
            return "failed-test"
        is_judged = self.fewest < self.most and report.compared >= NEWCOMER_ANSWERS
        at_best = report.reliability + _ERRORS_OF_DOUBT * report.uncertainty
        if is_judged and at_best < _UNRELIABLE_SHARE * panel.usual_agreement:
            return "unreliable"
        return "admitted"

    def priority(self, panel: Panel, worker: str) -> float:
        """Ask the highest first. Doubt counts in a worker's favour, which lets newcomers in."""
        return panel.promise(worker)
