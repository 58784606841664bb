"""Running balances: what is reserved, what each worker has earned, and what was paid out."""

from dataclasses import dataclass, field
from typing import Literal

Kind = Literal["task", "bonus", "reversal", "payout", "payout-undone", "declined"]
"""A reversal takes back a rejected task's pay. A declined line records what the budget refused."""

_SPENDING: dict[Kind, int] = {"task": 1, "bonus": 1, "reversal": -1}
_PAYING_OUT: dict[Kind, int] = {"payout": 1, "payout-undone": -1}


@dataclass(slots=True)
class Account:
    earned: int = 0
    """With bonuses, and less reversals."""
    bonuses: int = 0
    paid_out: int = 0

    @property
    def owed(self) -> int:
        return self.earned - self.paid_out


@dataclass(slots=True)
class Ledger:
    """
    >>> ledger = Ledger()
    >>> ledger.post("w1", "task", 700)
    >>> ledger.post("w1", "payout", 500)
    >>> ledger.account("w1").owed, ledger.available(1_000)
    (200, 300)
    """

    reserved: int = 0
    spent: int = 0
    paid_out: int = 0
    accounts: dict[str, Account] = field(default_factory=dict)

    def account(self, worker: str) -> Account:
        return self.accounts.get(worker) or Account()

    def available(self, budget: int) -> int:
        """It is below 0 only if the budget was lowered past what was promised already."""
        return budget - self.spent - self.reserved

    def post(self, worker: str, kind: Kind, amount: int) -> None:
        account = self.accounts.setdefault(worker, Account())
        spent, paid_out = spending(kind, amount), _PAYING_OUT.get(kind, 0) * amount
        account.earned += spent
        account.bonuses += amount if kind == "bonus" else 0
        account.paid_out += paid_out
        self.spent += spent
        self.paid_out += paid_out


def spending(kind: Kind, amount: int) -> int:
    """What a line takes from the budget."""
    return _SPENDING.get(kind, 0) * amount
