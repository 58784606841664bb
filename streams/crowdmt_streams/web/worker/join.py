"""Joining by an invitation, and coming back by a recovery link. The link stands in for a key."""

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from pydantic import BaseModel, Field

from crowdmt_streams.service import invitations, joining, keys, locales, members, wording
from crowdmt_streams.web import rates
from crowdmt_streams.web.access import OWN_PAGE_HEADER, RuntimeOf, cookie_of, set_cookie
from crowdmt_streams.web.worker import session

router = APIRouter(tags=["joining"], dependencies=[Depends(rates.count_stranger)])


class Joining(joining.Application):
    token: str = Field(description="The last part of the invitation link.")


class Recovery(BaseModel):
    token: str = Field(description="The last part of the recovery link.")


class Joined(BaseModel):
    worker: str
    invitation: str = Field(description="Their pages are under /work/, and their API /api/work/.")


def _require_own_page(request: Request) -> None:
    # Another site could otherwise sign a visitor in as a worker of its choosing.
    if OWN_PAGE_HEADER not in request.headers:
        raise HTTPException(400, f"send the header {OWN_PAGE_HEADER}, with any value")


@router.get("/api/join/{token}")
def offer(runtime: RuntimeOf, token: str) -> joining.Offer:
    """What an invitation offers, and the terms to accept."""
    invitation = invitations.with_token(runtime.registry, token)
    return joining.offer(runtime.registry, runtime.project(invitation.project), invitation)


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
    project = runtime.project(invitation.project)
    offered = joining.offer(runtime.registry, project, invitation)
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
