"""Where the server was last reached, for the links that commands print."""

import msgspec

from crowdmt_streams.runtime.base import Registry

KEY = "address"
DEFAULT = "http://127.0.0.1:8000"


def remember(registry: Registry, url: str) -> None:
    if url != latest(registry):
        registry.put(KEY, msgspec.json.encode({"url": url}))


def latest(registry: Registry) -> str:
    stored = registry.get(KEY)
    return str(msgspec.json.decode(stored)["url"]) if stored else DEFAULT
