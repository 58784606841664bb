"""The one fenced writer of a journal partition."""

import asyncio
import logging
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import NamedTuple

import msgspec
import orjson
from aiokafka import AIOKafkaProducer, TopicPartition
from aiokafka.errors import KafkaError

from crowdmt.errors import InputError
from crowdmt_streams.events.wire import pack
from crowdmt_streams.runtime import metrics
from crowdmt_streams.runtime.journal import Record
from crowdmt_streams.runtime.kafka import intake
from crowdmt_streams.runtime.kafka.cluster import COMMANDS, JOURNAL, REJECTED
from crowdmt_streams.runtime.kafka.intake import Input, Request
from crowdmt_streams.runtime.kafka.partition import PartitionCopy
from crowdmt_streams.runtime.kafka.records import Frame, record_size
from crowdmt_streams.runtime.kafka.runtime import KafkaRuntime
from crowdmt_streams.runtime.project import UnreachableError
from crowdmt_streams.runtime.sequencer import Receipt, sequence
from crowdmt_streams.topology import PUBLIC_OUTPUTS, SEQUENCER

QUEUED_FETCHES = 32
BATCH_BYTES = 2 * 1024 * 1024
TRANSACTION_SECONDS = 15
# Long enough for a process that lost the partition to hear of it before it tries again.
RETRY_SECONDS = 2.0

log = logging.getLogger(__name__)


class Outgoing(NamedTuple):
    topic: str
    partition: int
    key: str | None
    value: bytes


class PartitionWriter:
    """Sequences a partition's inputs in transactions. It starts at once, on the connection's loop.

    It may be given records twice, or miss some: the journal says which it needs.
    """

    def __init__(self, runtime: KafkaRuntime, copy: PartitionCopy) -> None:
        self.number = copy.number
        self.queue: asyncio.Queue[list[Input]] = asyncio.Queue(QUEUED_FETCHES)
        self.copy = copy
        self.ready = False
        self._runtime = runtime
        self._connection = runtime.connection
        self._caught_up: set[str] = set()
        self.task = asyncio.create_task(self._run())

    async def _run(self) -> None:
        batch: list[Input] = []
        # SQLite transactions belong to a thread, and this one spans the broker's.
        thread = ThreadPoolExecutor(1, f"sequencer-{self.number}")
        while True:
            producer = None
            try:
                producer = await self._take_over()
                while True:
                    batch = batch or await self._next_batch()
                    if inputs := await self._unsequenced(batch):
                        loop = asyncio.get_running_loop()
                        await loop.run_in_executor(thread, self._write, producer, inputs)
                    batch = []
            except (UnreachableError, KafkaError) as error:
                log.warning("Partition %d will be taken again: %s", self.number, error)
            finally:
                self.ready = False
                if producer:
                    await self._connection.release(producer)
            await asyncio.sleep(RETRY_SECONDS)

    async def _take_over(self) -> AIOKafkaProducer:
        # 1. Fence every earlier writer, and abort what it left open.
        producer = await self._connection.new_producer(
            transactional_id=f"{self._connection.cluster.group(SEQUENCER)}-{self.number}",
            transaction_timeout_ms=TRANSACTION_SECONDS * 1000,
        )
        # 2. Only now is the journal's end final.
        try:
            await self.copy.sync()
        except BaseException:
            await self._connection.release(producer)
            raise
        self.ready = True
        return producer

    async def _next_batch(self) -> list[Input]:
        batch: list[Input] = []
        size = 0
        while not batch or (size < BATCH_BYTES and not self.queue.empty()):
            fetched = await self.queue.get()
            batch += fetched
            size += sum(len(record.value) for record in fetched)
        return batch

    async def _unsequenced(self, batch: list[Input]) -> list[Input]:
        expected = defaultdict(int, self.copy.bookmark.inputs)
        inputs = []
        for record in batch:
            topic, offset = record.origin.topic, record.origin.offset
            if offset > expected[topic]:
                inputs += await self._fetch(topic, expected[topic], offset)
            if offset >= expected[topic]:
                inputs.append(record)
                expected[topic] = offset + 1
        return inputs

    async def _fetch(self, topic: str, start: int, stop: int) -> list[Input]:
        """A gap is nearly always a transaction's marker, but a rebalance can drop records too."""
        partition = TopicPartition(self._connection.cluster.topic(topic), self.number)
        found = await self._connection.read(partition, start, stop)
        return [Input.of(topic, record) for record in found]

    def _write(self, producer: AIOKafkaProducer, inputs: list[Input]) -> None:
        requests, outgoing = self._route(inputs)
        offsets = {record.origin.topic: record.origin.offset + 1 for record in inputs}
        receipts: dict[str, list[Receipt]] = {}
        outcomes = Counter(["rejected" if o.topic == REJECTED else "forwarded" for o in outgoing])
        # 1. Sequence into the local copies, which keep it only if the broker does.
        with ExitStack() as transactions:
            for name, own in sorted(requests.items()):
                key = self._runtime.registry.homes[name].key
                journal = self.copy.journal(key)
                transactions.enter_context(journal.transaction())
                end = journal.end()
                given = iter(sequence(journal, [e for request in own for e in request.envelopes]))
                for request in own:
                    answers = [next(given) for _ in request.envelopes]
                    outcomes.update(receipt.outcome for receipt in answers)
                    outgoing += self._rejections(request, answers)
                    if request.name:
                        receipts[request.name] = answers
                outgoing += self._entries(name, key, list(journal.records(after=end)))
            # 2. The entries, their public copies and the inputs' offsets are stored as one.
            closing = [Frame(receipts=dict(part)) for part in pack(receipts.items())] or [Frame()]
            closing[-1].inputs = offsets
            outgoing += [Outgoing(JOURNAL, self.number, None, _encode(frame)) for frame in closing]
            self._connection.run(self._commit(producer, outgoing))
        self.copy.note_inputs(offsets)
        self._runtime.changes.announce()
        metrics.count_inputs(outcomes, time.time() - min(record.timestamp for record in inputs))

    def _route(self, inputs: list[Input]) -> tuple[dict[str, list[Request]], list[Outgoing]]:
        requests: dict[str, list[Request]] = defaultdict(list)
        outgoing = []
        registry, synced = self._runtime.registry, False
        for record in inputs:
            try:
                request = intake.read(record)
                if request.project not in registry.homes and not synced:
                    self._connection.run(registry.sync())
                    synced = True
                if (home := registry.homes.get(request.project)) is None:
                    raise InputError(f"unknown project {request.project!r:.100}")
            except InputError as error:
                reason = intake.rejection(record.origin, str(error), record.value)
                outgoing.append(Outgoing(REJECTED, 0, None, reason))
                continue
            if home.partition == self.number:
                requests[home.name].append(request)
            else:
                outgoing.append(Outgoing(COMMANDS, home.partition, home.name, request.forwarded()))
        for name in requests:
            # Its first entries were written by whoever created it, maybe since we took over.
            if name not in self._caught_up:
                self._connection.run(self.copy.sync())
                self._caught_up.add(name)
        return requests, outgoing

    def _rejections(self, request: Request, receipts: list[Receipt]) -> list[Outgoing]:
        return [
            Outgoing(REJECTED, 0, None, intake.rejection(request.origin, receipt.reason, sent.body))
            for sent, receipt in zip(request.envelopes, receipts, strict=True)
            if receipt.outcome == "rejected"
        ]

    def _entries(self, name: str, key: str, records: list[Record]) -> list[Outgoing]:
        frames = [Frame.of(key, part) for part in pack(records, record_size)]
        return [
            *(Outgoing(JOURNAL, self.number, key, _encode(frame)) for frame in frames),
            *(
                Outgoing(record.topic, self.number, name, _published(name, record))
                for record in records
                if record.topic in PUBLIC_OUTPUTS
            ),
        ]

    async def _commit(self, producer: AIOKafkaProducer, outgoing: list[Outgoing]) -> None:
        async with self._connection.promptly(TRANSACTION_SECONDS):
            await producer.begin_transaction()
            sent = [
                await producer.send(
                    self._connection.cluster.topic(topic), value, key and key.encode(), partition
                )
                for topic, partition, key, value in outgoing
            ]
            # A commit does not fail when one of its records did, so each is awaited first.
            await asyncio.gather(*sent)
            await producer.commit_transaction()


_encode = msgspec.json.Encoder().encode


def _published(project: str, record: Record) -> bytes:
    head = {"project": project, "id": record.id, "position": record.position, "time": record.time}
    return orjson.dumps(head)[:-1] + b"," + record.body[1:]
