"""Scores the systems and raters of each campaign, and opens the jobs that it needs."""

from collections import defaultdict

import msgspec

from crowdmt.state import State
from crowdmt_streams.agents.base import Agent
from crowdmt_streams.agents.campaign import Campaign
from crowdmt_streams.events.base import Decision, Entry
from crowdmt_streams.events.crowd import Review, Ruling
from crowdmt_streams.events.evaluation import (
    CampaignCreated,
    CampaignSwitched,
    PageRated,
    QualificationTaken,
    RatingRow,
    Scores,
    Segments,
    ratings_in,
)
from crowdmt_streams.events.jobs import Jobs
from crowdmt_streams.events.project import ProjectCreated, Undone
from crowdmt_streams.topology import Topic


class Waiting(msgspec.Struct):
    """A campaign's inputs that no scores cover yet."""

    oldest: dict[Topic, int] = {}
    newest: int = 0


class Evaluator(Agent):
    def __init__(self, _: ProjectCreated) -> None:
        self.campaigns: dict[str, Campaign] = {}
        self._blocked: list[str] = []
        self._dismissed: dict[str, list[str]] = {}
        self._waiting: dict[str, Waiting] = {}
        self._last_input = 0

    def apply(self, entry: Entry) -> None:
        match entry.event:
            case CampaignCreated(campaign=name) as design:
                self._touch(name, entry).declare(design)
            case Segments(rows=rows) as chunk:
                self._touch(rows[0].campaign, entry).add_segments(chunk)
            case CampaignSwitched(campaign=name, open=opened):
                self._touch(name, entry).switch(opened)
            case QualificationTaken(campaign=name) as test:
                self._touch(name, entry).finish_test(test)
            case PageRated(campaign=name) as page:
                self._touch(name, entry).finish_page(entry.position, page)
            case Undone() if entry.undoes:
                for name in dict.fromkeys(row.campaign for row in ratings_in(entry.undoes.event)):
                    self._touch(name, entry).forget(entry.undoes.position)
            case Ruling(worker=rater, action="block" | "unblock" as action):
                self._set_blocked(rater, action == "block", entry)
            case Ruling(worker=rater, action="overrule"):
                self._dismiss_flags(rater, entry)
            case Review(grants=grants, rejection=rejection) if grants:
                for name, campaign in self.campaigns.items():
                    if campaign.review(grants, approved=rejection is None):
                        self._touch(name, entry)
            case Jobs() as jobs if told := jobs.opened or jobs.verdicts or jobs.suspicions:
                self.campaigns[told[0].queue].follow_jobs(jobs)
            case Scores(campaign=name, answers=answered) as scores:
                self.campaigns[name].follow_scores(entry.position, scores)
                self._answered(name, answered)
            case _:
                self._learn(entry)
        if not isinstance(entry.event, Decision):
            self._last_input = max(self._last_input, entry.position)

    def _learn(self, entry: Entry) -> None:
        by_campaign: defaultdict[str, list[RatingRow]] = defaultdict(list)
        for row in ratings_in(entry.event):
            by_campaign[row.campaign].append(row)
        for name, rows in by_campaign.items():
            self._touch(name, entry).learn(entry.position, rows)

    def _set_blocked(self, rater: str, blocked: bool, entry: Entry) -> None:
        self._blocked = [other for other in self._blocked if other != rater] + [rater] * blocked
        for name, campaign in self.campaigns.items():
            campaign.board.set_blocked(rater, blocked)
            if campaign.board.knows(rater):
                self._touch(name, entry)

    def _dismiss_flags(self, rater: str, entry: Entry) -> None:
        for name in [name for name, each in self.campaigns.items() if each.board.knows(rater)]:
            if flags := self._touch(name, entry).flags().get(rater):
                self._dismissed.setdefault(rater, []).extend(flags)

    def _touch(self, name: str, entry: Entry) -> Campaign:
        """A rating from outside may name a campaign that nobody created, and so starts it."""
        if name not in self.campaigns:
            self.campaigns[name] = Campaign(name, self._dismissed)
            for rater in self._blocked:
                self.campaigns[name].board.set_blocked(rater, True)
        waiting = self._waiting.setdefault(name, Waiting())
        waiting.oldest.setdefault(entry.event.filed_under(), entry.position)
        # Not the entry's position, since a chunk takes effect later, at its commit.
        waiting.newest = self._last_input + 1
        return self.campaigns[name]

    def _answered(self, name: str, position: int) -> None:
        waiting = self._waiting.pop(name, None)
        if waiting and waiting.newest > position:
            oldest = {topic: max(first, position + 1) for topic, first in waiting.oldest.items()}
            self._waiting[name] = Waiting(oldest, waiting.newest)

    def decide(self) -> list[Decision]:
        """One fit for each campaign covers all the ratings that came since the last."""
        campaigns = (self.campaigns[name] for name in self._waiting)
        return [decision for each in campaigns for decision in each.decide(self._last_input)]

    def unanswered(self) -> dict[Topic, int]:
        oldest: dict[Topic, int] = {}
        for waiting in self._waiting.values():
            for topic, position in waiting.oldest.items():
                oldest[topic] = min(position, oldest.get(topic, position))
        return oldest

    def backlog(self) -> int:
        return len(self._waiting)

    def counts(self) -> dict[str, int]:
        ratings = sum(len(campaign.board) for campaign in self.campaigns.values())
        return {"campaigns": len(self.campaigns), "ratings": ratings}

    def state(self) -> State:
        return {
            "campaigns": {name: campaign.state() for name, campaign in self.campaigns.items()},
            "blocked": self._blocked,
            "dismissed": msgspec.json.encode(self._dismissed),
            "waiting": msgspec.json.encode(self._waiting),
            "last_input": self._last_input,
        }

    def restore(self, state: State) -> None:
        self._dismissed = msgspec.json.decode(state["dismissed"])
        self.campaigns = {
            name: Campaign.from_state(saved, self._dismissed)
            for name, saved in state["campaigns"].items()
        }
        self._blocked = state["blocked"]
        self._waiting = msgspec.json.decode(state["waiting"], type=dict[str, Waiting])
        self._last_input = state["last_input"]
