"""A project at a glance. It is cheap enough to ask for twice a second."""

from typing import Any

import msgspec

from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service import campaigns, money, projects, roster, tasks, tuning
from crowdmt_streams.service.lagging import Lagging
from crowdmt_streams.topology import EVALUATOR, SELECTOR

WORKERS_SHOWN = 6


class Coverage(msgspec.Struct):
    """The shares of the pool's running text that are translated or under way."""

    words: float
    bigrams: float
    trigrams: float


class Counts(msgspec.Struct):
    pool: int
    selected: int
    answers: int
    workers: int
    translated: int
    pairs: int
    edits: int
    test_pairs: int = 0


class Dashboard(msgspec.Struct):
    counts: Counts
    tasks: tasks.Overview
    money: money.Summary
    crowd: roster.Crowd
    coverage: Coverage | None
    """None while it is first being counted."""
    quality: list[tuning.Point]
    campaigns: list[campaigns.Summary]


def _coverage(project: Project) -> Coverage:
    with project.reading(SELECTOR) as selector:
        return Coverage(*selector.pool.coverage())


_COVERAGE = Lagging(SELECTOR, _coverage)
_CAMPAIGNS = Lagging(EVALUATOR, campaigns.listing)


def counts(project: Project) -> Counts:
    return msgspec.convert(projects.status(project), Counts)


def figures(project: Project, *, exact: bool = False) -> Dashboard:
    """Unless `exact`, coverage, raters and campaigns may lag rather than be waited for."""

    def read(figure: Lagging[Any]) -> Any:
        return figure.exact(project) if exact else figure.latest(project)

    counted = counts(project)
    return Dashboard(
        counted,
        tasks.overview(project),
        money.summary(project),
        roster.overview(project, read(roster.RATERS) or {}, WORKERS_SHOWN),
        read(_COVERAGE) if counted.pool else None,
        [point for point in tuning.curve(project) if point.quality],
        read(_CAMPAIGNS) or [],
    )
