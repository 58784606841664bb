"""The rules by which an event enters the journal, the same on both runtimes."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import xxhash

from crowdmt_streams.events.base import Chunk, Decision, Event, chunks_of
from crowdmt_streams.events.project import ImportCommitted, ProjectCreated, Undone
from crowdmt_streams.events.wire import Envelope, encode
from crowdmt_streams.runtime.journal import Journal, Record

DECISION_PREFIX = "~"


class Receipt(NamedTuple):
    outcome: Literal["accepted", "repeat", "rejected"]
    position: int = 0
    """Of the new entry, or of the one that it repeats."""
    reason: str = ""


def decisions_of(agent: str) -> str:
    return f"decided:{agent}"


def chain(agent: str, head: str, decisions: Iterable[Decision]) -> list[Envelope]:
    """Give each decision an id that depends on the agent's previous one, `head`.

    The sequencer takes a decision only if it continues the chain. So an owner that missed one of
    its successor's decisions, because it was frozen or cut off, can add nothing.
    """
    envelopes = []
    for decision in decisions:
        body = encode(decision)
        head = _link(agent, head, body)
        envelopes.append(Envelope(head, decision, body))
    return envelopes


def head_of(journal: Journal, agent: str, until: int) -> str:
    record = journal.latest(decisions_of(agent), until)
    return record.id if record else ""


def _link(agent: str, head: str, body: bytes) -> str:
    return f"{DECISION_PREFIX}{agent}:{xxhash.xxh3_128_hexdigest(head.encode() + body)}"


def _author(envelope: Envelope) -> str:
    return envelope.id.removeprefix(DECISION_PREFIX).partition(":")[0]


def sequence(journal: Journal, envelopes: Sequence[Envelope]) -> list[Receipt]:
    """Check, stamp and insert each event, inside the caller's transaction."""
    position, now = journal.end(), journal.now()
    receipts = []
    for envelope in envelopes:
        receipt = _repeat(journal, envelope)
        if receipt is None and (reason := _fault(journal, envelope, position)):
            receipt = Receipt("rejected", reason=reason)
        if receipt is None:
            position += 1
            event = envelope.event
            decided = isinstance(event, Decision)
            reference = decisions_of(_author(envelope)) if decided else event.reference()
            journal.insert(
                Record(position, now, envelope.id, event.filed_under(), reference, envelope.body)
            )
            receipt = Receipt("accepted", position)
        receipts.append(receipt)
    return receipts


def _repeat(journal: Journal, envelope: Envelope) -> Receipt | None:
    event = envelope.event
    earlier = journal.with_id(envelope.id)
    if earlier and earlier.body != envelope.body and journal.entry(earlier).event != event:
        return Receipt("rejected", reason=f"id {envelope.id!r} was used for a different event")
    if earlier is None and isinstance(event, ImportCommitted):
        earlier = journal.standing_import(event.digest)
    if earlier is None and isinstance(event, Undone):
        earlier = journal.latest(event.reference())
    return Receipt("repeat", earlier.position) if earlier else None


def _fault(journal: Journal, envelope: Envelope, end: int) -> str | None:
    event = envelope.event
    if isinstance(event, ProjectCreated) != (end == 0):
        return "the project exists already" if end else "the project does not exist"
    if isinstance(event, Decision):
        agent = _author(envelope)
        if envelope.id != _link(agent, head_of(journal, agent, end), envelope.body):
            return f"another owner of the {agent} has decided since"
    elif envelope.id.startswith(DECISION_PREFIX):
        return f"ids that start with {DECISION_PREFIX} are kept for decisions"
    elif isinstance(event, ImportCommitted):
        arrived = len(journal.positions(chunks_of(event.import_id)))
        if arrived != event.chunks:
            return f"{arrived} of the import's {event.chunks} chunks arrived"
    elif isinstance(event, Undone):
        record = journal.at(event.position)
        if not record or record.topic != event.topic:
            return f"nothing has the id {event.position}"
        if not _can_undo(journal.entry(record).event, event.row):
            return "only an edit, an import or a pair of an import can be undone"
    return None


def _can_undo(event: Event, row: int | None) -> bool:
    if row is None:
        return event.UNDOABLE
    return isinstance(event, Chunk) and row < len(getattr(event, "rows", ()))
