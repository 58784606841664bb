"""One campaign: its ratings, and the jobs that would settle its ranking."""

from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import replace
from random import Random
from typing import Self

import msgspec
import numpy as np
import xxhash

from crowdmt.arrays.columns import Column
from crowdmt.evaluation import planning
from crowdmt.evaluation.outputs import Outputs, Segment
from crowdmt.evaluation.pages import Block, Item, lay_out
from crowdmt.evaluation.protocols import MAX_SYSTEMS, PROTOCOLS
from crowdmt.evaluation.results import RaterScore
from crowdmt.evaluation.scoreboard import Scoreboard
from crowdmt.state import State
from crowdmt_streams.events.base import Decision
from crowdmt_streams.events.evaluation import (
    CampaignCreated,
    PageRated,
    QualificationTaken,
    RatingRow,
    Scores,
    Segments,
    Status,
    SystemStanding,
    ratings_in,
)
from crowdmt_streams.events.jobs import Job, Jobs, Suspicion, Verdict
from crowdmt_streams.events.wire import pack

TEST_JOB = "qualification"
REPEATABLE_PAGES = 20


class Progress(msgspec.Struct):
    design: CampaignCreated
    texts_import: str = ""
    """Its id is random and unknown to raters, so it seeds the order of pages and their items."""
    latest: Scores | None = None
    closed: bool = False
    overruled: bool = False
    """The lead opened it again after it had settled."""
    on_offer: bool = False
    pages: int = 0
    plans: list[tuple[int, list[str]]] = []
    """From which position on pages showed which systems."""
    refused: int = 0
    """Ratings of systems beyond the limit."""
    tests: dict[str, tuple[float | None, bool]] = {}
    verdicts_due: list[str] = []
    flags_told: dict[str, list[str]] = {}
    """Each rater's flags, as the aggregator last heard them."""
    seen: dict[str, list[tuple[int, int, int]]] = {}
    """For each of each rater's pages: the position, the segment and one system."""

    @property
    def status(self) -> Status:
        return self.latest.status if self.latest else "import-only"


class Campaign:
    """Job `n` is round `n % rounds` of segment `n // rounds`."""

    def __init__(self, name: str, dismissed: Mapping[str, list[str]]) -> None:
        """`dismissed` is the evaluator's record of the flags that the lead overruled, by rater."""
        self._dismissed = dismissed
        self.progress = Progress(CampaignCreated(name))
        self.board = Scoreboard()
        self.outputs = Outputs()
        self._positions = Column(np.int64)
        self._grants = Column(np.int64)
        self._done = Column(np.bool_)

    @property
    def design(self) -> CampaignCreated:
        return self.progress.design

    @property
    def pages_left(self) -> int:
        return len(self._done) - self.progress.pages

    def declare(self, design: CampaignCreated) -> None:
        self.progress.design = design
        self.board.lower_is_better = design.lower_is_better

    def add_segments(self, chunk: Segments) -> None:
        if self.progress.texts_import in ("", chunk.import_id):
            self.progress.texts_import = chunk.import_id
            self.outputs.add([Segment(*msgspec.structs.astuple(row)[1:]) for row in chunk.rows])
            self._done.grow_to(len(self.outputs) * self.design.rounds)

    def switch(self, opened: bool) -> None:
        self.progress.overruled |= opened and self.progress.status == "settled"
        self.progress.closed = not opened

    def learn(self, position: int, rows: list[RatingRow], grant: int | None = None) -> None:
        systems = list(dict.fromkeys([*self.board.systems, *(row.system for row in rows)]))
        allowed = set(systems[:MAX_SYSTEMS])
        kept = [row for row in rows if row.system in allowed]
        self.progress.refused += len(rows) - len(kept)
        self.board.learn(kept)
        self._positions.extend(np.full(len(kept), position))
        self._grants.extend(np.full(len(kept), grant or 0))

    def forget(self, position: int) -> None:
        self.board.forget(np.flatnonzero(self._positions.view == position))

    def review(self, grants: list[int], approved: bool) -> bool:
        """Rejected pages leave the scores. Says whether any of the grants was this campaign's."""
        numbers = np.flatnonzero(np.isin(self._grants.view, grants))
        if len(numbers):
            self.board.set_standing(numbers, approved)
        return bool(len(numbers))

    def standing_positions(self) -> set[int]:
        """Of the entries whose ratings were neither undone nor rejected."""
        return set(self._positions.view[self.board.standing].tolist())

    def finish_page(self, position: int, page: PageRated) -> None:
        self.learn(position, ratings_in(page), page.grant)
        self.progress.pages += not self._done.view[page.job]
        self._done.view[page.job] = True
        system = self.design.systems.index(page.judgements[0].systems[0])
        seen = self.progress.seen.setdefault(page.rater, [])
        seen.append((position, page.job // self.design.rounds, system))

    def finish_test(self, test: QualificationTaken) -> None:
        if test.rater not in self.progress.tests:
            self.progress.tests[test.rater] = (test.correlation, test.passed)
            self.progress.verdicts_due.append(test.rater)

    def follow_jobs(self, jobs: Jobs) -> None:
        told = {verdict.worker for verdict in jobs.verdicts}
        self.progress.verdicts_due = [r for r in self.progress.verdicts_due if r not in told]
        self.progress.on_offer |= bool(jobs.opened)
        self.progress.flags_told |= {each.worker: each.flags for each in jobs.suspicions}

    def raters(self) -> list[RaterScore]:
        """Without the flags that the lead has dismissed."""
        return [
            replace(row, flags=tuple(flag for flag in row.flags if flag not in dismissed))
            if (dismissed := self._dismissed.get(row.rater))
            else row
            for row in self.board.outcome().raters
        ]

    def flags(self) -> dict[str, list[str]]:
        return {row.rater: list(row.flags) for row in self.raters() if row.flags}

    def _new_suspicions(self) -> list[Suspicion]:
        now, told = self.flags(), self.progress.flags_told
        return [
            Suspicion(self.design.campaign, rater, now.get(rater, []))
            for rater in told | now
            if now.get(rater, []) != told.get(rater, [])
        ]

    def follow_scores(self, position: int, scores: Scores) -> None:
        progress = self.progress
        progress.latest = scores
        progress.on_offer &= scores.status == "collecting"
        if scores.showing != self._showing():
            progress.plans.append((position, scores.showing))

    def page(self, job: str, rater: str, grant: int) -> list[Block]:
        """What a grant shows. It depends on nothing that happened after the grant."""
        design, plans = self.design, self.progress.plans
        chance = Random(f"{self.progress.texts_import}/{grant}")
        if job == TEST_JOB and (test := design.qualification):
            items = [Item(text, [place]) for place, text in enumerate(test.translations)]
            return [Block(0, test.source, chance.sample(items, len(items)))]
        showing = next((s for since, s in reversed(plans) if since < grant), design.systems)
        history = self.progress.seen.get(rater, [])
        before = bisect_left(history, (grant,))
        return lay_out(
            self.outputs,
            int(job) // design.rounds,
            [design.systems.index(system) for system in showing],
            str(design.protocol),
            design.control_share,
            [seen[1:] for seen in history[max(before - REPEATABLE_PAGES, 0) : before]],
            chance,
        )

    def decide(self, answers: int) -> list[Decision]:
        """Jobs come first and can be sent twice; the scores then say that all has been sent."""
        progress, name, outcome = self.progress, self.design.campaign, self.board.outcome()
        contested = planning.contested(outcome, self.design.systems)
        status, showing = self._status(contested), self._showing()
        planned_at = progress.latest.planned_at if progress.latest else 0
        if status == "collecting" and planning.replan_is_due(progress.pages, planned_at):
            showing, planned_at = self._worth_showing(contested), progress.pages

        verdicts = [Verdict(name, r, progress.tests[r][1]) for r in progress.verdicts_due]
        decisions: list[Decision] = [
            *(Jobs(verdicts=part, answers=answers) for part in pack(verdicts)),
            *(Jobs(suspicions=part, answers=answers) for part in pack(self._new_suspicions())),
        ]
        if status == "collecting" and (progress.status != status or showing != self._showing()):
            decisions += [Jobs(part, answers=answers) for part in pack(self._jobs(showing))]
        elif status != "collecting" and progress.on_offer:
            left = [(name, job.job_id) for job in self._jobs(showing)]
            decisions += [Jobs(closed=part, answers=answers) for part in pack(left)]
        systems = [
            SystemStanding(row.system, row.score, row.low, row.high, row.cluster, row.ratings)
            for row in outcome.systems
        ]
        standing = name, status, outcome.ratings, outcome.can_stop, systems, showing, planned_at
        return [*decisions, Scores(*standing, answers=answers)]

    def _status(self, contested: list[str]) -> Status:
        progress = self.progress
        if not len(self.outputs):
            return "import-only"
        if progress.closed:
            return "closed"
        may_stop = self.design.adaptive and not progress.overruled
        if may_stop and (progress.status == "settled" or not contested):
            return "settled"
        return "collecting" if self.pages_left else "complete"

    def _showing(self) -> list[str]:
        return self.progress.plans[-1][1] if self.progress.plans else self.design.systems

    def _worth_showing(self, contested: list[str]) -> list[str]:
        # A rank means something else among fewer rivals.
        whole = PROTOCOLS[str(self.design.protocol)].is_ranking or not self.design.adaptive
        return self.design.systems if whole or not contested else contested

    def _jobs(self, showing: list[str]) -> list[Job]:
        design, name = self.design, self.design.campaign
        distinct = self.outputs.distinct([design.systems.index(system) for system in showing])
        seed = xxhash.xxh3_64_intdigest(self.progress.texts_import.encode())
        turns = planning.turns(distinct, design.rounds, seed).ravel().tolist()
        jobs = []
        if test := design.qualification:
            pay = design.pay * len(test.translations)
            jobs.append(Job(TEST_JOB, name, None, pay=pay, entry_test=True))
        for job in np.flatnonzero(~self._done.view).tolist():
            segment = job // design.rounds
            pay = design.pay * int(distinct[segment])
            jobs.append(Job(str(job), name, 1, -turns[job], pay, subject=f"segment {segment}"))
        return jobs

    def state(self) -> State:
        return {
            "progress": msgspec.json.encode(self.progress),
            "board": self.board.state(),
            "outputs": self.outputs.state(),
            "positions": self._positions.state(),
            "grants": self._grants.state(),
            "done": self._done.state(),
        }

    @classmethod
    def from_state(cls, state: State, dismissed: Mapping[str, list[str]]) -> Self:
        progress = msgspec.json.decode(state["progress"], type=Progress)
        campaign = cls(progress.design.campaign, dismissed)
        campaign.progress = progress
        campaign.board = Scoreboard.from_state(state["board"])
        campaign.outputs = Outputs.from_state(state["outputs"])
        campaign._positions = Column.from_state(state["positions"])
        campaign._grants = Column.from_state(state["grants"])
        campaign._done = Column.from_state(state["done"])
        return campaign
