"""Puts the `router` of every module here together, with the limits and errors that they share."""

import importlib
import logging
import pkgutil
import time
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from crowdmt import __version__
from crowdmt.errors import CrowdmtError, InputError
from crowdmt_streams import web
from crowdmt_streams.runtime.base import Runtime
from crowdmt_streams.runtime.metrics import REQUEST_SECONDS
from crowdmt_streams.service import keys
from crowdmt_streams.service.books import NotFoundError
from crowdmt_streams.web.access import Reader
from crowdmt_streams.web.pages import page
from crowdmt_streams.web.rates import Tally

MAX_BODY_BYTES = 1024 * 1024
BUSIEST = ".worker.api"
SAFETY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; "
        "frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
}

log = logging.getLogger(__name__)


def create_app(runtime: Runtime, public_url: str | None = None, sign_in_once: str = "") -> FastAPI:
    """`sign_in_once` is a secret that /sign-in exchanges, once, for an admin key."""
    app = FastAPI(
        title="crowdmt",
        version=__version__,
        openapi_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    app.state.runtime = runtime
    app.state.public_url = public_url
    app.state.first_sign_ins = {keys.digest(sign_in_once): True} if sign_in_once else {}
    app.state.rates = Tally()
    modules = [module.name for module in pkgutil.walk_packages(web.__path__, f"{web.__name__}.")]
    # Routes are tried in turn, so the busiest go first.
    for name in sorted(modules, key=lambda name: not name.endswith(BUSIEST)):
        if router := getattr(importlib.import_module(name), "router", None):
            app.include_router(router)
    app.add_api_route("/health", _health, summary="The server is alive. It needs no key.")
    app.add_api_route("/openapi.json", _openapi, include_in_schema=False)
    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"))
    for kind in (CrowdmtError, OSError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _explain)
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=MAX_BODY_BYTES)
    app.add_middleware(GZipMiddleware, minimum_size=2000, compresslevel=3)
    app.add_middleware(_with_headers_and_timing)
    return app


async def _health() -> dict[str, str]:
    return {"status": "ok"}


def _openapi(request: Request, _: Reader) -> Response:
    return JSONResponse(request.app.openapi())


async def _explain(request: Request, error: Exception) -> Response:
    status, message = 400 if isinstance(error, InputError) else 503, str(error)
    if isinstance(error, NotFoundError):
        status = 404
    elif isinstance(error, OSError):
        # Most often a full disk. The path is for the log alone.
        log.error("A request failed: %s", error)
        message = f"the server could not use a file: {error.strerror or 'see its log'}"
    elif isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    elif isinstance(error, RequestValidationError):
        faults = (f"{'.'.join(map(str, f['loc'][1:]))}: {f['msg']}" for f in error.errors()[:5])
        status, message = 400, f"invalid request: {'; '.join(faults)}"
    # A message may quote input that is not valid Unicode.
    message = message.encode(errors="replace").decode()
    response: Response
    if request.headers.get("accept", "").startswith("text/html"):
        response = page(request, "error.html", status=status, message=message, code=status)
    else:
        response = JSONResponse({"error": message}, status)
    response.headers.update(getattr(error, "headers", None) or {})
    return response


def _with_headers_and_timing(app: ASGIApp) -> ASGIApp:
    async def handle(scope: Scope, receive: Receive, send: Send) -> None:
        started = time.monotonic()

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(SAFETY_HEADERS)
                is_static = scope["path"].startswith("/static/")
                headers.setdefault("Cache-Control", "max-age=600" if is_static else "no-store")
                route = getattr(scope.get("route"), "path", "other")
                REQUEST_SECONDS.labels(route, message["status"]).observe(time.monotonic() - started)
            await send(message)

        await app(scope, receive, send_with_headers)

    return handle
