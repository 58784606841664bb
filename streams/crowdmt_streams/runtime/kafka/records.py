"""What crowdmt's own topics carry. Events inside them keep their exact bytes."""

import msgspec

from crowdmt_streams.events.wire import Envelope
from crowdmt_streams.runtime.journal import Record
from crowdmt_streams.runtime.sequencer import Receipt


class Home(msgspec.Struct, frozen=True):
    """Where a project lives. The registry holds it, and it never changes."""

    name: str
    key: str
    """Names the project in records, so that a failed restore leaves nothing under its name."""
    partition: int


class Origin(msgspec.Struct, frozen=True):
    topic: str
    partition: int
    offset: int


class Command(msgspec.Struct, omit_defaults=True):
    """Events for the sequencer, from a client or forwarded from another partition."""

    project: str
    events: list[tuple[str, msgspec.Raw]]
    request: str | None = None
    """Asks for receipts under this name."""
    origin: Origin | None = None


def encode_command(
    project: str, envelopes: list[Envelope], request: str | None, origin: Origin | None = None
) -> bytes:
    events = [(envelope.id, msgspec.Raw(envelope.body)) for envelope in envelopes]
    return msgspec.json.encode(Command(project, events, request, origin))


class Frame(msgspec.Struct, omit_defaults=True):
    """A record of the journal topic: entries of one project, or what closes a transaction."""

    project: str | None = None
    entries: list[tuple[int, int, str, str, str | None, msgspec.Raw]] = []
    receipts: dict[str, list[Receipt]] = {}
    inputs: dict[str, int] = {}
    """For each input topic, the next offset to read on this partition."""
    format: int = 1

    @staticmethod
    def of(project: str, records: list[Record]) -> "Frame":
        return Frame(project, [(*record[:-1], msgspec.Raw(record.body)) for record in records])

    def records(self) -> list[Record]:
        return [Record(*entry[:-1], bytes(entry[-1])) for entry in self.entries]


def record_size(record: Record) -> int:
    return len(record.body) + 6 * len(record.id) + 200
