"""Puts the `router` of every module here together, with the limits and errors that they share."""

import importlib
import pkgutil
import time
from collections.abc import Mapping
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from crowdmt import __version__
from crowdmt.errors import CrowdmtError, InputError
from crowdmt_streams import web
from crowdmt_streams.runtime.base import Runtime
from crowdmt_streams.runtime.metrics import REQUEST_SECONDS
from crowdmt_streams.service.keys import Key

MAX_BODY_BYTES = 1024 * 1024
SAFETY_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
}


def create_app(runtime: Runtime, sign_in_keys: Mapping[str, Key]) -> FastAPI:
    """`sign_in_keys`, by their digests, hold only while this process runs."""
    app = FastAPI(title="crowdmt", version=__version__, openapi_url=None)
    app.state.runtime = runtime
    app.state.sign_in_keys = sign_in_keys
    for module in pkgutil.walk_packages(web.__path__, f"{web.__name__}."):
        if router := getattr(importlib.import_module(module.name), "router", None):
            app.include_router(router)
    app.add_api_route("/health", _health)
    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"))
    app.add_exception_handler(CrowdmtError, _explain)
    app.add_exception_handler(RequestValidationError, _explain)
    app.add_exception_handler(HTTPException, _explain)
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=MAX_BODY_BYTES)
    app.add_middleware(_with_headers_and_timing)
    return app


async def _health() -> dict[str, str]:
    return {"status": "ok"}


async def _explain(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    if isinstance(error, RequestValidationError):
        faults = (f"{'.'.join(map(str, f['loc']))}: {f['msg']}" for f in error.errors()[:5])
        return JSONResponse({"error": f"invalid request: {'; '.join(faults)}"}, 400)
    return JSONResponse({"error": str(error)}, 400 if isinstance(error, InputError) else 503)


def _with_headers_and_timing(app: ASGIApp) -> ASGIApp:
    async def handle(scope: Scope, receive: Receive, send: Send) -> None:
        started = time.monotonic()

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(SAFETY_HEADERS)
                route = getattr(scope.get("route"), "path", "other")
                REQUEST_SECONDS.labels(route, message["status"]).observe(time.monotonic() - started)
            await send(message)

        await app(scope, receive, send_with_headers)

    return handle
