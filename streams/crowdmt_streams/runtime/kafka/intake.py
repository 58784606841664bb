"""Reads records from the input topics, and says why it cannot."""

from typing import NamedTuple

import msgspec
import orjson
from aiokafka import ConsumerRecord

from crowdmt.errors import InputError
from crowdmt.limits import MAX_ID_CHARACTERS
from crowdmt_streams.events import wire
from crowdmt_streams.events.wire import Envelope
from crowdmt_streams.runtime.kafka.cluster import COMMANDS
from crowdmt_streams.runtime.kafka.records import Command, Origin, encode_command

QUOTED_BYTES = 16 * 1024

_commands = msgspec.json.Decoder(Command)


class Input(NamedTuple):
    """One record of an input topic."""

    origin: Origin
    timestamp: float
    value: bytes

    @staticmethod
    def of(topic: str, record: ConsumerRecord) -> "Input":
        origin = Origin(topic, record.partition, record.offset)
        return Input(origin, record.timestamp / 1000, record.value or b"")


class Request(NamedTuple):
    """Checked events for one project."""

    project: str
    envelopes: list[Envelope]
    origin: Origin
    name: str | None = None

    def forwarded(self) -> bytes:
        return encode_command(self.project, self.envelopes, self.name, self.origin)


def read(record: Input) -> Request:
    try:
        return _command(record) if record.origin.topic == COMMANDS else _public(record)
    except (orjson.JSONDecodeError, msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"broken JSON: {error}") from None


def _command(record: Input) -> Request:
    command = _commands.decode(record.value)
    bodies = ((event_id, bytes(body)) for event_id, body in command.events)
    envelopes = [Envelope(event_id, wire.decode(body), body) for event_id, body in bodies]
    return Request(command.project, envelopes, command.origin or record.origin, command.request)


def _public(record: Input) -> Request:
    fields, origin = orjson.loads(record.value), record.origin
    if not isinstance(fields, dict):
        raise InputError("an event is a JSON object")
    project, event_id = fields.pop("project", None), fields.pop("id", None)
    event = wire.check(fields)
    if not event.PUBLIC or event.filed_under() != origin.topic:
        raise InputError(f"a {event.type_name()} event cannot be written to {origin.topic}")
    if not isinstance(project, str):
        raise InputError("`project` must name a project")
    if event_id is None:
        # The time keeps these ids apart from those of a project that came from another cluster.
        event_id = f"{origin.topic}/{origin.partition}/{origin.offset}/{record.timestamp:.3f}"
    if not isinstance(event_id, str) or not 0 < len(event_id) <= MAX_ID_CHARACTERS:
        raise InputError(f"`id` must be a string of 1 to {MAX_ID_CHARACTERS} characters")
    return Request(project, [Envelope(event_id, event, wire.encode(event))], origin)


def rejection(origin: Origin, reason: str, value: bytes) -> bytes:
    quoted = value[:QUOTED_BYTES].decode(errors="replace")
    return orjson.dumps({"reason": reason[:1000], **msgspec.to_builtins(origin), "record": quoted})
