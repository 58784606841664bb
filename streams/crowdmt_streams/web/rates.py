"""Limits on how often one caller may ask. Each process counts for itself."""

from fastapi import HTTPException, Request
from limits import RateLimitItem, RateLimitItemPerMinute

# Far above real use, since some clients stop calling for half an hour after one refusal.
PER_KEY = RateLimitItemPerMinute(60_000)
PER_WORKER = RateLimitItemPerMinute(300)
PER_STRANGER = RateLimitItemPerMinute(1_200)
"""Requests from one address that come with no valid key, or that ask to join."""


def count(request: Request, limit: RateLimitItem, caller: str) -> None:
    if not request.app.state.rates.hit(limit, caller):
        raise HTTPException(
            429,
            f"more than {limit.amount:,} requests in a minute; wait a little",
            {"Retry-After": "60"},
        )


def count_stranger(request: Request) -> None:
    count(request, PER_STRANGER, request.client.host if request.client else "")
