"""The lead's settings, in the forms that the aggregator uses."""

import msgspec

from crowdmt.crowd.buying import BuyingRule
from crowdmt.pay.money import parse
from crowdmt_streams.events.crowd import CrowdSettings
from crowdmt_streams.events.money import PaySettings
from crowdmt_streams.events.tasks import TaskSettings

MINUTE = 60_000
DAY = 24 * 60 * MINUTE


class Saved(msgspec.Struct):
    crowd: CrowdSettings = msgspec.field(default_factory=CrowdSettings)
    tasks: TaskSettings = msgspec.field(default_factory=TaskSettings)
    pay: PaySettings = msgspec.field(default_factory=PaySettings)


class Terms:
    def __init__(self, saved: Saved) -> None:
        self.saved = saved
        self._derive()

    def change(self, settings: CrowdSettings | TaskSettings | PaySettings) -> None:
        match settings:
            case CrowdSettings():
                self.saved.crowd = settings
            case TaskSettings():
                self.saved.tasks = settings
            case PaySettings():
                self.saved.pay = settings
        self._derive()

    def price(self, words: int, tasks: int = 1) -> int:
        return self.per_word * words + self.per_task * tasks

    def _derive(self) -> None:
        tasks, pay = self.saved.tasks, self.saved.pay
        self.tasks = tasks
        self.currency = pay.currency
        self.method = self.saved.crowd.method
        self.per_word, self.per_task = parse(pay.rate_per_word), parse(pay.rate_per_task)
        self.is_paid = bool(self.per_word or self.per_task)
        self.budget = None if pay.budget is None else parse(pay.budget)
        self.lease_length = max(1, round(tasks.lease_minutes * MINUTE))
        self.task_length = None if tasks.task_days is None else max(1, round(tasks.task_days * DAY))
        self.expected_answers = min(tasks.most_answers, tasks.fewest_answers + 1)
        saves_money = self.is_paid and tasks.fewest_answers < tasks.most_answers
        self.head_start = round(tasks.reliable_first_minutes * MINUTE) if saves_money else 0
        confidence = tasks.stop_confidence
        self.rule = BuyingRule(
            tasks.fewest_answers,
            tasks.most_answers,
            BuyingRule.confidence if confidence is None else confidence,
            entry_answers=tasks.entry_answers,
            entry_score=tasks.entry_score,
            approval_floor=tasks.approval_floor,
        )
