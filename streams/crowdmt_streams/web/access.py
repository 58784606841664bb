"""Who is asking, and what they may do."""

from collections.abc import Callable
from typing import Annotated, Any

import orjson
from fastapi import Depends, HTTPException, Request

from crowdmt_streams.runtime.base import Runtime
from crowdmt_streams.service import keys
from crowdmt_streams.service.keys import Key, Role

COOKIE = "crowdmt_key"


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


def key_for(request: Request, secret: object) -> Key:
    key = None
    if isinstance(secret, str):
        started_with = request.app.state.sign_in_keys.get(keys.digest(secret))
        key = started_with or keys.look_up(request.app.state.runtime, secret)
    if key is None:
        raise HTTPException(
            401,
            "this needs a valid API key; make one with `crowdmt key create`",
            {"WWW-Authenticate": "Bearer"},
        )
    return key


def needs(role: Role) -> Callable[..., Key]:
    def check(request: Request, fields: Fields) -> Key:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        # Another site can make a browser send its cookie, so the cookie only ever reads.
        cookie = request.cookies.get(COOKIE) if request.method == "GET" else None
        bearer = token.strip() if scheme.lower() == "bearer" else None
        key = key_for(request, bearer or fields.get("api_key") or cookie)
        if not key.has_role(role):
            raise HTTPException(403, f"this needs a key with the {role} role")
        return key

    return check


Reader = Annotated[Key, Depends(needs(Role.READER))]
Editor = Annotated[Key, Depends(needs(Role.EDITOR))]
Admin = Annotated[Key, Depends(needs(Role.ADMIN))]
