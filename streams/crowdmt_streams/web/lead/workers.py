"""Workers' standing, and the lead's rulings on them. A name may hold any text, so is no path."""

import uuid
from typing import Any, Literal
from urllib.parse import urlencode

from fastapi import APIRouter, Request
from fastapi.responses import RedirectResponse, Response
from pydantic import BaseModel, Field

from crowdmt.crowd.buying import Admission
from crowdmt.crowd.reports import Status
from crowdmt.evaluation.protocols import PROTOCOLS
from crowdmt_streams.service import crowd, members, money, rated, review, roster
from crowdmt_streams.web.access import RuntimeOf
from crowdmt_streams.web.lead import charts
from crowdmt_streams.web.lead.fields import PAGE_ROWS, Limit, Name, Offset, Search
from crowdmt_streams.web.opening import PREFIX, AdminProject
from crowdmt_streams.web.pages import page
from crowdmt_streams.web.shapes import shape

PAGES_SHOWN = 10

router = APIRouter(tags=["workers"])


class Ruling(BaseModel):
    worker: Name
    action: Literal["block", "unblock", "overrule"] = Field(
        description="To overrule is to dismiss their present flags for good."
    )


class Example(BaseModel):
    answer: int
    sentence: str
    source: str
    text: str


class Evidence(BaseModel):
    flag: str
    summary: str
    examples: list[Example]
    overruled: bool


class Stage(BaseModel):
    answers: int
    reliability: float


class WorkerInFull(BaseModel):
    worker: str
    answers: int
    reliability: float
    status: Status
    uncertainty: float = Field(description="The standard error of `reliability`.")
    flags: list[str]
    compared: int = Field(description="Answers that were compared with gold or another's.")
    gold_answers: int
    gold_score: float | None
    approved: int
    rejected: int
    ratings: int
    rater_reliability: float | None
    admission: Admission
    evidence: list[Evidence]
    history: list[Stage]


@router.get(f"{PREFIX}/workers", response_model=shape(roster.Listing))
def workers(
    opened: AdminProject,
    runtime: RuntimeOf,
    search: Search = "",
    status: Status | None = None,
    order: roster.Order = "most-reliable",
    offset: Offset = 0,
    limit: Limit = PAGE_ROWS,
) -> roster.Listing:
    """A page of those who have answered or rated, or are blocked."""
    contacts = members.contacts(runtime.registry, opened.name) if search else {}
    return roster.search(opened, search, status, order, offset, limit, contacts)


@router.get(f"{PREFIX}/worker", response_model=WorkerInFull)
def worker(opened: AdminProject, name: Name) -> dict[str, Any]:
    """One worker's reliability, with their `admission`, `evidence` for flags and `history`."""
    return crowd.worker(opened, name)


@router.get(f"{PREFIX}/worker/answers", response_model=shape(list[review.Answer]))
def answers(opened: AdminProject, name: Name, limit: Limit = PAGE_ROWS) -> list[review.Answer]:
    """A worker's answers, newest first."""
    return review.answers_by(opened, name, limit)


@router.get(f"{PREFIX}/worker/pages")
def pages(opened: AdminProject, name: Name) -> list[int]:
    """The grants of the rating pages that a worker has finished, to approve or reject them by."""
    return review.pages_by(opened, name)


@router.get(f"{PREFIX}/worker/ratings", response_model=shape(list[rated.RatedPage]))
def ratings(
    opened: AdminProject, name: Name, offset: Offset = 0, limit: Limit = PAGE_ROWS
) -> list[rated.RatedPage]:
    """A worker's rating pages, newest first, each with what was shown and what was given."""
    return rated.pages(opened, name, limit, offset)


@router.get(f"{PREFIX}/worker/details")
def details(opened: AdminProject, runtime: RuntimeOf, name: Name) -> members.Details | None:
    """The personal details that are held on a worker, if any."""
    return members.details(runtime.registry, opened, name)


@router.delete(f"{PREFIX}/worker/details", status_code=204)
def erase(opened: AdminProject, runtime: RuntimeOf, name: Name) -> None:
    """Erase them for good, with the platform id, so pay first. The worker's answers stay."""
    members.erase(runtime.registry, opened, name)


@router.post(f"{PREFIX}/worker/ruling")
def rule(opened: AdminProject, body: Ruling) -> Ruling:
    """A block takes a worker's answers out of every pick and model; unblocking puts them back."""
    crowd.rule(opened, body.worker, body.action)
    return body


@router.get("/p/{project}/workers", include_in_schema=False)
def workers_page(
    request: Request,
    opened: AdminProject,
    runtime: RuntimeOf,
    search: Search = "",
    status: Status | Literal[""] = "",
    order: roster.Order = "most-reliable",
    offset: Offset = 0,
) -> Response:
    # Someone who joined and never answered is in no list, but may still ask to be erased.
    if name := members.named(runtime.registry, opened, search.strip()):
        return RedirectResponse(f"/p/{opened.name}/workers/one?{urlencode({'name': name})}", 303)
    contacts = members.contacts(runtime.registry, opened.name)
    return page(
        request,
        "lead/workers.html",
        opened,
        listing=roster.search(opened, search, status or None, order, offset, PAGE_ROWS, contacts),
        contacts=contacts,
        query={"search": search, "status": status, "order": order},
        offset=offset,
        page_rows=PAGE_ROWS,
    )


@router.get("/p/{project}/workers/one", include_in_schema=False)
def worker_page(
    request: Request, opened: AdminProject, runtime: RuntimeOf, name: Name, offset: Offset = 0
) -> Response:
    held = members.details(runtime.registry, opened, name)
    report = crowd.worker(opened, name, has_joined=held is not None)
    return page(
        request,
        "lead/worker.html",
        opened,
        worker=report,
        answers=review.answers_by(opened, name, PAGE_ROWS) if report["answers"] else [],
        page_count=len(review.pages_by(opened, name)),
        pages=rated.pages(opened, name, PAGES_SHOWN, offset),
        offset=offset,
        page_rows=PAGES_SHOWN,
        protocols=PROTOCOLS,
        pay=money.pay_of(opened, name),
        money=money.summary(opened),
        details=held,
        token=uuid.uuid4().hex,
        charts=charts,
    )
