"""Who is asking, and what they may do."""

from collections.abc import Callable
from typing import Annotated, Any

import orjson
from fastapi import Depends, HTTPException, Request, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from crowdmt_streams.runtime.base import Runtime
from crowdmt_streams.service import keys
from crowdmt_streams.service.keys import Key, Role
from crowdmt_streams.web import rates

COOKIE = "crowdmt_key"
COOKIE_SECONDS = 365 * 24 * 60 * 60
OWN_PAGE_HEADER = "x-crowdmt-page"


async def runtime_of(request: Request) -> Runtime:
    runtime: Runtime = request.app.state.runtime
    return runtime


async def fields_of(request: Request) -> dict[str, Any]:
    """The request's fields, from its query and its form or JSON body, as MT clients send them."""
    fields: dict[str, Any] = dict(request.query_params)
    if "json" in request.headers.get("content-type", ""):
        try:
            return fields | orjson.loads(await request.body() or b"{}")  # type: ignore[no-any-return]
        except (orjson.JSONDecodeError, TypeError):
            raise HTTPException(400, "the body is not a JSON object") from None
    form = await request.form(max_files=0)
    return fields | {name: v if len(v := form.getlist(name)) > 1 else v[0] for name in form}


RuntimeOf = Annotated[Runtime, Depends(runtime_of)]
Fields = Annotated[dict[str, Any], Depends(fields_of)]


def cookie_of(request: Request, name: str) -> str | None:
    """A cookie, unless another site may have made the browser send it to change something.

    Only our own scripts can set the header, since no other origin is allowed to.
    """
    trusted = request.method in ("GET", "HEAD") or OWN_PAGE_HEADER in request.headers
    return request.cookies.get(name) if trusted else None


def set_cookie(request: Request, response: Response, name: str, value: str) -> None:
    secure = public_url(request).startswith("https:")
    response.set_cookie(name, value, COOKIE_SECONDS, httponly=True, samesite="lax", secure=secure)


def public_url(request: Request) -> str:
    """Where other people reach this server, for links; with no final slash."""
    return str(request.app.state.public_url or request.base_url).rstrip("/")


def key_for(request: Request, secret: object) -> Key:
    key = keys.look_up(request.app.state.runtime, secret) if isinstance(secret, str) else None
    if key is None:
        rates.count_stranger(request)
        raise HTTPException(
            401,
            "this needs a valid API key; make one with `crowdmt key create`",
            {"WWW-Authenticate": "Bearer"},
        )
    rates.count(request, rates.PER_KEY, key.id)
    request.state.key = key
    return key


async def _secret(
    request: Request,
    bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))],
) -> object:
    if bearer:
        return bearer.credentials
    # Uploads are under /api, and their bodies are not read until the key is known to be good.
    in_body = request.method == "POST" and not request.url.path.startswith("/api/")
    fields = await fields_of(request) if in_body else request.query_params
    return fields.get("api_key") or cookie_of(request, COOKIE)


def needs(role: Role) -> Callable[..., Key]:
    def check(request: Request, secret: Annotated[object, Depends(_secret)]) -> Key:
        key = key_for(request, secret)
        if not key.has_role(role):
            raise HTTPException(403, f"this needs a key with the {role} role")
        return key

    return check


Reader = Annotated[Key, Depends(needs(Role.READER))]
Editor = Annotated[Key, Depends(needs(Role.EDITOR))]
Admin = Annotated[Key, Depends(needs(Role.ADMIN))]


def _runs_the_server(key: Admin) -> Key:
    if not key.runs_the_server:
        raise HTTPException(403, "this needs an admin key that is not limited to one project")
    return key


ServerAdmin = Annotated[Key, Depends(_runs_the_server)]
