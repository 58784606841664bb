"""A process's clients of the cluster, on an event loop of their own, for blocking code to call."""

import asyncio
import logging
import threading
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeVar

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, ConsumerRecord, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.errors import (
    GroupCoordinatorNotAvailableError,
    KafkaConnectionError,
    KafkaError,
    ProducerFenced,
)

from crowdmt_streams.runtime.kafka.cluster import JOURNAL, TOPICS, Cluster, create_topics
from crowdmt_streams.runtime.project import UnreachableError

ANSWER_SECONDS = 8
CLOSE_SECONDS = 2
FETCH_WAIT_MS = 200

Result = TypeVar("Result")


class _LastError(logging.Handler):
    """aiokafka only logs why it could not connect, at every attempt. We say it once."""

    cause = ""

    def emit(self, record: logging.LogRecord) -> None:
        if str(record.msg).startswith("Unable connect to") and isinstance(record.args, tuple):
            self.cause = str(record.args[-1])


_last_error = _LastError(logging.ERROR)
logging.getLogger("aiokafka").addHandler(_last_error)
logging.getLogger("aiokafka").propagate = False


class Connection:
    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self.partitions = 0
        self.loop = asyncio.new_event_loop()
        self.loop.set_exception_handler(_unless_from_kafka)
        self._clients: list[Any] = []
        self._connecting = asyncio.Lock()
        self._tasks: set[asyncio.Task[None]] = set()
        self._thread = threading.Thread(target=self.loop.run_forever, name="kafka", daemon=True)
        self._thread.start()

    def run(self, work: Coroutine[Any, Any, Result]) -> Result:
        return asyncio.run_coroutine_threadsafe(work, self.loop).result()

    def keep_running(self, work: Coroutine[Any, Any, None]) -> None:
        """From the loop: start a task that lasts until `close`."""
        self._tasks.add(asyncio.create_task(work))

    @asynccontextmanager
    async def promptly(self, seconds: float = ANSWER_SECONDS) -> AsyncIterator[None]:
        """The clients retry for ever, so anything that someone waits on needs a limit."""
        try:
            async with asyncio.timeout(seconds):
                yield
        except ProducerFenced as error:
            raise UnreachableError("another process has taken over, or this one stalled") from error
        except KafkaConnectionError as error:
            raise self.unreachable(_last_error.cause or str(error)) from error
        except (KafkaError, OSError) as error:
            raise self.unreachable(str(error) or "it does not answer") from error

    def unreachable(self, cause: str) -> UnreachableError:
        return UnreachableError(f"cannot reach the broker at {self.cluster.brokers}: {cause}")

    async def start(self, client: Any) -> Any:
        try:
            async with self.promptly():
                await client.start()
        except BaseException:
            await stop(client)
            raise
        self._clients.append(client)
        return client

    async def release(self, client: Any) -> None:
        with suppress(ValueError):
            self._clients.remove(client)
        await stop(client)

    async def consumer(self) -> AIOKafkaConsumer:
        return await self.start(
            AIOKafkaConsumer(
                **self.cluster.client_options,
                isolation_level="read_committed",
                auto_offset_reset="earliest",
                enable_auto_commit=False,
                fetch_max_wait_ms=FETCH_WAIT_MS,
                max_partition_fetch_bytes=8 * 1024 * 1024,
            )
        )

    async def new_producer(self, **options: Any) -> AIOKafkaProducer:
        producer = AIOKafkaProducer(
            **self.cluster.client_options,
            acks="all",
            enable_idempotence=True,
            max_batch_size=256 * 1024,
            **options,
        )
        return await self.start(producer)

    @asynccontextmanager
    async def admin(self) -> AsyncIterator[AIOKafkaAdminClient]:
        admin = await self.start(AIOKafkaAdminClient(**self.cluster.client_options))
        try:
            async with self.promptly(4 * ANSWER_SECONDS):
                yield admin
        finally:
            await self.release(admin)

    async def connect(self) -> None:
        """Connect once, creating the topics if this is the cluster's first use."""
        async with self._connecting:
            if self.partitions:
                return
            # A broker answers one connection's requests in order, so this one never fetches.
            self._offsets = await self.consumer()
            try:
                partitions = await self._find_topics()
                self._producer = await self.new_producer()
            except BaseException:
                await self.release(self._offsets)
                raise
            self.partitions = partitions

    async def _find_topics(self) -> int:
        async with self.promptly(5 * ANSWER_SECONDS):
            while True:
                metadata = await self._offsets._client.fetch_all_metadata()
                if all(metadata.partitions_for_topic(self.cluster.topic(n)) for n in TOPICS):
                    return len(metadata.partitions_for_topic(self.cluster.topic(JOURNAL)))
                async with self.admin() as admin:
                    await create_topics(self.cluster, admin)
                await asyncio.sleep(0.1)

    async def ping(self) -> None:
        """Fail at once if the broker is down, before a write is queued where it could linger."""
        await self.connect()
        async with self.promptly():
            if not await self._producer.client.force_metadata_update():
                raise self.unreachable("it does not answer")

    async def send(self, topic: str, partition: int, key: str, value: bytes | None) -> int:
        """The record's offset, once the broker has stored it."""
        async with self.promptly():
            sent = await self._producer.send_and_wait(
                self.cluster.topic(topic), value, key.encode(), partition
            )
        return int(sent.offset)

    async def ends(self, partitions: list[TopicPartition]) -> dict[TopicPartition, int]:
        """The offsets up to which every transaction has ended."""
        await self.ping()
        async with self.promptly():
            return dict(await self._offsets.end_offsets(partitions))

    async def read(self, partition: TopicPartition, start: int, stop: int) -> list[ConsumerRecord]:
        """The records between two offsets, through a consumer of their own."""
        consumer, found = await self.consumer(), []
        try:
            consumer.assign([partition])
            consumer.seek(partition, start)
            while await consumer.position(partition) < stop:
                fetched = await consumer.getmany(timeout_ms=FETCH_WAIT_MS)
                found += [record for record in fetched.get(partition, ()) if record.offset < stop]
        finally:
            await self.release(consumer)
        return found

    async def has_members(self, agent: str) -> bool:
        async with self.admin() as admin:
            try:
                [response] = await admin.describe_consumer_groups([self.cluster.group(agent)])
            except GroupCoordinatorNotAvailableError:
                return False
        _error, _name, state, *_ = response.groups[0]
        return state not in ("Empty", "Dead")

    def close(self) -> None:
        async def finish() -> None:
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)
            await asyncio.gather(*map(stop, self._clients))
            for task in (rest := asyncio.all_tasks() - {asyncio.current_task()}):
                task.cancel()
            await asyncio.gather(*rest, return_exceptions=True)

        self.run(finish())
        self.loop.call_soon_threadsafe(self.loop.stop)
        self._thread.join()
        self.loop.close()


def _unless_from_kafka(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """A client that is given up on leaves failed records and tasks that nobody awaits."""
    leftover = [context.get(name) for name in ("exception", "task", "conn")]
    if not isinstance(leftover[0], KafkaError) and "aiokafka" not in repr(leftover[1:]).lower():
        loop.default_exception_handler(context)


async def stop(client: Any) -> None:
    """Close a client. With the broker down a producer would wait for ever to flush."""
    closing = asyncio.ensure_future(client.stop() if hasattr(client, "stop") else client.close())
    await asyncio.wait([closing], timeout=CLOSE_SECONDS)
    if not closing.done():
        closing.cancel()
        if isinstance(client, AIOKafkaProducer):
            if client._sender.sender_task:
                client._sender.sender_task.cancel()
            await client.client.close()
    elif not closing.cancelled():
        closing.exception()
