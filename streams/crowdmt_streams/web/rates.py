"""Limits on how often one caller may ask. Each process counts for itself.

The `limits` package is not used, since its memory store scans every caller 100 times a second.
"""

import threading
import time
from collections import Counter

from fastapi import HTTPException, Request

MINUTE_SECONDS = 60
# Far above real use, since some clients stop calling for half an hour after one refusal.
PER_KEY = 60_000
PER_WORKER = 300
PER_STRANGER = 1_200
"""Requests from one address that come with no valid key, or that ask to join."""


class Tally:
    """Each caller's requests in the present minute."""

    def __init__(self) -> None:
        self._counts: Counter[tuple[int, str]] = Counter()
        self._ends = 0.0
        self._lock = threading.Lock()

    def admits(self, limit: int, caller: str) -> bool:
        with self._lock:
            if (now := time.monotonic()) >= self._ends:
                self._counts, self._ends = Counter(), now + MINUTE_SECONDS
            self._counts[limit, caller] += 1
            return self._counts[limit, caller] <= limit


def count(request: Request, limit: int, caller: str) -> None:
    if not request.app.state.rates.admits(limit, caller):
        raise HTTPException(
            429,
            f"more than {limit:,} requests in a minute; wait a little",
            {"Retry-After": str(MINUTE_SECONDS)},
        )


def count_stranger(request: Request) -> None:
    count(request, PER_STRANGER, request.client.host if request.client else "")
