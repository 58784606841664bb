"""Pushes a part of a page to the browser whenever the project changes."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

from fastapi.concurrency import run_in_threadpool
from fastapi.sse import ServerSentEvent

from crowdmt_streams.runtime.project import Project
from crowdmt_streams.topology import DECIDERS

POLL_SECONDS = 0.1
RENDER_EVERY_SECONDS = 0.5
# Some figures, such as the last hour's, change with no event.
AGEING_SECONDS = 5
# A stream ends now and then, and the browser reconnects, so a revoked key soon stops seeing it.
STREAM_SECONDS = 30
RECONNECT_MS = 300


@dataclass
class _Part:
    """Rendered once, however many browsers show it."""

    html: str = ""
    version: object = None
    checked: float = 0.0
    rendered: float = 0.0
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    def refresh(self, project: Project, render: Callable[[], str]) -> None:
        marks = [project.mark(role).applied for role in DECIDERS]
        version = (project.journal.end(), marks, time.monotonic() // AGEING_SECONDS)
        if version != self.version:
            self.rendered = time.monotonic()
            self.html, self.version = render(), version
        self.checked = time.monotonic()

    def is_stale(self) -> bool:
        due = max(self.checked + POLL_SECONDS, self.rendered + RENDER_EVERY_SECONDS)
        return time.monotonic() >= due


_parts: WeakValueDictionary[tuple[Project, str], _Part] = WeakValueDictionary()


async def follow(
    project: Project, name: str, render: Callable[[], str]
) -> AsyncIterator[ServerSentEvent]:
    """The part is sent whole each time, so that a dropped connection loses nothing.

    Everyone who follows the same `name` sees the same HTML.
    """
    part, sent = _parts.setdefault((project, name), _Part()), None
    closing = time.monotonic() + STREAM_SECONDS
    while time.monotonic() < closing:
        async with part.lock:
            if part.is_stale():
                await run_in_threadpool(part.refresh, project, render)
        if part.html != sent:
            sent = part.html
            yield ServerSentEvent(data=sent, retry=RECONNECT_MS)
        await asyncio.sleep(POLL_SECONDS)
