"""All that is known about a campaign."""

from collections.abc import Iterable
from decimal import Decimal
from typing import TYPE_CHECKING

import msgspec

from crowdmt import __version__
from crowdmt.errors import InputError
from crowdmt.evaluation.protocols import DEFAULT_METHOD, PROTOCOLS
from crowdmt.evaluation.results import Agreement, RaterScore, SegmentScore, SystemScore
from crowdmt.evaluation.significance import Metrics, paired_bootstrap
from crowdmt.formats.storage import replacing
from crowdmt_streams.events.money import PaySettings
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service import campaigns, money, settings

if TYPE_CHECKING:
    from crowdmt.evaluation.outcome import Outcome
    from crowdmt_streams.agents.campaign import Campaign

TABLES = {
    "systems": (
        *("cluster", "system", "score", "low", "high"),
        *("best_rank", "worst_rank", "mean", "ratings"),
    ),
    "segments": ("segment_id", "system", "score", "ratings"),
    "raters": (
        *("rater", "ratings", "reliability", "weight", "controls", "controls_passed"),
        *("test_correlation", "qualified", "pages", "seconds", "cost", "flags"),
    ),
    "metrics": ("system", "bleu", "bleu_p", "chrf", "chrf_p"),
}


class RaterRow(msgspec.Struct):
    """The measures are None for someone with no ratings that count."""

    rater: str
    ratings: int = 0
    reliability: float | None = None
    weight: float | None = None
    controls: int = 0
    controls_passed: int = 0
    flags: tuple[str, ...] = ()
    qualified: bool | None = None
    test_correlation: float | None = None
    pages: int = 0
    seconds: float = 0.0
    cost: Decimal = Decimal(0)


class Report(msgspec.Struct):
    campaign: str
    protocol: str | None
    method: str
    lower_is_better: bool
    status: str
    can_stop: bool
    verdict: str
    """Where the campaign stands, in a sentence."""
    ratings: int
    refused: int
    """Ratings from outside that named a system beyond the limit."""
    sentences: int
    identical_sentences: int
    """Those that all systems translate alike. They are rated last, if at all."""
    cost: Decimal
    currency: str
    seconds: float
    systems: list[SystemScore]
    beats: list[tuple[str, str]]
    unsettled: list[tuple[str, str]]
    curves: dict[str, list[tuple[float, float]]]
    raters: list[RaterRow]
    metrics: Metrics | None
    experts: Agreement | None
    segments: list[SegmentScore]


def report(
    project: Project,
    name: str,
    method: str = DEFAULT_METHOD,
    experts: Iterable[tuple[str, str, float]] | None = None,
) -> Report:
    """`experts` are rows of `formats.ratings.read_expert_scores`."""
    with campaigns.reading(project, name) as campaign:
        design, progress = campaign.design, campaign.progress
        outcome, flags = campaign.board.outcome(method), campaign.flags()
        status, refused, tests = progress.status, progress.refused, dict(progress.tests)
        sentences, pages_left = len(campaign.outputs), campaign.pages_left
    # The rest reads only what never changes, so it holds up no new ratings.
    raters = _raters(project, name, outcome.raters, tests, paid=bool(sentences))
    for row in raters:
        row.flags = tuple(flags.get(row.rater, ()))
    systems = range(len(design.systems))
    alike = int((campaign.outputs.distinct(systems) == 1).sum()) if sentences and systems[1:] else 0
    return Report(
        campaign=name,
        protocol=design.protocol,
        method=method,
        lower_is_better=design.lower_is_better,
        status=status,
        can_stop=outcome.can_stop,
        verdict=_verdict(status, len(outcome.systems), len(outcome.unsettled), pages_left),
        ratings=outcome.ratings,
        refused=refused,
        sentences=sentences,
        identical_sentences=alike,
        cost=sum((row.cost for row in raters), Decimal(0)),
        currency=settings.current(project, PaySettings).currency,
        seconds=sum(row.seconds for row in raters),
        systems=outcome.systems,
        beats=outcome.beats,
        unsettled=outcome.unsettled,
        curves=outcome.curves,
        raters=raters,
        metrics=_metrics(project, campaign) if sentences else None,
        experts=None if experts is None else _against(outcome, design.protocol, experts),
        segments=outcome.segments,
    )


def table(report: Report, name: str) -> list[dict[str, object]]:
    """The report's systems, segments, raters or metrics, as rows of plain cells."""
    if name == "metrics" and not report.metrics:
        raise InputError(f"{report.campaign} has no references, so no BLEU or chrF")
    part = report.metrics.systems if report.metrics and name == "metrics" else getattr(report, name)
    return [row | {"flags": " ".join(row.get("flags", ()))} for row in msgspec.to_builtins(part)]


def _verdict(status: str, systems: int, unsettled: int, pages_left: int) -> str:
    if systems < 2:
        return "There is no ranking until two systems have ratings."
    if not unsettled and status == "settled":
        return "The campaign has stopped: every pair of systems is either told apart or tied."
    if not unsettled:
        return "The campaign can stop: every pair of systems is either told apart or tied."
    pairs = f"{unsettled:,} of {systems * (systems - 1) // 2:,} pairs of systems"
    after = {
        "collecting": f"{pages_left:,} pages are left to rate.",
        "complete": "Every page has been rated; settling them takes more sentences.",
        "settled": "The campaign stopped when all were settled; `campaign open` resumes it.",
        "closed": "The campaign is closed.",
    }
    return f"Not yet settled: {pairs}. {after.get(status, 'More ratings would help.')}"


def _raters(
    project: Project,
    name: str,
    scores: list[RaterScore],
    tests: dict[str, tuple[float | None, bool]],
    paid: bool,
) -> list[RaterRow]:
    rows = {
        row.rater: msgspec.convert(row, RaterRow, from_attributes=True)
        for row in sorted(scores, key=lambda row: -row.ratings)
    }
    for rater, (correlation, passed) in tests.items():
        row = rows.setdefault(rater, RaterRow(rater))
        row.test_correlation, row.qualified = correlation, passed
    for cost in money.queue_costs(project, name) if paid else []:
        row = rows.setdefault(cost.worker, RaterRow(cost.worker))
        row.pages, row.cost = cost.tasks, cost.earned
        row.seconds += cost.seconds
    return list(rows.values())


def _metrics(project: Project, campaign: "Campaign") -> Metrics | None:
    """Cached in a file, since they take seconds and a campaign's texts never change."""
    outputs = campaign.outputs
    if not outputs.segment(0).references:
        return None
    path = project.cache / f"metrics-{campaign.progress.texts_import}-{__version__}.json"
    try:
        return msgspec.json.decode(path.read_bytes(), type=Metrics)
    except (OSError, msgspec.DecodeError):
        segments = [outputs.segment(number) for number in range(len(outputs))]
    by_system = zip(*(segment.outputs for segment in segments), strict=True)
    metrics = paired_bootstrap(
        dict(zip(campaign.design.systems, by_system, strict=True)),
        list(zip(*(segment.references for segment in segments), strict=True)),
        project.created.target_language,
    )
    with replacing(path) as (stream,):
        stream.write(msgspec.json.encode(metrics).decode())
    return metrics


def _against(
    outcome: "Outcome", protocol_name: str | None, rows: Iterable[tuple[str, str, float]]
) -> Agreement:
    from crowdmt.evaluation.experts import compare

    protocol = PROTOCOLS.get(protocol_name or "")
    scale = (protocol.lowest, protocol.highest) if protocol and protocol.highest else None
    agreement = compare(outcome, rows, scale)
    if not agreement.systems:
        raise InputError("the experts' scores name no system that the crowd has rated")
    return agreement
