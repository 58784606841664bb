"""Doubtful sentences with their answers side by side, and the lead's word on them."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.responses import Response
from pydantic import BaseModel, Field

from crowdmt.errors import InputError
from crowdmt.limits import MAX_TEXT_CHARACTERS
from crowdmt_streams.service import review, verdicts
from crowdmt_streams.web.lead.fields import Limit, Name, Number, Reason
from crowdmt_streams.web.opening import PREFIX, AdminProject
from crowdmt_streams.web.pages import page
from crowdmt_streams.web.shapes import shape

SENTENCES_SHOWN = 10

router = APIRouter(tags=["reviewing"])

Below = Annotated[
    float | None, Query(ge=0, le=1, description="By default, the confidence that stops buying.")
]


class Choice(BaseModel):
    """With neither `answer` nor `translation`, the sentence is left to the crowd again."""

    sentence_id: Name
    answer: Number | None = None
    translation: str | None = Field(None, max_length=MAX_TEXT_CHARACTERS)


class Work(BaseModel):
    answers: list[Number] = []
    worker: Name | None = Field(None, description="All of this worker's answers.")
    grants: list[Number] = Field([], description="Rating pages.")
    rater: Name | None = Field(None, description="All of this worker's rating pages.")


class Rejection(Work):
    reason: Reason = Field(description="The worker sees it.")


@router.get(f"{PREFIX}/doubtful", response_model=shape(list[review.Sentence]))
def doubtful(opened: AdminProject, limit: Limit = 20, below: Below = None) -> list[review.Sentence]:
    """The least certain translations for which no more answers are being bought."""
    return review.doubtful(opened, limit, below)


@router.get(f"{PREFIX}/sentence", response_model=shape(review.Sentence))
def sentence(opened: AdminProject, sentence_id: Name) -> review.Sentence:
    """A sentence with its translation and every answer."""
    return review.sentence(opened, sentence_id)


@router.post(f"{PREFIX}/sentence/choice", response_model=shape(review.Sentence))
def choose(opened: AdminProject, body: Choice) -> review.Sentence:
    """Settle a sentence with one of its answers or a text, whatever comes later."""
    if body.answer is not None and body.translation is not None:
        raise InputError("give an answer or a translation, not both")
    choice = body.translation if body.answer is None else body.answer
    return review.choose(opened, body.sentence_id, choice)


@router.post(f"{PREFIX}/answers/approve", response_model=shape(verdicts.Reviewed))
def approve(opened: AdminProject, body: Work) -> verdicts.Reviewed:
    """Lift a rejection, and pay late work that the budget had declined."""
    return verdicts.approve(opened, **body.model_dump())


@router.post(f"{PREFIX}/answers/reject", response_model=shape(verdicts.Reviewed))
def reject(opened: AdminProject, body: Rejection) -> verdicts.Reviewed:
    """The work stops counting, and its pay is taken back unless that was paid out."""
    return verdicts.reject(opened, **body.model_dump())


@router.get("/p/{project}/review", include_in_schema=False)
def review_page(
    request: Request, opened: AdminProject, sentence: Name | None = None, below: Below = None
) -> Response:
    doubts = review.doubtful(opened, SENTENCES_SHOWN, below)
    return page(
        request,
        "lead/review.html",
        opened,
        named=review.sentence(opened, sentence) if sentence else None,
        doubts=[each for each in doubts if each.sentence_id != sentence],
        below=below,
    )
