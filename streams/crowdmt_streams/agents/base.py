"""What a runtime asks of an agent."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

from crowdmt.state import State
from crowdmt_streams.events.base import Decision, Entry
from crowdmt_streams.topology import Role, Topic


class Agent(ABC):
    """Built from the project's `ProjectCreated`; its state is a function of the journal alone."""

    consult: Callable[[Role], Any]
    """For `decide` alone: a private copy of another agent, as of the same position."""

    @abstractmethod
    def apply(self, entry: Entry) -> None:
        """Change state, and emit nothing. It never fails: the entry is a fact already."""

    def apply_early(self, entry: Entry) -> bool:
        """Apply an entry ahead of pairs that came before it, unless it may depend on them.

        Such a copy only answers queries, until one that has everything in order replaces it.
        """
        return False

    def decide(self) -> list[Decision]:
        """Answer some of what is unanswered, leaving the state as it was.

        The decisions come back through `apply`. Any leading part of them must make sense alone,
        since the owner may die before the rest is stored.
        """
        return []

    def unanswered(self) -> dict[Topic, int]:
        """For each topic with inputs still to answer, a position no later than the oldest."""
        return {}

    def deadline(self) -> int | None:
        """A journal time at which it wants a `Tick`, if it wakes on the clock."""
        return None

    def backlog(self) -> int:
        """How many items of work are left, for progress bars and monitoring."""
        return 0

    def counts(self) -> dict[str, int]:
        """Totals for `status`. They may depend only on topics that it wakes on or emits."""
        return {}

    @abstractmethod
    def state(self) -> State: ...

    @abstractmethod
    def restore(self, state: State) -> None: ...
