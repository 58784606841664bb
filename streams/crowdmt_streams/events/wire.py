"""Events as JSON."""

import importlib
import pkgutil
import re
import uuid
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple, TypeVar

import msgspec
import orjson

from crowdmt.errors import InputError
from crowdmt_streams import events
from crowdmt_streams.events.base import Event

RECORD_BYTES = 256 * 1024
"""Bulk data is packed to this size, well inside the 1 MB that Kafka takes by default."""
_BLANK = re.compile(r"Expected `str` matching regex '\\\\S' - at `\$\.(.*)`")

Item = TypeVar("Item")


class Envelope(NamedTuple):
    """A checked event on its way to the journal. A retry reuses the envelope, and so its id."""

    id: str
    event: Event
    body: bytes


@cache
def event_types() -> dict[str, type[Event]]:
    """Every concrete event class in this package, by the name in its `type` field."""
    found = {}
    for module in pkgutil.iter_modules(events.__path__, f"{events.__name__}."):
        for value in vars(importlib.import_module(module.name)).values():
            if isinstance(value, type) and issubclass(value, Event) and not value.__subclasses__():
                found[value.type_name()] = value
    return found


def check(fields: Any) -> Event:
    """The event that decoded JSON describes, or an error that says what is wrong with it."""
    name = fields.get("type") if isinstance(fields, dict) else None
    if not isinstance(name, str) or name not in event_types():
        raise InputError(f"unknown event type {name!r:.100}")
    try:
        return msgspec.convert(fields, event_types()[name])
    except msgspec.ValidationError as error:
        raise InputError(f"invalid {name}: {_plain(error)}") from None


def _plain(error: msgspec.ValidationError) -> str:
    return _BLANK.sub(r"\1 is blank", str(error))


def decode(body: bytes) -> Event:
    return check(orjson.loads(body))


def encode(event: Event) -> bytes:
    return orjson.dumps(msgspec.to_builtins(event))


def seal(event: Event, event_id: str | None = None) -> Envelope:
    """Check an event made in Python as strictly as one from outside, and give it an id."""
    try:
        body = encode(event)
    except (orjson.JSONEncodeError, UnicodeError) as error:
        raise InputError(f"invalid {event.type_name()}: {error}") from None
    return Envelope(event_id or uuid.uuid4().hex, decode(body), body)


def _json_size(item: object) -> int:
    return len(msgspec.json.encode(item)) + 1


def pack(
    items: Iterable[Item], size_of: Callable[[Item], int] = _json_size
) -> Iterator[list[Item]]:
    """Group items, in order, into lists of at most `RECORD_BYTES`; a larger item goes alone."""
    batch: list[Item] = []
    room = RECORD_BYTES
    for item in items:
        size = size_of(item)
        if batch and size > room:
            yield batch
            batch, room = [], RECORD_BYTES
        batch.append(item)
        room -= size
    if batch:
        yield batch
