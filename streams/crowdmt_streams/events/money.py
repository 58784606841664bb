"""Events about pay. Amounts are millionths of the project's currency, except in its settings."""

from collections.abc import Callable
from decimal import Decimal
from typing import Annotated, Self

import msgspec

from crowdmt.errors import InputError
from crowdmt.pay.ledger import Kind
from crowdmt.pay.money import PLACES, parse
from crowdmt_streams.events.base import Decision, Event, Name, Positive, Settings, Text
from crowdmt_streams.topology import Topic


class PaySettings(Settings, tag="pay-settings"):
    """With both rates at 0, translation is unpaid."""

    TOPIC = Topic.CROWD

    currency: Annotated[str, msgspec.Meta(pattern="^[A-Z]{3}$")] = "USD"
    rate_per_word: Decimal = Decimal(0)
    rate_per_task: Decimal = Decimal(0)
    budget: Decimal | None = None

    def __post_init__(self) -> None:
        for name in ("rate_per_word", "rate_per_task", "budget"):
            if (amount := getattr(self, name)) is not None:
                try:
                    parse(amount)
                except InputError as error:
                    raise ValueError(f"{name}: {error}") from None

    def objection(self, earlier: Self, has_entries: Callable[[Topic], bool]) -> str | None:
        has_started = earlier.budget is not None and has_entries(Topic.GRANTS)
        if has_started and self.currency != earlier.currency:
            return f"the ledger is in {earlier.currency}, and paid work has started"
        return None


class Bonus(Event, tag="bonus"):
    TOPIC = Topic.CROWD

    worker: Name
    amount: Positive
    reason: Text


class Payout(Event, tag="payout"):
    """The lead hands over what is owed, in whole coins. Its position is the payout's id."""

    TOPIC = Topic.CROWD
    UNDOABLE = True

    workers: list[Name] | None
    """None is everyone."""
    places: Annotated[int, msgspec.Meta(ge=0, le=PLACES)]
    """The decimal places of the smallest coin."""


class Line(msgspec.Struct, omit_defaults=True):
    request: int
    """The position of the input that it answers."""
    worker: str
    kind: Kind
    amount: int
    grant: int | None = None
    payout: int | None = None
    note: str = ""


class Payments(Decision, tag="payments"):
    """Lines of the ledger. With them, every request for money up to `answers` is settled."""

    TOPIC = Topic.GRANTS

    lines: list[Line]
