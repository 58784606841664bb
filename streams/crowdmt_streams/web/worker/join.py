"""Joining by an invitation, and coming back by a recovery link. The link stands in for a key."""

from decimal import Decimal

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from pydantic import BaseModel, Field

from crowdmt.pay.money import to_decimal
from crowdmt_streams.events.money import PaySettings
from crowdmt_streams.events.tasks import TaskSettings
from crowdmt_streams.runtime.base import Runtime
from crowdmt_streams.service import (
    campaigns,
    invitations,
    joining,
    keys,
    labels,
    locales,
    members,
    settings,
    wording,
)
from crowdmt_streams.service.invitations import Invitation
from crowdmt_streams.web import rates
from crowdmt_streams.web.access import OWN_PAGE_HEADER, RuntimeOf, cookie_of, set_cookie
from crowdmt_streams.web.worker import session

router = APIRouter(tags=["joining"], dependencies=[Depends(rates.count_stranger)])


class Offer(BaseModel):
    source_language: str
    target_language: str
    is_rating: bool
    has_entry_test: bool
    currency: str
    rates: dict[str, Decimal] = Field(description="Pay, by the label that names its unit.")
    max_tasks: int | None
    needs_region: bool
    languages: list[str] = Field(description="Those to ask about.")
    version: str = Field(description="Of the terms and the licence in `wording`.")
    wording: wording.Wording


class Joining(joining.Application):
    token: str = Field(description="The last part of the invitation link.")


class Recovery(BaseModel):
    token: str = Field(description="The last part of the recovery link.")


class Joined(BaseModel):
    worker: str
    invitation: str = Field(description="Their pages are under /work/, and their API /api/work/.")


def _offer(runtime: Runtime, invitation: Invitation) -> Offer:
    project = runtime.project(invitation.project)
    pay = settings.current(project, PaySettings)
    texts = wording.current(runtime.registry, project.name)
    prices = {"per-task": pay.rate_per_task, "per-word": pay.rate_per_word}
    has_test = settings.current(project, TaskSettings).entry_answers > 0
    if invitation.campaign:
        design = campaigns.design_of(project, invitation.campaign)
        prices, has_test = {"per-rating": to_decimal(design.pay)}, bool(design.qualification)
    return Offer(
        source_language=project.created.source_language,
        target_language=project.created.target_language,
        is_rating=bool(invitation.campaign),
        has_entry_test=has_test,
        currency=pay.currency,
        rates={unit: price for unit, price in prices.items() if price},
        max_tasks=invitation.max_tasks,
        needs_region=bool(invitation.regions),
        languages=joining.languages_to_offer(project, invitation),
        version=texts.version,
        wording=texts.model_copy(update={"labels": labels.DEFAULTS | texts.labels}),
    )


def _require_own_page(request: Request) -> None:
    # Another site could otherwise sign a visitor in as a worker of its choosing.
    if OWN_PAGE_HEADER not in request.headers:
        raise HTTPException(400, f"send the header {OWN_PAGE_HEADER}, with any value")


@router.get("/api/join/{token}")
def offer(runtime: RuntimeOf, token: str) -> Offer:
    """What an invitation offers, and the terms to accept."""
    return _offer(runtime, invitations.with_token(runtime.registry, token))


@router.post("/api/join")
def join(request: Request, response: Response, runtime: RuntimeOf, body: Joining) -> Joined:
    """Become a worker, and get their cookie. Send the header X-Crowdmt-Page, with any value."""
    invitation = invitations.with_token(runtime.registry, body.token)
    _require_own_page(request)
    member, secret = joining.join(
        runtime.registry,
        runtime.project(invitation.project),
        invitation,
        body,
        session.secret_of(request, invitation.project),
        cookie_of(request, session.ATTEMPT_COOKIE),
    )
    session.sign_in(request, response, member.project, secret)
    return Joined(worker=member.worker, invitation=invitation.id)


@router.post("/api/join/again")
def recover(request: Request, response: Response, runtime: RuntimeOf, body: Recovery) -> Joined:
    """Get a new cookie for a recovery link's worker. Their last cookie stops working."""
    member = members.recovering(runtime.registry, body.token)
    _require_own_page(request)
    secret = members.renew(runtime.registry, member.project, member.worker, "cookie")
    session.sign_in(request, response, member.project, secret)
    return Joined(worker=member.worker, invitation=next(reversed(member.places)))


@router.get("/join/{token}", include_in_schema=False)
def join_page(request: Request, runtime: RuntimeOf, token: str) -> Response:
    invitation = invitations.with_token(runtime.registry, token)
    project, offered = runtime.project(invitation.project), _offer(runtime, invitation)
    member = session.member_of(request, project.name)
    platform_id = request.query_params.get(invitation.platform_parameter or "", "").strip()
    response = session.worker_page(
        request,
        "join",
        offered.wording,
        offer=offered,
        token=token,
        platform_id=platform_id,
        obstacle=joining.obstacle(runtime.registry, project, invitation, platform_id, member),
        own_place=invitation.id if member and invitation.id in member.places else None,
        regions=locales.regions(offered.wording.language),
        language_name=lambda code: locales.language_name(code, offered.wording.language),
    )
    if session.ATTEMPT_COOKIE not in request.cookies:
        set_cookie(request, response, session.ATTEMPT_COOKIE, keys.new_secret())
    return response


@router.get("/join/again/{token}", include_in_schema=False)
def recovery_page(request: Request, runtime: RuntimeOf, token: str) -> Response:
    """It takes a tap, since chat programs open the links that are pasted into them."""
    member = members.recovering(runtime.registry, token)
    texts = wording.current(runtime.registry, member.project)
    return session.worker_page(request, "again", texts, token=token, worker=member.worker)
