"""Workers' ids on crowd platforms. They are personal details, so they stay out of the journal."""

import re

import msgspec

from crowdmt.errors import InputError
from crowdmt.formats.lines import NOT_TEXT
from crowdmt_streams.runtime.base import Registry
from crowdmt_streams.service.keys import digest

# It comes from a link that the worker can edit, and goes into a list that the lead pays from.
PLATFORM_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,99}")


class _Stored(msgspec.Struct):
    project: str
    worker: str
    platform_id: str


def check(platform_id: str) -> None:
    if not PLATFORM_ID.fullmatch(platform_id):
        raise InputError("a platform id has up to 100 letters, digits, hyphens and underscores")


def set_id(registry: Registry, project: str, worker: str, platform_id: str | None) -> None:
    """None erases it."""
    stored = None
    if platform_id is not None:
        check(platform_id)
        stored = msgspec.json.encode(_Stored(project, worker, platform_id))
    old = id_of(registry, project, worker)
    if old and holder(registry, project, old) == worker:
        registry.put(_holder_key(project, old), None)
    registry.put(_prefix(project) + worker, stored)
    if platform_id:
        registry.put(_holder_key(project, platform_id), stored)


def id_of(registry: Registry, project: str, worker: str) -> str | None:
    stored = None if NOT_TEXT.search(worker) else registry.get(_prefix(project) + worker)
    return msgspec.json.decode(stored, type=_Stored).platform_id if stored else None


def holder(registry: Registry, project: str, platform_id: str) -> str | None:
    """The worker who was last given this id."""
    stored = registry.get(_holder_key(project, platform_id))
    return msgspec.json.decode(stored, type=_Stored).worker if stored else None


def ids(registry: Registry, project: str) -> dict[str, str]:
    """By worker."""
    values = registry.items(_prefix(project)).values()
    stored = (msgspec.json.decode(value, type=_Stored) for value in values)
    return {each.worker: each.platform_id for each in stored}


def _prefix(project: str) -> str:
    return f"platform-id/{project}/"


def _holder_key(project: str, platform_id: str) -> str:
    # On Kafka a key outlives its erased value, so it must not hold the id itself.
    return f"platform-holder/{project}/{digest(platform_id.lower())}"
