"""The page that translates, and shows an editor why. `translating` has its API."""

from fastapi import APIRouter, Request
from fastapi.responses import Response

from crowdmt.limits import MAX_TEXT_CHARACTERS
from crowdmt_streams.service.keys import Role
from crowdmt_streams.service.translation import MAX_SEGMENT_CHARACTERS
from crowdmt_streams.web.access import Reader
from crowdmt_streams.web.opening import ReadProject
from crowdmt_streams.web.pages import page

router = APIRouter(include_in_schema=False)


@router.get("/p/{project}/audit")
def audit_page(request: Request, key: Reader, opened: ReadProject) -> Response:
    audits = key.has_role(Role.EDITOR)
    longest = MAX_SEGMENT_CHARACTERS if audits else MAX_TEXT_CHARACTERS
    return page(request, "audit.html", opened, audits=audits, longest=longest)
