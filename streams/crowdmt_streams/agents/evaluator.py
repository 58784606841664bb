"""Scores the systems and raters of each campaign."""

from crowdmt.state import State
from crowdmt_streams.agents.base import Agent
from crowdmt_streams.events.base import Entry
from crowdmt_streams.events.project import ProjectCreated


class Evaluator(Agent):
    def __init__(self, project: ProjectCreated) -> None:
        self._project = project

    def apply(self, entry: Entry) -> None:
        """No event is filed under its topics yet."""

    def state(self) -> State:
        return {}

    def restore(self, state: State) -> None:
        """It holds nothing yet."""
