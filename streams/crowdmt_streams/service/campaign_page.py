"""A campaign's report as HTML, with no scripts and no inline styles."""

from functools import cache
from itertools import cycle, product
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from crowdmt_streams.service.campaign_report import Report

TEMPLATES = Path(__file__).with_name("templates")
STYLESHEET = TEMPLATES / "campaign.css"
"""For the fragment. Every rule in it is under `.campaign-report`."""

# Distinct to most colour-blind readers, and legible on a light and a dark page.
COLOURS = ("#2f7fd1", "#e08a00", "#14a07a", "#d1509b", "#8a6fe0", "#d4502c", "#8a8f98")
DASHES = ("none", "7 4", "2 3")
RATERS_SHOWN = 200


class Axis(NamedTuple):
    start: float
    end: float

    def share(self, value: float) -> float:
        """How far along the axis a value lies, from 0 to 1."""
        return (value - self.start) / (self.end - self.start) if self.end != self.start else 0.5

    def ticks(self) -> list[float]:
        return [self.start + (self.end - self.start) * step / 4 for step in range(5)]


def fragment(report: Report, rater_page: str | None = None) -> Markup:
    """The report's body, for a page that has its own heading and links to `STYLESHEET`.

    `rater_page` is an address that takes a rater as `?name=`.
    """
    ends = [end for row in report.systems for end in (row.low, row.high)] or [0.0]
    margin = (max(ends) - min(ends)) * 0.08
    worst, best = min(ends) - margin, max(ends) + margin
    levels = [level for level, _ in next(iter(report.curves.values()), [(0.0, 0.0)])]
    lines = zip(report.systems, cycle(product(DASHES, COLOURS)), strict=False)
    template = _environment().get_template("campaign_body.html")
    return Markup(
        template.render(
            report=report,
            bars=Axis(best, worst) if report.lower_is_better else Axis(worst, best),
            levels=Axis(levels[0], levels[-1]),
            lines=[(row.system, colour, dash) for row, (dash, colour) in lines],
            rater_page=rater_page,
            raters_shown=RATERS_SHOWN,
        )
    )


def document(report: Report) -> str:
    """One file that needs nothing else."""
    template = _environment().get_template("campaign.html")
    return template.render(report=report, body=fragment(report))


def _figure(value: float | None, decimals: int = 2) -> str:
    return "–" if value is None else f"{value:,.{decimals}f}"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["figure"] = _figure
    return environment
