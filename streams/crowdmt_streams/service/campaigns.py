"""Starting and stopping campaigns of human evaluation, and taking ratings from elsewhere."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain
from typing import TYPE_CHECKING, Any

import msgspec

from crowdmt.errors import InputError
from crowdmt.evaluation.protocols import DEFAULT_PROTOCOL, MAX_SYSTEMS, PROTOCOLS
from crowdmt.evaluation.results import Rating
from crowdmt_streams.events.evaluation import (
    CampaignCreated,
    CampaignSwitched,
    Qualification,
    RatingRow,
    Ratings,
    SegmentRow,
    Segments,
    SystemStanding,
)
from crowdmt_streams.events.wire import seal
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service.imports import Imported, run_import
from crowdmt_streams.service.moments import position_at
from crowdmt_streams.service.translation import check_text
from crowdmt_streams.topology import EVALUATOR, TRANSLATOR, Topic

if TYPE_CHECKING:
    from crowdmt_streams.agents.campaign import Campaign

MAX_SEGMENTS = 50_000
MAX_SEGMENT_CHARACTERS = 150_000
"""A sentence with all its translations and references must fit one record of the journal."""


class UnknownCampaignError(InputError):
    pass


@dataclass
class Texts:
    """Lines in step with `sources`. A segment's id is its line number, from 1."""

    sources: Sequence[str]
    outputs: Mapping[str, Sequence[str]]
    references: Sequence[Sequence[str]] = field(default_factory=list)


class Summary(msgspec.Struct):
    campaign: str
    protocol: str | None
    status: str
    ratings: int
    can_stop: bool
    systems: list[SystemStanding]


def create(project: Project, name: str, texts: Texts | None = None, **design: Any) -> bool:
    """Start a campaign; `design` has fields of `CampaignCreated`. False if it was there already."""
    if texts:
        design["protocol"] = design.get("protocol") or DEFAULT_PROTOCOL
        design["systems"] = list(texts.outputs)
    if protocol := PROTOCOLS.get(design.get("protocol") or ""):
        if design.get("lower_is_better") and not protocol.is_ranking:
            raise InputError(f"a higher score is better under the protocol {design['protocol']}")
        design["lower_is_better"] = protocol.is_ranking
        if test := design.get("qualification"):
            _check_scale(test, design["protocol"])
    try:
        created = CampaignCreated(name, **design)
    except ValueError as error:
        raise InputError(str(error)) from None
    rows = _segment_rows(name, texts) if texts else []
    [receipt] = project.append([seal(created, f"campaign/{name}")])
    if receipt.outcome == "rejected":
        raise InputError(f"there is a campaign {name!r} already; choose another name")
    project.settle(Topic.CAMPAIGNS, receipt.position)
    if not rows:
        return receipt.outcome != "repeat"
    # A command that was killed between its two writes is finished by running it again.
    with reading(project, name) as campaign:
        stored = [campaign.outputs.segment(number) for number in range(len(campaign.outputs))]
    if stored and rows != [SegmentRow(name, s[0], s[1], list(s[2]), list(s[3])) for s in stored]:
        raise InputError(f"there is a campaign {name!r} already; choose another name")
    return not run_import(project, Segments, rows, name).repeat


def _check_scale(test: Qualification, name: str) -> None:
    protocol = PROTOCOLS[name]
    lowest, highest = protocol.lowest, protocol.highest or len(test.translations)
    if not all(lowest <= score <= highest for score in test.scores):
        best = f", where {lowest if protocol.is_ranking else highest} is best"
        raise InputError(
            f"the test's scores must be on the scale of {name}: {lowest} to {highest}{best}"
        )


def _segment_rows(name: str, texts: Texts) -> list[SegmentRow]:
    if not 1 <= len(texts.outputs) <= MAX_SYSTEMS:
        raise InputError(f"a campaign needs the output of 1 to {MAX_SYSTEMS} systems")
    _check_sources(texts.sources)
    references = {f"reference {n}": lines for n, lines in enumerate(texts.references, 1)}
    for label, lines in [*texts.outputs.items(), *references.items()]:
        if len(lines) != len(texts.sources):
            raise InputError(
                f"{label} has {len(lines):,} lines, but the source has {len(texts.sources):,}"
            )
    rows = []
    for line, source in enumerate(texts.sources):
        outputs = [lines[line] for lines in texts.outputs.values()]
        answers = [lines[line] for lines in texts.references]
        if sum(map(len, [source, *outputs, *answers])) > MAX_SEGMENT_CHARACTERS:
            raise InputError(
                f"line {line + 1}: the sentence and its translations are longer than the limit "
                f"of {MAX_SEGMENT_CHARACTERS:,} characters"
            )
        if source.strip():
            rows.append(SegmentRow(name, str(line + 1), source, outputs, answers))
    return rows


def _check_sources(sources: Sequence[str]) -> None:
    if len(sources) > MAX_SEGMENTS or not any(map(str.strip, sources)):
        raise InputError(f"a campaign needs 1 to {MAX_SEGMENTS:,} source sentences")


def qualification(rows: Sequence[tuple[str, str, float]], name: str) -> Qualification:
    """A test from the rows of `formats.ratings.read_qualification`."""
    if len({source for source, _, _ in rows}) != 1:
        raise InputError(f"{name}: a qualification test has translations of one source sentence")
    sources, translations, scores = zip(*rows, strict=True)
    try:
        fields = {"source": sources[0], "translations": translations, "scores": scores}
        return msgspec.convert(fields, Qualification)
    except msgspec.ValidationError as error:
        raise InputError(f"{name}: {error}") from None


def gather_texts(
    project: Project,
    sources: Sequence[str],
    systems: Sequence[tuple[str, Sequence[str]]],
    moments: Sequence[str],
    references: Sequence[Sequence[str]],
) -> Texts:
    """Named systems' lines, and the project's own translations at each of the `moments`."""
    names = Counter([name for name, _ in systems] + [f"crowdmt {at}" for at in moments])
    if twice := [name for name, times in names.items() if times > 1]:
        raise InputError(f"two systems have the same name, {twice[0]!r}; give each its own")
    _check_sources(sources)
    outputs = [lines for _, lines in systems]
    for text in chain(sources, *outputs, *references):
        check_text(text)
    outputs += [translations_at(project, moment, sources) for moment in moments]
    return Texts(sources, dict(zip(names, outputs, strict=True)), references)


def translations_at(project: Project, moment: str, sources: Sequence[str]) -> list[str]:
    """What the project's translator gave at `moment`: now, a date or time, or a position."""
    translator = project.private_copy(TRANSLATOR, position_at(project, moment)).translator
    return list(translator.translate(sources))


@contextmanager
def reading(project: Project, name: str) -> Iterator["Campaign"]:
    with project.reading(EVALUATOR) as evaluator:
        found = evaluator.campaigns.get(name)
        if found:
            yield found
            return
        known = ", ".join(evaluator.campaigns) or "none"
    raise UnknownCampaignError(f"there is no campaign {name!r}; there are: {known}")


def design_of(project: Project, name: str) -> CampaignCreated:
    with reading(project, name) as campaign:
        return campaign.design


def listing(project: Project) -> list[Summary]:
    """Every campaign with its latest scores. It fits nothing, so a dashboard may poll it."""
    if not project.journal.last(Topic.SCORES):
        return []
    with project.reading(EVALUATOR) as evaluator:
        return [
            Summary(
                name, each.design.protocol, last.status, last.ratings, last.can_stop, last.systems
            )
            for name, each in evaluator.campaigns.items()
            if (last := each.progress.latest)
        ]


def switch(project: Project, name: str, opened: bool) -> None:
    """Close a campaign's jobs, or offer them again, even if its ranking is settled."""
    project.sync()
    with reading(project, name) as campaign:
        if not len(campaign.outputs):
            raise InputError(f"{name} has no sentences to show raters, so no jobs")
    project.perform(CampaignSwitched(name, opened))


def import_ratings(project: Project, name: str, ratings: Iterable[Rating], file: str) -> Imported:
    project.sync()
    with reading(project, name) as campaign:
        systems = set(campaign.board.systems)
        protocol = PROTOCOLS.get(campaign.design.protocol or "")

    def checked(rating: Rating) -> RatingRow:
        systems.add(rating.system)
        if len(systems) > MAX_SYSTEMS:
            raise InputError(f"{file}: a campaign can compare at most {MAX_SYSTEMS} systems")
        if protocol and not protocol.allows(rating.score):
            raise InputError(
                f"{file}: {rating.rater}'s score of {rating.score:g} on segment "
                f"{rating.segment_id} is off the scale of {name}. A campaign created with no "
                "protocol takes any scale."
            )
        return RatingRow(name, *rating)

    return run_import(project, Ratings, map(checked, ratings), file)
