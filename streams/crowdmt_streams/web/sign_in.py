"""Puts a key into a browser's cookie, and takes it out again."""

from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import RedirectResponse, Response

from crowdmt_streams.service import keys
from crowdmt_streams.web.access import COOKIE, Fields, Reader, RuntimeOf, key_for, set_cookie

FIRST_SIGN_IN = "first sign-in"

router = APIRouter(include_in_schema=False)


def _signed_in(request: Request, secret: object) -> Response:
    key_for(request, secret)
    response = RedirectResponse("/", 303)
    set_cookie(request, response, COOKIE, str(secret))
    return response


@router.get("/sign-in")
def by_link(request: Request, runtime: RuntimeOf, api_key: str = "", once: str = "") -> Response:
    """The link that the first start prints may end up in a log, so it works only once."""
    if request.app.state.first_sign_ins.pop(keys.digest(once), False):
        api_key = keys.create(runtime, keys.Role.ADMIN, label=FIRST_SIGN_IN)
    return _signed_in(request, api_key)


@router.post("/sign-in")
def by_form(request: Request, fields: Fields) -> Response:
    if request.headers.get("sec-fetch-site", "same-origin") != "same-origin":
        raise HTTPException(403, "sign in from this server's own page")
    return _signed_in(request, str(fields.get("api_key", "")).strip())


@router.delete("/sign-in", status_code=204)
def sign_out(_: Reader, response: Response) -> None:
    response.delete_cookie(COOKIE)
