"""The live page of workers and progress."""

import asyncio
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse, Response
from fastapi.sse import EventSourceResponse, ServerSentEvent
from fastapi.templating import Jinja2Templates

from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service import crowd, projects
from crowdmt_streams.topology import DECIDERS
from crowdmt_streams.web.access import COOKIE, Admin, RuntimeOf, key_for

POLL_SECONDS = 0.25
WORKERS_SHOWN = 200
# A stream ends now and then, and the browser reconnects, so a revoked key soon stops seeing it.
STREAM_POLLS = 120

router = APIRouter(include_in_schema=False)
templates = Jinja2Templates(Path(__file__).parent / "templates")


def _figures(project: Project) -> dict[str, Any]:
    return {"status": projects.status(project), "workers": crowd.workers(project)[:WORKERS_SHOWN]}


@router.get("/sign-in")
def sign_in(request: Request, api_key: str = "") -> Response:
    """Moves the key from the address bar into a cookie."""
    key_for(request, api_key)
    response = RedirectResponse("./", 303)
    secure = request.url.scheme == "https"
    response.set_cookie(COOKIE, api_key, httponly=True, samesite="lax", secure=secure)
    return response


@router.get("/")
def page(request: Request, key: Admin, runtime: RuntimeOf, project: str = "") -> Response:
    names = [name for name in runtime.names() if key.opens(name)]
    shown = projects.serving(runtime, key, None, None, project or names[0]) if names else None
    context = {"names": names, **(_figures(shown) if shown else {})}
    return templates.TemplateResponse(request, "dashboard.html", context)


@router.get("/live", response_class=EventSourceResponse)
async def live(key: Admin, runtime: RuntimeOf, project: str) -> AsyncIterator[ServerSentEvent]:
    """The page's changing part, whole each time, so that a dropped connection loses nothing."""
    shown = await run_in_threadpool(projects.serving, runtime, key, None, None, project)
    sent = None
    for _ in range(STREAM_POLLS):
        version = (shown.journal.end(), [shown.mark(role) for role in DECIDERS])
        if version != sent:
            sent = version
            figures = await run_in_threadpool(_figures, shown)
            html = templates.get_template("figures.html").render(figures)
            yield ServerSentEvent(data=html, retry=500)
        await asyncio.sleep(POLL_SECONDS)
