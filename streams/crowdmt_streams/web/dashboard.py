"""The live page of workers and progress."""

from collections.abc import AsyncIterator
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import Response
from fastapi.sse import EventSourceResponse, ServerSentEvent

from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service import crowd, projects
from crowdmt_streams.web.access import Admin, RuntimeOf
from crowdmt_streams.web.live import follow
from crowdmt_streams.web.pages import fragment, page

WORKERS_SHOWN = 200

router = APIRouter(include_in_schema=False)


def _figures(project: Project) -> dict[str, Any]:
    return {"counts": projects.status(project), "workers": crowd.workers(project)[:WORKERS_SHOWN]}


@router.get("/")
def dashboard(request: Request, key: Admin, runtime: RuntimeOf, project: str = "") -> Response:
    names = [name for name in runtime.names() if key.opens(name)]
    shown = projects.serving(runtime, key, None, None, project or names[0]) if names else None
    return page(request, "dashboard.html", shown, tabs=[], **(_figures(shown) if shown else {}))


@router.get("/live", response_class=EventSourceResponse)
async def live(key: Admin, runtime: RuntimeOf, project: str) -> AsyncIterator[ServerSentEvent]:
    shown = projects.serving(runtime, key, None, None, project)
    async for event in follow(
        shown, "figures", lambda: fragment("figures.html", **_figures(shown))
    ):
        yield event
