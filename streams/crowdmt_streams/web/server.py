"""Runs the web app, with the agents working beside it."""

import gc
import signal
import socket
import sys
from collections.abc import Callable

import uvicorn

from crowdmt.errors import CrowdmtError
from crowdmt_streams.runtime.background import working_in_background
from crowdmt_streams.runtime.base import Runtime
from crowdmt_streams.runtime.metrics import monitoring
from crowdmt_streams.service import address, keys
from crowdmt_streams.topology import ROLES
from crowdmt_streams.web.app import create_app

SHUTDOWN_SECONDS = 2
# A request gives the GIL up at every query, and each time waits this long behind a busy agent.
SWITCH_SECONDS = 0.0005
YOUNG_OBJECTS = 20_000


def serve(
    runtime: Runtime,
    host: str,
    port: int,
    announce: Callable[[str], None],
    monitor_at: tuple[str, int] | None = None,
    public_url: str | None = None,
) -> None:
    """Serve until interrupted. `announce` gets a link, which signs in if no admin key exists."""
    ipv6 = ":" in host
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ipv6 else socket.AF_INET, backlog=2048
        )
    except OSError as error:
        raise CrowdmtError(f"cannot serve on {host}, port {port}: {error.strerror}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    secret = "" if keys.server_admins(runtime) else keys.new_secret()
    runtime.start_serving()
    app = create_app(runtime, public_url, secret)
    # No access log: clients put keys in query strings.
    config = uvicorn.Config(
        app, access_log=False, log_level="warning", timeout_graceful_shutdown=SHUTDOWN_SECONDS
    )
    # uvicorn raises the signal again once it has stopped; ignoring it lets snapshots be saved.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: None)
    with listener, monitoring(runtime, monitor_at), working_in_background(runtime, ROLES.values()):
        shown = "127.0.0.1" if host == "0.0.0.0" else f"[{host}]" if ipv6 else host
        url = public_url or f"http://{shown}:{listener.getsockname()[1]}"
        address.remember(runtime.registry, url)
        announce(f"{url}/sign-in?once={secret}" if secret else f"{url}/")
        _favour_latency()
        uvicorn.Server(config).run([listener])


def _favour_latency() -> None:
    sys.setswitchinterval(SWITCH_SECONDS)
    # A full collection would otherwise stop every request while it walks the imported modules.
    gc.freeze()
    gc.set_threshold(YOUNG_OBJECTS)
