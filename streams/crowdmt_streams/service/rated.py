"""What raters were shown and what they gave, page by page or as one table."""

from datetime import datetime
from decimal import Decimal
from functools import lru_cache
from typing import TYPE_CHECKING

import msgspec

from crowdmt.evaluation.protocols import Kind
from crowdmt.pay.money import to_decimal
from crowdmt_streams.events.evaluation import (
    PageRated,
    QualificationTaken,
    Span,
    ratings_in,
)
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service import campaigns, review, work
from crowdmt_streams.service.books import await_payments, moment, reading_books
from crowdmt_streams.topology import Topic

if TYPE_CHECKING:
    from crowdmt.evaluation.outputs import Outputs
    from crowdmt_streams.agents.campaign import Campaign
    from crowdmt_streams.agents.collection.leases import Lease

COLUMNS = (
    *("segment_id", "system", "rater", "score", "kind", "seconds", "spans", "grant"),
    *("source", "translation"),
)


class Given(msgspec.Struct):
    source: str
    translation: str | None
    score: float
    """Under `ranking`, its rank among the page's systems."""
    systems: list[str] = []
    kind: Kind = Kind.PLAIN
    spans: list[Span] = []
    expected: float | None = None
    """In an entry test, the professional's score."""


class RatedPage(msgspec.Struct):
    grant: int
    campaign: str
    protocol: str
    time: datetime
    seconds: float | None
    """None if it came late."""
    paid: Decimal
    rejection: str | None
    passed: bool | None
    """None unless it is the entry test."""
    ratings: list[Given]


def pages(project: Project, rater: str, limit: int = 50, offset: int = 0) -> list[RatedPage]:
    """A rater's finished pages, the newest first."""
    await_payments(project)
    grants = review.pages_by(project, rater)[::-1][offset : offset + limit]
    with reading_books(project) as books:
        leases = [books.leases.by_grant[grant] for grant in grants]
    return [page for lease in leases if (page := _page(project, lease))]


def _page(project: Project, lease: "Lease") -> RatedPage | None:
    if not (record := project.journal.with_id(work.answer_id(lease.grant))):
        return None
    event = project.journal.entry(record).event
    assert isinstance(event, PageRated | QualificationTaken)
    with campaigns.reading(project, lease.queue) as campaign:
        protocol = str(campaign.design.protocol)
        ratings = (
            _given(campaign, event) if isinstance(event, PageRated) else _test(campaign, event)
        )
    return RatedPage(
        lease.grant,
        lease.queue,
        protocol,
        moment(record.time),
        _seconds(lease, record.time),
        to_decimal(lease.paid),
        lease.rejection,
        None if isinstance(event, PageRated) else event.passed,
        ratings,
    )


def _test(campaign: "Campaign", taken: QualificationTaken) -> list[Given]:
    test = campaign.design.qualification
    assert test is not None
    return [
        Given(test.source, text, score, expected=expected)
        for text, score, expected in zip(test.translations, taken.scores, test.scores, strict=True)
    ]


def _given(campaign: "Campaign", page: PageRated) -> list[Given]:
    found = []
    for each in page.judgements:
        source, text = _texts(campaign, each.segment_id, each.systems[0])
        if each.kind is Kind.DEGRADED:
            # A spoiled copy is not stored, but its grant lays out the same page again.
            blocks = campaign.page(str(page.job), page.rater, page.grant or 0)
            text = next((item.text for item in blocks[0].items if item.kind is each.kind), None)
        found.append(Given(source or "", text, each.score, each.systems, each.kind, each.spans))
    return found


def export(project: Project, name: str) -> list[dict[str, object]]:
    """Every rating that was neither undone nor rejected, controls too, as `COLUMNS`."""
    with campaigns.reading(project, name) as campaign:
        standing = campaign.standing_positions()
    # The rest reads only what never changes, so it holds up no new ratings.
    exported: list[dict[str, object]] = []
    for entry in project.journal.read([Topic.RATINGS]):
        if entry.position not in standing:
            continue
        rows = [msgspec.structs.asdict(row) for row in ratings_in(entry.event)]
        if isinstance(entry.event, PageRated):
            _add_page(project, campaign, entry.event, entry.time, rows)
        else:
            for row in rows:
                row["source"], text = _texts(campaign, row["segment_id"], row["system"])
                row["translation"] = text if row["kind"] in (Kind.PLAIN, Kind.REPEAT) else None
        exported += rows
    return exported


def _add_page(
    project: Project,
    campaign: "Campaign",
    page: PageRated,
    time: int,
    rows: list[dict[str, object]],
) -> None:
    with reading_books(project) as books:
        lease = books.leases.held_by(page.rater, page.grant)
    seconds = _seconds(lease, time) if lease else None
    shown = [given for given in _given(campaign, page) for _ in given.systems]
    for row, given in zip(rows, shown, strict=True):
        row |= {
            "seconds": seconds and round(seconds / len(rows), 3),
            "spans": " ".join(f"{s.start}-{s.end}:{s.severity}" for s in given.spans),
            "grant": page.grant,
            "source": given.source,
            "translation": given.translation,
        }


def _seconds(lease: "Lease", answered: int) -> float | None:
    return (answered - lease.granted) / 1000 if answered < lease.expires else None


def _texts(campaign: "Campaign", segment_id: str, system: str) -> tuple[str | None, str | None]:
    """The source and the translation. An outside rating may name what the campaign lacks."""
    outputs, systems = campaign.outputs, campaign.design.systems
    if (number := _numbers(outputs, len(outputs)).get(segment_id)) is None:
        return None, None
    segment = outputs.segment(number)
    return segment.source, segment.outputs[systems.index(system)] if system in systems else None


@lru_cache(maxsize=8)
def _numbers(outputs: "Outputs", count: int) -> dict[str, int]:
    return {outputs.segment(number).segment_id: number for number in range(count)}
