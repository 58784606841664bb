"""A worker's pages. `static/work.js` brings the tasks, so that each costs only its own text."""

from fastapi import APIRouter, Request
from fastapi.responses import RedirectResponse, Response

from crowdmt_streams.service import campaigns, labels, locales, work
from crowdmt_streams.service.languages import base_of
from crowdmt_streams.web.worker import session
from crowdmt_streams.web.worker.session import COOKIE_PREFIX, Enrolled, worker_page

MAX_PROJECTS_TRIED = 20

router = APIRouter(prefix="/work", include_in_schema=False)


@router.get("")
def latest_work(request: Request) -> Response:
    names = [name for name in reversed(request.cookies) if name.startswith(COOKIE_PREFIX)]
    for name in names[:MAX_PROJECTS_TRIED]:
        if member := session.member_of(request, name.removeprefix(COOKIE_PREFIX)):
            return RedirectResponse(f"/work/{next(reversed(member.places))}", 303)
    raise session.stranger(request)


@router.get("/{invitation}")
def tasks_page(request: Request, me: Enrolled) -> Response:
    texts = me.texts()
    if not me.member.has_accepted(texts.version):
        return worker_page(request, "terms", texts, me=me)
    protocol, names = None, list(labels.WORKING)
    if me.invitation.campaign:
        protocol = campaigns.design_of(me.project, me.campaign).protocol
        names += labels.RATING
    shown = {name: texts.label(name) for name in names}
    target = locales.language_name(base_of(me.project.created.target_language), texts.language)
    return worker_page(
        request, "tasks", texts, me=me, protocol=protocol, labels=shown, target_name=target
    )


@router.get("/{invitation}/account")
def account_page(request: Request, me: Enrolled, stopped: bool = False) -> Response:
    return worker_page(
        request,
        "account",
        me.texts(),
        me=me,
        standing=me.standing(),
        earnings=work.earnings(me.project, me.worker),
        stopped=stopped,
    )
