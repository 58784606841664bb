"""The live page of a project's workers, money and quality."""

from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import Response
from pydantic import Field

from crowdmt_streams.runtime.base import Runtime
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service import dashboard, invitations, projects
from crowdmt_streams.web.access import RuntimeOf
from crowdmt_streams.web.lead import charts
from crowdmt_streams.web.live import follow
from crowdmt_streams.web.opening import PREFIX, AdminProject
from crowdmt_streams.web.pages import fragment, page, paths
from crowdmt_streams.web.shapes import shape

router = APIRouter(tags=["dashboard"])


class Status(shape(dashboard.Counts), extra="allow"):  # type: ignore[misc, call-arg]
    """The optional counts come once their agent has had some work."""

    project: str
    source: str
    target: str
    position: int = Field(description="Of the journal's last entry.")
    open_tasks: int = 0
    dev_pairs: int = 0
    test_pairs: int = 0
    campaigns: int = 0
    ratings: int = 0
    lag: dict[str, int] = Field(description="By agent.")


@router.get(f"{PREFIX}/status", response_model=Status, response_model_exclude_unset=True)
def status(opened: AdminProject) -> dict[str, Any]:
    """Counts, and how many entries each agent has yet to answer."""
    return projects.status(opened)


@router.get(f"{PREFIX}/dashboard", response_model=shape(dashboard.Dashboard))
def figures(opened: AdminProject, exact: bool = False) -> dashboard.Dashboard:
    """All that the dashboard shows. Unless `exact`, a large project's costly figures may lag."""
    return dashboard.figures(opened, exact=exact)


def _shown(runtime: Runtime, project: Project) -> dict[str, Any]:
    shown = dashboard.figures(project)
    has_invited = bool(shown.counts.answers or invitations.listing(runtime.registry, project))
    return {"figures": shown, "charts": charts, "has_invited": has_invited}


@router.get("/p/{project}", include_in_schema=False)
def dashboard_page(request: Request, opened: AdminProject, runtime: RuntimeOf) -> Response:
    return page(request, "lead/dashboard.html", opened, **_shown(runtime, opened))


@router.get("/p/{project}/live", include_in_schema=False)
async def live(opened: AdminProject, runtime: RuntimeOf) -> Response:
    def render() -> str:
        return fragment("lead/figures.html", **paths(opened), **_shown(runtime, opened))

    return follow(opened, "dashboard", render)
