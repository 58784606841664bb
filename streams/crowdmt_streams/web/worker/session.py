"""Which worker is asking. A browser has a cookie for each project that it works in."""

from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse
from fastapi.security import APIKeyCookie

from crowdmt_streams.runtime.embedded import EmbeddedRuntime
from crowdmt_streams.service import invitations, members
from crowdmt_streams.service.enrolment import Enrolment
from crowdmt_streams.service.members import Member
from crowdmt_streams.service.wording import Wording
from crowdmt_streams.web import rates
from crowdmt_streams.web.access import OWN_PAGE_HEADER, cookie_of, set_cookie
from crowdmt_streams.web.pages import page

COOKIE_PREFIX = "crowdmt_worker_"
ATTEMPT_COOKIE = "crowdmt_joining"

COOKIE_SCHEME = APIKeyCookie(
    name=f"{COOKIE_PREFIX}PROJECT",
    scheme_name="worker",
    description=f"Set on joining. Any request but GET also needs the header {OWN_PAGE_HEADER}.",
    auto_error=False,
)


def secret_of(request: Request, project: str) -> str | None:
    return cookie_of(request, COOKIE_PREFIX + project)


def member_of(request: Request, project: str) -> Member | None:
    registry = request.app.state.runtime.registry
    member = members.holding(registry, secret_of(request, project), "cookie")
    return member if member and member.project == project else None


def sign_in(request: Request, response: Response, project: str, secret: str) -> None:
    set_cookie(request, response, COOKIE_PREFIX + project, secret)
    response.delete_cookie(ATTEMPT_COOKIE)


def stranger(request: Request) -> HTTPException:
    rates.count_stranger(request)
    return HTTPException(401, "open your invitation link, or your recovery link, again")


def _find_enrolment(request: Request, invitation: str) -> Enrolment:
    runtime = request.app.state.runtime
    found = invitations.with_id(runtime.registry, invitation)
    member = member_of(request, found.project) if found else None
    if not found or not member or found.id not in member.places:
        raise stranger(request)
    rates.count(request, rates.PER_WORKER, member.worker)
    return Enrolment(runtime.registry, runtime.project(found.project), found, member)


async def _enrolment(
    request: Request, invitation: str, _: Annotated[object, Depends(COOKIE_SCHEME)]
) -> Enrolment:
    # Going to a thread and back costs several times as much as the look-up.
    if isinstance(request.app.state.runtime, EmbeddedRuntime):
        return _find_enrolment(request, invitation)
    return await run_in_threadpool(_find_enrolment, request, invitation)


Enrolled = Annotated[Enrolment, Depends(_enrolment)]


def worker_page(request: Request, template: str, texts: Wording, **context: Any) -> HTMLResponse:
    """Its template gets the lead's `texts`, and `say`, which gives a label."""
    return page(request, f"worker/{template}.html", texts=texts, say=texts.label, **context)
