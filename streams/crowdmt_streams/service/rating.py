"""A rater's side of a campaign: a page to rate, and the scores for it."""

from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal
from itertools import count
from typing import TYPE_CHECKING

import msgspec

from crowdmt.errors import InputError
from crowdmt.evaluation.protocols import PROTOCOLS, Protocol
from crowdmt_streams.events.evaluation import Judgement, PageRated, QualificationTaken, Span
from crowdmt_streams.events.wire import seal
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service import campaigns, work
from crowdmt_streams.service.books import reading_books
from crowdmt_streams.topology import Topic

if TYPE_CHECKING:
    from crowdmt.evaluation.pages import Block
    from crowdmt_streams.agents.campaign import Campaign

MAX_SPANS = 100


class Translation(msgspec.Struct):
    number: int
    """Its place among the page's answers, from 0."""
    text: str


class Sentence(msgspec.Struct):
    source: str
    translations: list[Translation]


class Page(msgspec.Struct):
    """All of it may be shown: it names no system, and does not say what is a control."""

    campaign: str
    grant: int
    pay: Decimal
    currency: str
    expires: datetime
    protocol: str
    question: str
    instructions: str
    lowest: int
    highest: int
    labels: list[tuple[int, str]]
    marks_spans: bool
    is_test: bool
    sentences: list[Sentence]


class Answer(msgspec.Struct):
    """For one translation: its score, or its place in a ranking, where 1 is best."""

    score: int
    spans: list[Span] = []


def next_page(
    project: Project, name: str, rater: str, limit: int | None = None
) -> Page | work.Refused:
    """Claim a page. The qualification test comes first, where there is one; `limit` caps pages."""
    campaigns.design_of(project, name)
    claimed = work.claim(project, rater, name, limit)
    if isinstance(claimed, work.Refused) and claimed.reason == "test-unfinished":
        _hand_back_expired(project, name, rater)
        claimed = work.claim(project, rater, name, limit)
    if isinstance(claimed, work.Refused):
        return claimed
    return page(project, name, rater, claimed.grant)


def _hand_back_expired(project: Project, name: str, rater: str) -> None:
    """So that someone who let the test's lease run out can take it, and is paid for one only."""
    with reading_books(project) as books:
        leases = list(books.leases.by_grant.values())
    for lease in leases:
        if (lease.worker, lease.queue, lease.status) == (rater, name, "expired"):
            work.skip(project, rater, lease.grant)


def page(project: Project, name: str, rater: str, grant: int) -> Page:
    """The page of a grant, the same each time."""
    assignment = _assignment(project, name, rater, grant)
    job = str(assignment.job_id)
    with campaigns.reading(project, name) as campaign:
        protocol_name = str(campaign.design.protocol)
        blocks = campaign.page(job, rater, grant)
    protocol, numbers = PROTOCOLS[protocol_name], count()
    return Page(
        campaign=name,
        grant=grant,
        pay=assignment.pay,
        currency=assignment.currency,
        expires=assignment.expires,
        protocol=protocol_name,
        question=protocol.question,
        instructions=protocol.instructions,
        lowest=protocol.lowest,
        highest=protocol.highest or len(blocks[0].items),
        labels=list(protocol.labels),
        marks_spans=protocol.marks_spans,
        is_test=not job.isdecimal(),
        sentences=[
            Sentence(block.source, [Translation(next(numbers), item.text) for item in block.items])
            for block in blocks
        ],
    )


def submit(project: Project, name: str, rater: str, grant: int, answers: Sequence[Answer]) -> None:
    """Take an answer for each translation, in order of number. The first sending stands."""
    assignment = _assignment(project, name, rater, grant)
    if assignment.status == "skipped":
        raise InputError(f"you skipped page {grant}, so it takes no scores")
    job, event_id = str(assignment.job_id), work.answer_id(grant)
    with campaigns.reading(project, name) as campaign:
        blocks = campaign.page(job, rater, grant)
        _check(PROTOCOLS[str(campaign.design.protocol)], blocks, answers)
        event = (
            PageRated(name, rater, int(job), _judgements(campaign, blocks, answers), grant=grant)
            if job.isdecimal()
            else _marked_test(campaign, rater, grant, blocks[0], answers)
        )
    [receipt] = project.append([seal(event, event_id)])
    if not (stored := project.journal.with_id(event_id)):
        raise InputError(receipt.reason)
    # Only a test is waited for, since the next claim depends on its verdict.
    if isinstance(event, QualificationTaken):
        project.settle(Topic.RATINGS, stored.position)


def _assignment(project: Project, name: str, rater: str, grant: int) -> work.Assignment:
    assignment = work.assignment(project, rater, grant)
    if assignment.queue != name:
        raise InputError("that page belongs to other work")
    return assignment


def _check(protocol: Protocol, blocks: Sequence["Block"], answers: Sequence[Answer]) -> None:
    texts = [item.text for block in blocks for item in block.items]
    if len(answers) != len(texts):
        raise InputError(f"there are {len(texts)} translations to rate, but {len(answers)} scores")
    highest = protocol.highest or len(texts)
    for number, (text, answer) in enumerate(zip(texts, answers, strict=True), 1):
        if answer.score not in range(protocol.lowest, highest + 1):
            raise InputError(
                f"translation {number}: give a whole number from {protocol.lowest} to {highest}"
            )
        if len(answer.spans) > (most := MAX_SPANS if protocol.marks_spans else 0):
            raise InputError(f"translation {number}: at most {most} errors can be marked")
        if not all(0 <= span.start <= span.end <= len(text) for span in answer.spans):
            raise InputError(f"translation {number}: a marked error lies outside the text")


def _judgements(
    campaign: "Campaign", blocks: Sequence["Block"], answers: Sequence[Answer]
) -> list[Judgement]:
    from crowdmt.evaluation.pages import mid_ranks

    design, scores = campaign.design, [float(answer.score) for answer in answers]
    if PROTOCOLS[str(design.protocol)].is_ranking:
        scores = mid_ranks(blocks[0].items, scores)
    shown = [(block.segment, item) for block in blocks for item in block.items]
    return [
        Judgement(
            campaign.outputs.segment(segment).segment_id,
            [design.systems[system] for system in item.systems],
            score,
            item.kind,
            answer.spans,
        )
        for (segment, item), score, answer in zip(shown, scores, answers, strict=True)
    ]


def _marked_test(
    campaign: "Campaign", rater: str, grant: int, block: "Block", answers: Sequence[Answer]
) -> QualificationTaken:
    from crowdmt.evaluation.experts import correlation

    test = campaign.design.qualification
    assert test is not None
    given = sorted((item.systems, a.score) for item, a in zip(block.items, answers, strict=True))
    scores = [float(score) for _, score in given]
    agreement = correlation(scores, test.scores)
    passed = agreement is not None and round(agreement, 9) >= test.pass_mark
    return QualificationTaken(
        campaign.design.campaign, rater, scores, agreement, passed, grant=grant
    )
