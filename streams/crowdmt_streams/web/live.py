"""Pushes a part of a page to the browser whenever the project changes."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

from fastapi.concurrency import run_in_threadpool
from fastapi.sse import EventSourceResponse, format_sse_event

from crowdmt_streams.runtime.project import Project
from crowdmt_streams.topology import DECIDERS

POLL_SECONDS = 0.1
RENDER_EVERY_SECONDS = 0.5
# Some figures, such as the last hour's, change with no event.
AGEING_SECONDS = 5
# A stream ends now and then, and the browser reconnects, so a revoked key soon stops seeing it.
STREAM_SECONDS = 30
RECONNECT_MS = 300
# The event loop may wake a sleeper this much too soon.
TIMER_SECONDS = 0.002


@dataclass
class _Part:
    """Rendered once, however many browsers show it."""

    event: bytes = b""
    version: object = None
    checked: float = 0.0
    rendered: float = 0.0
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    def refresh(self, project: Project, render: Callable[[], str]) -> None:
        marks = [project.mark(role).applied for role in DECIDERS]
        version = (project.journal.end(), marks, time.monotonic() // AGEING_SECONDS)
        if version != self.version:
            self.rendered = time.monotonic()
            self.event = format_sse_event(data_str=json.dumps(render()), retry=RECONNECT_MS)
            self.version = version
        self.checked = time.monotonic()

    def seconds_fresh(self) -> float:
        due = max(self.checked + POLL_SECONDS, self.rendered + RENDER_EVERY_SECONDS)
        return due - time.monotonic()


_parts: WeakValueDictionary[tuple[Project, str], _Part] = WeakValueDictionary()


def follow(project: Project, name: str, render: Callable[[], str]) -> EventSourceResponse:
    """The part is sent whole each time, so that a dropped connection loses nothing.

    Everyone who follows the same `name` sees the same HTML.
    """
    events = _events(_parts.setdefault((project, name), _Part()), project, render)
    # The header keeps nginx from holding events back.
    return EventSourceResponse(events, headers={"X-Accel-Buffering": "no"})


async def _events(part: _Part, project: Project, render: Callable[[], str]) -> AsyncIterator[bytes]:
    sent, closing = b"", time.monotonic() + STREAM_SECONDS
    while time.monotonic() < closing:
        async with part.lock:
            if part.seconds_fresh() <= TIMER_SECONDS:
                await run_in_threadpool(part.refresh, project, render)
        if part.event != sent:
            sent = part.event
            yield sent
        await asyncio.sleep(part.seconds_fresh())
