"""The lead's side: invitations, what workers are told, and recovery links."""

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel

from crowdmt_streams.service import campaigns, invitations, labels, locales, members, wording
from crowdmt_streams.service.invitations import Conditions, Report
from crowdmt_streams.service.wording import Version, Wording
from crowdmt_streams.web.access import RuntimeOf, public_url
from crowdmt_streams.web.opening import PREFIX, AdminProject
from crowdmt_streams.web.pages import page
from crowdmt_streams.web.worker.api import Link

router = APIRouter(tags=["inviting"])


class Worker(BaseModel):
    worker: str


@router.get(PREFIX + "/invitations")
def list_invitations(request: Request, opened: AdminProject, runtime: RuntimeOf) -> list[Report]:
    """Every invitation, with its link and how many have joined."""
    found = invitations.listing(runtime.registry, opened)
    return [invitations.report(opened, each, public_url(request)) for each in found]


@router.post(PREFIX + "/invitations")
def invite(request: Request, opened: AdminProject, runtime: RuntimeOf, body: Conditions) -> Report:
    """Make an invitation. Regions and languages are codes or English names."""
    made = invitations.create(runtime.registry, opened, body)
    return invitations.report(opened, made, public_url(request))


@router.delete(PREFIX + "/invitations/{invitation}", status_code=204)
def revoke(opened: AdminProject, runtime: RuntimeOf, invitation: str) -> None:
    """Nobody more can join, and those who have get no new task. Their pay stands."""
    invitations.revoke(runtime.registry, opened, invitation)


@router.get(PREFIX + "/wording")
def current_wording(opened: AdminProject, runtime: RuntimeOf) -> Wording:
    """The workers' instructions, terms, licence, and the labels that were replaced."""
    return wording.current(runtime.registry, opened.name)


@router.patch(PREFIX + "/wording")
def change_wording(opened: AdminProject, runtime: RuntimeOf, body: Wording) -> Wording:
    """Replace the fields given. Workers must accept new terms before their next task."""
    return wording.change(runtime.registry, opened.name, body)


@router.get(PREFIX + "/wording/labels")
def default_labels(_: AdminProject) -> dict[str, str]:
    """Every label's name, with its English text."""
    return labels.DEFAULTS


@router.get(PREFIX + "/wording/versions")
def versions(opened: AdminProject, runtime: RuntimeOf) -> list[Version]:
    """Every version of the terms and the licence, the oldest first."""
    return wording.versions(runtime.registry, opened.name)


@router.post(PREFIX + "/recovery-links")
def let_back_in(request: Request, opened: AdminProject, runtime: RuntimeOf, body: Worker) -> Link:
    """A new recovery link for a worker. Whoever has it can work, and see pay, as that worker."""
    path = members.recovery_path(runtime.registry, opened.name, body.worker)
    return Link(link=public_url(request) + path)


@router.get("/p/{project}/invite", include_in_schema=False)
def invite_page(request: Request, opened: AdminProject, runtime: RuntimeOf) -> Response:
    return page(
        request,
        "worker/invite.html",
        opened,
        invitations=list_invitations(request, opened, runtime),
        is_local=request.app.state.public_url is None
        and request.url.hostname in ("localhost", "127.0.0.1", "::1"),
        defaults=Conditions(),
        chosen=request.query_params.get("campaign"),
        campaigns=[c.campaign for c in campaigns.listing(opened) if c.status == "collecting"],
        texts=current_wording(opened, runtime),
        versions=versions(opened, runtime),
        groups=labels.GROUPS,
        regions=locales.regions(),
        language_name=locales.language_name,
    )
