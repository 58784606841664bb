"""The lead's pages for campaigns of human evaluation."""

from fastapi import APIRouter, Request
from fastapi.responses import FileResponse, Response

from crowdmt.evaluation.protocols import DEFAULT_METHOD, PROTOCOLS
from crowdmt_streams.events.evaluation import MAX_ROUNDS
from crowdmt_streams.runtime.project import Project
from crowdmt_streams.service import campaign_page, campaign_report, campaigns, money
from crowdmt_streams.web.campaigns import Campaign, Method
from crowdmt_streams.web.live import follow
from crowdmt_streams.web.opening import AdminProject
from crowdmt_streams.web.pages import fragment, page, paths

router = APIRouter(prefix="/p/{project}/campaigns", include_in_schema=False)


def _rankings(project: Project) -> str:
    listed = campaigns.listing(project)[::-1]
    return fragment("campaign_rankings.html", campaigns=listed, **paths(project))


@router.get("")
def campaigns_page(request: Request, opened: AdminProject) -> Response:
    return page(request, "campaigns.html", opened, campaigns=campaigns.listing(opened)[::-1])


@router.get("/live")
async def live_rankings(opened: AdminProject) -> Response:
    return follow(opened, "campaign rankings", lambda: _rankings(opened))


@router.get("/new")
def new_campaign_page(request: Request, opened: AdminProject) -> Response:
    return page(
        request,
        "campaign_new.html",
        opened,
        protocols=PROTOCOLS,
        max_rounds=MAX_ROUNDS,
        money=money.summary(opened),
    )


@router.get("/report")
def report_page(
    request: Request, opened: AdminProject, name: Campaign, method: Method = DEFAULT_METHOD
) -> Response:
    report = campaign_report.report(opened, name, method)
    return page(
        request,
        "campaign_report.html",
        opened,
        report=report,
        body=campaign_page.fragment(report, f"/p/{opened.name}/workers/one"),
        money=money.summary(opened),
        design=campaigns.design_of(opened, name),
    )


@router.get("/report.css")
def report_stylesheet(_: AdminProject) -> Response:
    return FileResponse(campaign_page.STYLESHEET, media_type="text/css")
