"""The JSON API of a worker. No answer shows gold, a sentence's id or anyone else's work."""

import asyncio
from typing import Annotated, Literal

import msgspec
from fastapi import APIRouter, Path, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from crowdmt.limits import MAX_TEXT_CHARACTERS
from crowdmt_streams.runtime import errands
from crowdmt_streams.service import members, rating, records, work
from crowdmt_streams.service.enrolment import Enrolment, Standing, Stop
from crowdmt_streams.web.access import public_url
from crowdmt_streams.web.shapes import json_response, shape
from crowdmt_streams.web.worker.session import COOKIE_PREFIX, Enrolled

MAX_REPORT_CHARACTERS = 2000

router = APIRouter(prefix="/api/work/{invitation}", tags=["working"])

Grant = Annotated[int, Path(ge=1, lt=2**53, description="As the claim gave it.")]


class Next(msgspec.Struct):
    """One of `task`, `page` and `stop` is given."""

    answered: int
    task: work.Assignment | None = None
    page: rating.Page | None = None
    stop: dict[str, str] | None = None


class Translation(BaseModel):
    translation: str = Field(max_length=MAX_TEXT_CHARACTERS)


class Span(BaseModel):
    """In code points. An empty one at the end of the text marks an omission."""

    start: int = Field(ge=0, le=MAX_TEXT_CHARACTERS)
    end: int = Field(ge=0, le=MAX_TEXT_CHARACTERS)
    severity: Literal["minor", "major"]


class Rating(BaseModel):
    score: int
    spans: list[Span] = []


class Ratings(BaseModel):
    ratings: list[Rating] = Field(description="One for each translation, in order of number.")


class Skip(BaseModel):
    problem: str | None = Field(None, max_length=MAX_REPORT_CHARACTERS, description="For the lead.")


class Acceptance(BaseModel):
    version: str


class Questionnaire(BaseModel):
    answers: list[str | None]


class Contact(BaseModel):
    contact: records.Line


class Link(BaseModel):
    link: str


@router.get("")
def standing(me: Enrolled) -> Standing:
    """Progress, closing questions, and the completion code once it is earned."""
    return me.standing()


@router.post("/claim", response_model=shape(Next))
async def claim(me: Enrolled) -> Response:
    """A sentence to translate, a page to rate, or the `reason` and `message` for having none.

    Claiming again gives the same task, until it is answered, skipped or expired.
    """
    if me.invitation.campaign:
        return await run_in_threadpool(lambda: _next(me, me.claim_page()))

    def claiming() -> errands.Errand[Response]:
        return _next(me, (yield from me.claiming_sentence()))

    return await asyncio.wrap_future(errands.start(me.project, claiming()))


def _next(me: Enrolment, given: work.Assignment | rating.Page | Stop) -> Response:
    answered, _ = me.progress()
    if isinstance(given, Stop):
        return json_response(Next(answered, stop=given.model_dump()))
    if isinstance(given, rating.Page):
        return json_response(Next(answered, page=given))
    return json_response(Next(answered, task=given))


@router.post("/tasks/{grant}/translation", response_model=shape(work.Answered))
async def translate(me: Enrolled, grant: Grant, body: Translation) -> Response:
    """It is on disk on return. Sending again is safe: the first answer stands, and is paid once."""
    answering = work.answering(me.project, me.worker, grant, body.translation)
    return json_response(await asyncio.wrap_future(errands.start(me.project, answering)))


@router.post("/tasks/{grant}/ratings", status_code=204)
def rate(me: Enrolled, grant: Grant, body: Ratings) -> None:
    """Score a page. Sending again is safe."""
    answers = msgspec.convert(body.model_dump()["ratings"], list[rating.Answer])
    rating.submit(me.project, me.campaign, me.worker, grant, answers)


@router.post("/tasks/{grant}/skip", status_code=204)
def skip(me: Enrolled, grant: Grant, body: Skip) -> None:
    """Hand a task back, and perhaps report what is wrong with it."""
    work.skip(me.project, me.worker, grant, body.problem)


@router.get("/earnings", response_model=shape(work.Earnings))
def earnings(me: Enrolled) -> Response:
    """The worker's pay in the whole project, and any work that was rejected."""
    return json_response(work.earnings(me.project, me.worker))


@router.post("/consent", status_code=204)
def accept(me: Enrolled, body: Acceptance) -> None:
    """Accept the current terms and licence, after a claim has stopped for `new-terms`."""
    me.accept(body.version)


@router.post("/questionnaire", status_code=204)
def answer_questions(me: Enrolled, body: Questionnaire) -> None:
    """Answer a campaign's closing questions, in order. Any answer may be blank."""
    me.answer_questions([answer or "" for answer in body.answers])


@router.put("/contact", status_code=204)
def set_contact(me: Enrolled, body: Contact) -> None:
    """Tell the lead a name, and how to pay. Blank takes it back."""
    me.set_contact(body.contact)


@router.post("/recovery-link")
def make_recovery_link(request: Request, me: Enrolled) -> Link:
    """A link that signs this worker in anywhere. It is shown once, and replaces the last."""
    path = members.recovery_path(me.registry, me.project.name, me.worker)
    return Link(link=public_url(request) + path)


@router.delete("/session", status_code=204)
def sign_out(me: Enrolled, response: Response) -> None:
    """End the cookie, on the server too. Only a recovery link leads back."""
    members.renew(me.registry, me.project.name, me.worker, "cookie")
    response.delete_cookie(COOKIE_PREFIX + me.project.name)
